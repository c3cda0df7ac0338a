"""Rewrite sums that read the same inputs to share partial sums: bases, blocks, then single adders."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import cycle
from math import ceil, inf, log2, sqrt
from typing import TypeVar

import numpy as np

from ..netlist import Literal
from ..progress import progress
from .bases import derive_from_bases
from .blocks import Prices, find_blocks
from .compress import Compressor
from .goals import Goal
from .jobs import UNBUILT, Job, SharedSums
from .linear import digit_count, digits
from .tactics import FAST_TACTICS, TACTICS, Tactic
from .trials import Trial, cheapest_trial
from .triples import Annealer, Area

T = TypeVar("T")

# The searches work on tiles, so that their time grows no faster than the number of weights.
_TILE_ROWS, _TILE_COLUMNS = 192, 1024
_SMALLEST_BLOCK = 6  # smaller ones are left to the search for single adders
# A larger sum is slow to plan, and costs much the same for each of its bits.
_MOST_PLANNED_TERMS, _WIDEST_PLANNED = 64, 1 << 10
_SWEEPS = 12
_MOST_TRIED_BITS = 20_000  # over all the trials of a layer
_FEWEST_TIMED = 4  # rows; fewer share too little to be slowed by it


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
                for job, form in zip(tile, best.build(self.compressor), strict=True):
                    job.form = form
                bar.update(len(tile))

    def _search(self, jobs: list[Job]) -> Trial:
        """Effort beyond the default is spent on area: its trials count only if they are no larger."""
        usual = _trials_worth(jobs)
        count, tactics = ceil(self.effort * usual), cycle(TACTICS)
        trial = partial(self._trial, jobs, self.allowance(jobs))
        cheapest = partial(cheapest_trial, self.goal.delay_price)
        best = cheapest([trial(next(tactics), seed, _SWEEPS) for seed in range(min(count, usual))])
        for tactic in FAST_TACTICS if best.deadline < inf else ():
            if best.usual_delay > best.deadline and tactic not in TACTICS[: min(count, usual)]:
                best = cheapest([best, trial(tactic, 0, _SWEEPS)])
        for seed in range(usual, count):
            further = trial(next(tactics), seed, 3 * _SWEEPS)
            if further.area <= best.area:
                best = cheapest([best, further])
        return best

    def allowance(self, jobs: list[Job]) -> float:
        """The nanoseconds that these sums may take, by a fit to what plain Verilog takes after routing."""
        bits = [digit_count(job.form.terms.values()) for job in jobs]
        if len(jobs) < _FEWEST_TIMED or sum(bits) > _MOST_TRIED_BITS:
            return inf
        # A small layer's delay is its widest adder tree and the wires across it. A large one's is all wires.
        doublings = max(0.4 * log2(max(bits) + 1) + sqrt(sum(bits)) / 31, log2((sum(bits) + 1) / 128))
        return self.goal.lateness * self.compressor.logic.target.plain_delay * doublings

    def _trial(self, originals: list[Job], deadline: float, tactic: Tactic, seed: int, sweeps: int) -> Trial:
        jobs = [replace(job, form=replace(job.form, terms=dict(job.form.terms))) for job in originals]
        shared = SharedSums()
        bases = derive_from_bases(jobs, shared, tactic)
        blocks = self._share_blocks([*jobs, *bases], shared, tactic, seed)
        annealer = Annealer(
            [*jobs, *bases, *blocks], self._estimate, self.compressor.logic.target.adder_area, seed
        )
        annealer.depth.update((bit, 1) for job in blocks for bit in job.bits)
        annealer.depth.update((bit, 4) for job in bases for bit in job.bits)
        annealer.run(sweeps, min(tactic.nesting, self.goal.nesting))
        annealer.commit(shared)
        return Trial(jobs, shared, self._total_area([*jobs, *shared.jobs]), self.compressor, deadline)

    def _total_area(self, jobs: list[Job]) -> float:
        heaps = {job: job.form.heap() for job in jobs}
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
        return lambda heights: compressor.comparer.cheapest(heights, needed, span, 0).area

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
    bits = digit_count(weights)
    return max(1, min(len(weights) // 100, len(TACTICS), _MOST_TRIED_BITS // max(1, bits)))


def _tiles(items: list[T], most: int) -> Iterator[list[T]]:
    count = -(-len(items) // most)
    for index in range(count):
        yield items[index * len(items) // count : (index + 1) * len(items) // count]
