"""Rewrite sums that read the same inputs to share partial sums: bases, blocks, then single adders."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from graphlib import TopologicalSorter
from math import ceil, inf
from typing import NamedTuple, TypeVar

import numpy as np

from ..netlist import Literal
from ..progress import progress
from .bases import derive_from_bases
from .blocks import Prices, find_blocks
from .compress import Compressor
from .goals import Goal
from .jobs import UNBUILT, Job, SharedSums
from .linear import Linear, digits
from .tactics import TACTICS, Tactic
from .triples import Annealer, Area

T = TypeVar("T")

# The searches work on tiles, so that their time grows no faster than the number of weights.
_TILE_ROWS, _TILE_COLUMNS = 192, 1024
_SMALLEST_BLOCK = 6  # smaller ones are left to the search for single adders
# A larger sum is slow to plan, and costs much the same for each of its bits.
_MOST_PLANNED_TERMS, _WIDEST_PLANNED = 64, 1 << 10
_SWEEPS = 24
_CONTENDERS = 1.1  # a trial so many times larger than the smallest is not worth timing


class _Trial(NamedTuple):
    jobs: list[Job]
    shared: SharedSums


class Sharer:
    def __init__(self, compressor: Compressor, goal: Goal, effort: float) -> None:
        self.compressor, self.goal, self.effort = compressor, goal, effort
        self._prices = cache(self._price_list)
        self._area_per_bit = compressor.word_area((63,), 0, 6) / 57

    def share(self, jobs: list[Job]) -> None:
        """Build the shared sums, and give each job a form that reads their bits."""
        if not self.effort:
            return
        with progress("sharing sums", len(jobs), "sum") as bar:
            for tile in _tiles(jobs, _TILE_ROWS):
                best = self._search(tile)
                for job, form in zip(tile, _build_shared(self.compressor, best), strict=True):
                    job.form = form
                bar.update(len(tile))

    def _search(self, jobs: list[Job]) -> _Trial:
        """Effort beyond the default is spent on area: its trials count only if they are no larger."""
        usual = _trials_worth(jobs)
        count = ceil(self.effort * usual)
        best = self._best([self._trial(jobs, seed, _SWEEPS) for seed in range(min(count, usual))])
        for seed in range(usual, count):
            further = self._trial(jobs, seed, 3 * _SWEEPS)
            if self._total_area(further) <= self._total_area(best):
                best = self._best([best, further])
        return best

    def _trial(self, originals: list[Job], seed: int, sweeps: int) -> _Trial:
        jobs = [replace(job, form=replace(job.form, terms=dict(job.form.terms))) for job in originals]
        shared, tactic = SharedSums(), TACTICS[seed % len(TACTICS)]
        bases = derive_from_bases(jobs, shared, tactic)
        blocks = self._share_blocks([*jobs, *bases], shared, tactic, seed)
        annealer = Annealer(
            [*jobs, *bases, *blocks], self._estimate, self.compressor.logic.target.adder_area, seed
        )
        annealer.depth.update((bit, 1) for job in blocks for bit in job.bits)
        annealer.depth.update((bit, 4) for job in bases for bit in job.bits)
        annealer.run(sweeps, min(tactic.nesting, self.goal.nesting))
        annealer.commit(shared)
        return _Trial(jobs, shared)

    def _best(self, trials: list[_Trial]) -> _Trial:
        if len(trials) == 1:
            return trials[0]
        areas = [self._total_area(trial) for trial in trials]
        price = self.goal.delay_price
        costs = [
            area * (1 + (price and price * self._delay(trial))) if area <= _CONTENDERS * min(areas) else inf
            for area, trial in zip(areas, trials, strict=True)
        ]
        return trials[costs.index(min(costs))]

    def _delay(self, trial: _Trial) -> float:
        """Build it in a draft, to see how much later than their inputs its results come."""
        draft = Compressor(self.compressor.logic.draft(), self.compressor.comparer)
        start = max(draft.logic.arrival)
        for job, form in zip(trial.jobs, _build_shared(draft, trial), strict=True):
            if job.width:
                draft.word(job.source, form, job.width)
            else:
                draft.at_least(job.source, form, job.threshold)
        return max(draft.logic.arrival) - start

    def _total_area(self, trial: _Trial) -> float:
        heaps = {job: job.form.heap() for job in [*trial.jobs, *trial.shared.jobs]}
        return sum(
            self._area(job, constant)(tuple(map(len, heap))) for job, (heap, constant) in heaps.items()
        )

    def _estimate(self, job: Job, constant: int) -> Area:
        if len(job.form.terms) > _MOST_PLANNED_TERMS or job.form.highest - job.form.lowest > _WIDEST_PLANNED:
            return lambda heights: self._area_per_bit * sum(heights)
        return self._area(job, constant)

    def _area(self, job: Job, constant: int) -> Area:
        compressor = self.compressor
        if job.width:
            return lambda heights: compressor.word_area(heights, constant, job.width)
        needed, span = job.threshold - constant, job.form.span(job.threshold)
        return lambda heights: compressor.comparer.cheapest(heights, needed, span).area

    def _share_blocks(self, jobs: list[Job], shared: SharedSums, tactic: Tactic, seed: int) -> list[Job]:
        """One search over the digits of the weights, with a row for each power of two in each sum."""
        planes: dict[tuple[Job, int], dict[Literal, int]] = {}
        for job in jobs:
            for literal, weight in job.form.terms.items():
                for power, sign in digits(weight) if literal < UNBUILT else ():
                    planes.setdefault((job, power), {})[literal] = sign
        made = []
        for rows in _tiles([key for key, plane in planes.items() if len(plane) >= 3], _TILE_ROWS):
            readers = Counter(literal for key in rows for literal in planes[key])
            for literals in _tiles(
                sorted(each for each, count in readers.items() if count > 1), _TILE_COLUMNS
            ):
                if len(literals) < _SMALLEST_BLOCK:
                    continue
                matrix = np.array([[planes[key].get(each, 0) for each in literals] for key in rows], np.int8)
                prices = self._prices(len(literals), tactic)
                for block in find_blocks(matrix, prices, seed):
                    if len(block.columns) >= _SMALLEST_BLOCK:
                        terms = {
                            literals[at]: int(sign)
                            for at, sign in zip(block.columns, block.column_signs, strict=True)
                        }
                        users = [
                            (rows[at][0], int(sign) << rows[at][1])
                            for at, sign in zip(block.rows, block.row_signs, strict=True)
                        ]
                        made.append(shared.take_out(terms, users))
        return made

    def _price_list(self, columns: int, tactic: Tactic) -> Prices:
        per_entry = self._area_per_bit * tactic.discount
        sizes = range(columns + 1)
        build = [
            self.compressor.word_area((size,), 0, size.bit_length()) / per_entry if size < 32 else size - 3
            for size in sizes
        ]
        build[:3] = [1000] * 3
        use = [tactic.two_bits + (size.bit_length() - 2) * tactic.further_bit for size in sizes]
        return Prices(*((np.rint(np.array(each) * 64) / 64).astype(np.float32) for each in (build, use)))


def _trials_worth(jobs: list[Job]) -> int:
    """A small layer is cheap to try again, and its area varies most from one trial to the next."""
    weights = [weight for job in jobs for weight in job.form.terms.values()]
    bits = sum(len(digits(weight)) for weight in weights)
    return max(1, min(len(weights) // 100, 10, 20_000 // max(1, bits)))


def _build_shared(compressor: Compressor, trial: _Trial) -> list[Linear]:
    """Returns the jobs' forms, over the bits that were built."""
    built: dict[Literal, Literal] = {}

    def form_of(job: Job) -> Linear:
        terms = ((built.get(literal, literal), weight) for literal, weight in job.form.terms.items())
        return job.form.rewritten(terms, job.form.constant)

    makers = trial.shared.makers
    needs = {job: [makers[each] for each in job.form.terms if each >= UNBUILT] for job in trial.shared.jobs}
    for job in TopologicalSorter(needs).static_order():
        built.update(zip(job.bits, compressor.word(job.source, form_of(job), job.width), strict=True))
    return [form_of(job) for job in trial.jobs]


def _tiles(items: list[T], most: int) -> Iterator[list[T]]:
    count = -(-len(items) // most)
    for index in range(count):
        yield items[index * len(items) // count : (index + 1) * len(items) // count]
