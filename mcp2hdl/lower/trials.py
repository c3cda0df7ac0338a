"""One way to share a layer's sums, and what it costs in area and in time."""

from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter

from ..netlist import Literal
from .compress import HASTES, Compressor
from .jobs import UNBUILT, Job, SharedSums
from .linear import Linear

# The share of a layer's area that it takes to catch up a nanosecond, and that one past the deadline is worth.
_HASTE_PRICE, _LATE_PRICE = 0.008, 0.04
_QUICKEST = 0.8  # how much of one trial's delay another is likely to need at least


@dataclass(eq=False)
class Trial:
    """`jobs` are copies of the sums that were asked for. `deadline` counts from their latest input."""

    jobs: list[Job]
    shared: SharedSums
    area: float
    compressor: Compressor
    deadline: float

    @cached_property
    def usual_delay(self) -> float:
        return self._delay(HASTES[0])

    @cached_property
    def delay(self) -> float:
        """With as much haste as the deadline calls for."""
        if self.usual_delay <= self.deadline:
            return self.usual_delay
        return min(self.usual_delay, max(self.deadline, self._delay(HASTES[-1])))

    def cost(self, delay_price: float) -> float:
        caught_up, late = self.usual_delay - self.delay, max(0, self.delay - self.deadline)
        return self.area * (1 + delay_price * self.delay + _HASTE_PRICE * caught_up + _LATE_PRICE * late)

    def _delay(self, haste: float) -> float:
        """Build it in a draft, to see how much later than their inputs its results come."""
        draft = self.compressor.draft(is_rough=True)
        start = max(draft.logic.arrival)
        for job, form in zip(self.jobs, self.build(draft), strict=True):
            if job.width:
                draft.word(job.source, form, job.width)
            else:
                draft.at_least(job.source, form, job.threshold, haste)
        return max(draft.logic.arrival) - start

    def build(self, compressor: Compressor) -> list[Linear]:
        """Build the shared sums. Returns the jobs' forms, over the bits that were built."""
        built: dict[Literal, Literal] = {}

        def form_of(job: Job) -> Linear:
            terms = ((built.get(literal, literal), weight) for literal, weight in job.form.terms.items())
            return job.form.rewritten(terms, job.form.constant)

        sums, makers = self.shared.jobs, self.shared.makers
        needs = {job: [makers[each] for each in job.form.terms if each >= UNBUILT] for job in sums}
        for job in TopologicalSorter(needs).static_order():
            built.update(zip(job.bits, compressor.word(job.source, form_of(job), job.width), strict=True))
        return [form_of(job) for job in self.jobs]


def cheapest_trial(delay_price: float, trials: list[Trial]) -> Trial:
    """Timing a trial is slow, so those that are too large to win are passed over."""
    best, *others = sorted(trials, key=lambda trial: trial.area)
    for trial in others if delay_price else ():
        could_win = trial.area * (1 + delay_price * _QUICKEST * best.delay) < best.cost(delay_price)
        if could_win and trial.cost(delay_price) < best.cost(delay_price):
            best = trial
    return best
