"""The sums of one level, as the searches for shared work see them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ..netlist import Literal, Word
from .linear import Linear

UNBUILT = 1 << 60
"""Literals from here on stand for the bits of shared sums that are not built yet."""


@dataclass(eq=False)
class Job:
    """A sum that is wanted as `width` bits, or else only against a `threshold`. A shared one has `bits`."""

    source: str
    form: Linear
    width: int = 0
    threshold: int = 0
    bits: Word = ()


class SharedSums:
    """`makers` has the sum behind each unbuilt bit."""

    def __init__(self) -> None:
        self.jobs: list[Job] = []
        self.makers: dict[Literal, Job] = {}

    def add(self, source: str, form: Linear) -> Job:
        """The form must start at 0."""
        first, width = UNBUILT + 2 * len(self.makers), form.highest.bit_length()
        job = Job(source, form, width, bits=tuple(range(first, first + 2 * width, 2)))
        self.makers.update(dict.fromkeys(job.bits, job))
        self.jobs.append(job)
        return job

    def take_out(self, terms: Mapping[Literal, int], users: Iterable[tuple[Job, int]]) -> Job:
        """A new sum of these terms. Each user takes a multiple of it, and keeps the difference."""
        users, lowest = list(users), sum(weight for weight in terms.values() if weight < 0)
        shared = self.add(shared_name(users[0][0]), Linear.of(terms.items(), -lowest))
        change = [*terms.items(), *((bit, -1 << power) for power, bit in enumerate(shared.bits))]
        for job, times in users:
            own = job.form.terms
            for literal, weight in change:
                own[literal] = own.get(literal, 0) - times * weight
                if not own[literal]:
                    del own[literal]
            job.form = Linear(own, job.form.constant + times * lowest, job.form.lowest, job.form.highest)
        return shared


def shared_name(user: Job) -> str:
    return user.source if user.bits else f"shared by {user.source}"
