"""Share single full adders among sums, by annealing on what each sum would really cost.

One adder serves every column that holds its three inputs, or the inverses of all three, and its outputs
can be shared again. Since a column of even height needs a half adder, an adder saves much in one sum
and nothing in another, which only the true cost shows.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from ..netlist import Literal, Word
from .jobs import UNBUILT, Job, SharedSums, shared_name
from .linear import Linear
from .pieces import Counts

Area = Callable[[Counts], float]
"""What a sum costs, by the heights of its columns."""

_OUTPUTS = 2 * UNBUILT  # the literals of adders that may yet be taken apart again
_HEAT = 0.35
_SECOND_BEST = 0.35  # how often a triple passes over the bit that most columns hold with it


@dataclass(eq=False)
class _Sum:
    job: Job
    constant: int
    area_of: Area
    columns: list["_Column"] = field(default_factory=list)

    def area(self) -> float:
        return self.area_of(tuple([len(column.bits) for column in self.columns]))


@dataclass(eq=False)
class _Column:
    """`bits` is an ordered set. In a mask of holders, `flag` is this column, and the next bit its inverse."""

    owner: _Sum
    power: int
    flag: int
    bits: dict[Literal, None] = field(default_factory=dict)


@dataclass(eq=False)
class _Adder:
    """The carry is `total` + 2. Each user is a column, and 1 if it has the inverses."""

    inputs: Word
    total: Literal
    users: dict[tuple[_Column, int], None] = field(default_factory=dict)


class Annealer:
    def __init__(
        self,
        jobs: Sequence[Job],
        area: Callable[[Job, int], Area],
        adder_area: float,
        seed: int,
    ) -> None:
        """`area` is given a job, and the constant that its bits add up from."""
        self.adder_area, self.rng = adder_area, random.Random(seed)
        self.sums: list[_Sum] = []
        self.columns: list[_Column] = []
        self.holders: dict[Literal, int] = defaultdict(int)
        self.adders: dict[Word, _Adder] = {}
        self.depth: dict[Literal, int] = defaultdict(int)
        for job in jobs:
            heap, constant = job.form.heap()
            self.sums.append(owner := _Sum(job, constant, cache(area(job, constant))))
            for power, literals in enumerate(heap):
                for literal in literals:
                    self._toggle(self._column(owner, power), literal)

    def run(self, sweeps: int, nesting: int) -> None:
        """No adder is made from a bit whose `depth` has reached `nesting`."""
        for sweep in range(sweeps):
            heat = _HEAT * max(0, sweeps - sweep - 3) / sweeps
            for adder in [adder for adder in self.adders.values() if adder.users]:
                self._try_without(adder, heat)
            columns = [column for column in self.columns if len(column.bits) > 2]
            found = [each for column in columns for each in self._candidates(column, nesting)]
            for _, inputs in sorted(found, reverse=True):
                self._try_with(inputs, heat)

    def commit(self, shared: SharedSums) -> None:
        """Rewrite the jobs. An adder is made after those that it reads, since it was found after them."""
        final: dict[Literal, Literal] = {}

        def renamed(literal: Literal) -> Literal:
            return final.get(literal & ~1, literal & ~1) ^ literal & 1

        for adder in self.adders.values():
            if adder.users:
                source = shared_name(next(iter(adder.users))[0].owner.job)
                made = shared.add(source, Linear.of((renamed(each), 1) for each in adder.inputs))
                final.update(zip((adder.total, adder.total + 2), made.bits, strict=True))
        for each in self.sums:
            terms = ((renamed(bit), 1 << column.power) for column in each.columns for bit in column.bits)
            each.job.form = each.job.form.rewritten(terms, each.constant)

    def _column(self, owner: _Sum, power: int) -> _Column:
        while len(owner.columns) <= power:
            owner.columns.append(_Column(owner, len(owner.columns), 1 << 2 * len(self.columns)))
            self.columns.append(owner.columns[-1])
        return owner.columns[power]

    def _toggle(self, column: _Column, literal: Literal) -> None:
        if column.bits.pop(literal, True):
            column.bits[literal] = None
        self.holders[literal] ^= column.flag
        self.holders[literal ^ 1] ^= column.flag << 1

    def _switch(self, adder: _Adder, user: tuple[_Column, int]) -> None:
        """Let a column use an adder, or stop using it."""
        column, inverted = user
        for literal in (*adder.inputs, adder.total):
            self._toggle(column, literal ^ inverted)
        self._toggle(self._column(column.owner, column.power + 1), adder.total + 2 ^ inverted)
        if adder.users.pop(user, True):
            adder.users[user] = None

    def _change(self, column: _Column, direction: int) -> float:
        """What it would cost a column's sum to use one adder more, or one fewer."""
        owner = column.owner
        self._column(owner, column.power + 1)
        heights = [len(each.bits) for each in owner.columns]
        before = owner.area_of(tuple(heights))
        heights[column.power] -= 2 * direction
        heights[column.power + 1] += direction
        return owner.area_of(tuple(heights)) - before

    def _allowance(self, heat: float) -> float:
        return heat * self.rng.random() * self.rng.random() * 4

    def _candidates(self, column: _Column, nesting: int) -> Iterator[tuple[float, Word]]:
        """Triples of a column's bits that other columns hold too, with about how many those are."""
        chance, depth = self.rng.random, self.depth
        bits = [bit for bit in column.bits if depth[bit & ~1] < nesting]
        bits.sort(key=lambda _: chance())
        masks = [self.holders[bit] for bit in bits]
        for _ in range(min(len(bits) // 4 + 1, len(bits) - 2)):
            inputs, common = [bits.pop()], masks.pop() ^ column.flag
            taken = None
            while len(inputs) < 3 and common:
                counts = [(common & mask).bit_count() for mask in masks]
                if taken is not None:
                    counts[taken] = -1
                most = max(counts)
                most -= chance() < _SECOND_BEST and most > 1 and most - 1 in counts
                start = int(chance() * len(counts))
                taken = ((counts * 2).index(most, start)) % len(counts)
                inputs.append(bits[taken])
                common &= masks[taken]
            if common:
                a, b, c = sorted(inputs)
                yield common.bit_count() + chance(), (a & ~1, b ^ a & 1, c ^ a & 1)

    def _holding(self, inputs: Word) -> Iterator[tuple[_Column, int]]:
        mask = self.holders[inputs[0]] & self.holders[inputs[1]] & self.holders[inputs[2]]
        while mask:
            index = mask.bit_length() - 1
            mask ^= 1 << index
            yield self.columns[index >> 1], index & 1

    def _try_with(self, inputs: Word, heat: float) -> None:
        if inputs not in self.adders:
            total = _OUTPUTS + 4 * len(self.adders)
            self.adders[inputs] = _Adder(inputs, total)
            self.depth[total] = self.depth[total + 2] = 1 + max(self.depth[each & ~1] for each in inputs)
        adder = self.adders[inputs]
        changes = {
            user: change for user in self._holding(inputs) if (change := self._change(user[0], 1)) <= 0
        }
        cost = sum(changes.values()) + (0 if adder.users else self.adder_area)
        if len(changes) + len(adder.users) > 1 and cost < self._allowance(heat):
            for user in changes:
                self._switch(adder, user)

    def _try_without(self, adder: _Adder, heat: float) -> None:
        """Only a user that still holds both outputs can leave. Then let others join."""
        changes = {
            (column, inverted): self._change(column, -1)
            for column, inverted in adder.users
            if adder.total ^ inverted in column.bits
            and adder.total + 2 ^ inverted in column.owner.columns[column.power + 1].bits
        }
        if len(changes) == len(adder.users) and sum(changes.values()) - self.adder_area <= self._allowance(
            heat
        ):
            leaving = list(changes)
        else:
            leaving = [user for user, change in changes.items() if change <= self._allowance(heat)]
            leaving = leaving[: max(0, len(adder.users) - 2)]
        for user in leaving:
            self._switch(adder, user)
        if not leaving:
            self._try_with(adder.inputs, heat)
