"""The sums that can be computed side by side: asked for first, then shared, then built."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from math import gcd, inf

from ..netlist import Literal, Word, net_of
from .compress import HASTES, Compressor
from .jobs import Job
from .linear import Linear
from .neurons import Reduced, reduce_neuron
from .sharing import Sharer


@dataclass
class _Tested:
    """One sum, in lowest terms and from 0 up, and the thresholds on it that need adders."""

    source: str
    form: Linear
    neurons: dict[int, Reduced] = field(default_factory=dict)
    build: Callable[[int], Literal] | None = None


class Level:
    def __init__(self, compressor: Compressor, sharer: Sharer) -> None:
        self.compressor, self.logic, self.sharer = compressor, compressor.logic, sharer
        self._tested: dict[frozenset[tuple[Literal, int]], _Tested] = {}
        self._jobs: list[Job] = []
        self._deadline = inf

    def word(self, source: str, form: Linear, width: int) -> Callable[[], Word]:
        """Ask for the low bits of a sum."""
        self._jobs.append(job := Job(source, form, width=width))
        return cache(lambda: self.compressor.word(source, job.form, width))

    def test(self, source: str, form: Linear, threshold: int) -> Callable[[], Literal]:
        """Ask whether a sum reaches a threshold. Equal and opposite sums are computed once."""
        inverted = bool(form.terms) and form.terms[min(form.terms)] < 0
        scale = (gcd(*form.terms.values()) or 1) * (-1 if inverted else 1)
        scaled = Linear.of((literal, weight // scale) for literal, weight in form.terms.items())
        needed = -((form.constant - threshold) // abs(scale))
        needed = (1 - needed if inverted else needed) - scaled.lowest
        form = Linear.of(scaled.terms.items(), -scaled.lowest)
        neuron = reduce_neuron(form, needed, self.logic.target.lut_size)
        if len(neuron.literals) <= self.logic.target.lut_size:
            return lambda: self._build(source, neuron) ^ inverted
        tested = self._tested.setdefault(frozenset(form.terms.items()), _Tested(source, form))
        tested.neurons[needed] = neuron
        return lambda: tested.build(needed) ^ inverted  # type: ignore[misc]

    def test_alone(self, source: str, threshold: int, form: Linear) -> Literal:
        """Build a test at once, sharing nothing."""
        return self._build(source, reduce_neuron(form, threshold, self.logic.target.lut_size))

    def share(self) -> None:
        for tested in self._tested.values():
            if len(tested.neurons) == 1:
                (neuron,) = tested.neurons.values()
                self._jobs.append(job := Job(tested.source, neuron.form, threshold=neuron.threshold))
                tested.build = cache(partial(self._build_shared, job, neuron))
            else:
                word = self.word(tested.source, tested.form, tested.form.highest.bit_length())
                tested.build = cache(partial(self._compare_word, tested.source, word))
        self._deadline = max(self.logic.arrival) + self.sharer.allowance(self._jobs)
        self.sharer.share(self._jobs)

    def _in_time(self, job: Job) -> Literal:
        """The smallest comparison that meets the deadline, or else the quickest, which moves the deadline."""
        finishes = {}
        for haste in HASTES if self._deadline < inf else ():
            draft = self.compressor.draft(is_rough=False)
            result = draft.at_least(job.source, job.form, job.threshold, haste)
            finishes[haste] = draft.logic.arrival[net_of(result)]
            if finishes[haste] <= self._deadline:
                break
        haste = min(finishes, key=finishes.__getitem__, default=0)
        self._deadline = max(self._deadline, finishes.get(haste, 0))
        return self.compressor.at_least(job.source, job.form, job.threshold, haste)

    def _build_shared(self, job: Job, neuron: Reduced, _threshold: int) -> Literal:
        core = self._in_time(job)
        return neuron.around(core, self.logic, job.source)

    def _compare_word(self, source: str, word: Callable[[], Word], threshold: int) -> Literal:
        return self.test_alone(
            source, threshold, Linear.of((bit, 1 << power) for power, bit in enumerate(word()))
        )

    def _build(self, source: str, neuron: Reduced) -> Literal:
        if len(neuron.literals) <= self.logic.target.lut_size:
            core = neuron.core_as_table(self.logic, source)
        else:
            core = self.compressor.at_least(source, neuron.form, neuron.threshold)
        return neuron.around(core, self.logic, source)
