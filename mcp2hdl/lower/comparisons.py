"""Choose how a sum is compared with its threshold, from the heights of its columns alone.

A constant is added so that the answer is one carry. No column's last total is then read, so a column's
last adders, its tail, are cheap: a LUT that gives only carries can hold several of them.
"""

from collections.abc import Iterator
from functools import cache, lru_cache, partial
from itertools import combinations, zip_longest
from operator import sub
from typing import NamedTuple

from .pieces import Counts, column_heights
from .planning import ChainPlan, Planner

_REMEMBERED = 1 << 16


class Comparison(NamedTuple):
    """Whether the bits, or their inverses, plus `constant` reach column `top`: set its parity, if `wraps`.

    `adders` reduce the first columns, once they are short, and LUTs do the rest. The tail's carries out of
    the columns in `cuts` are on wires, and the others inside LUTs. With `tail_chains`, the tail is on those.
    """

    inverted: bool
    wraps: bool
    constant: int
    top: int
    adders: Counts
    area: float
    chains: tuple[ChainPlan, ...]
    tail: Counts = ()
    cuts: Counts = ()
    tail_chains: tuple[ChainPlan, ...] = ()


class Comparer:
    def __init__(self, planner: Planner) -> None:
        self.planner, self.target = planner, planner.target
        self.cheapest = lru_cache(_REMEMBERED)(self._cheapest)
        self._grouped = cache(self._group)

    def _cheapest(self, heights: Counts, needed: int, span: int, haste: float) -> Comparison:
        """The sum is never below `needed - span`, and always below `needed + span`.

        One in `haste` has a late bit in each column, which only the tail adds.
        """
        spare = sum(height << power for power, height in enumerate(heights)) - needed
        # Counting up to the threshold, or down to it, can saturate. Counting modulo can use the true range.
        ways = (
            *self._ways(heights, needed, (needed - 1).bit_length(), False, False, haste),
            *self._ways(heights, spare + 1, spare.bit_length(), True, False, haste),
            *self._ways(heights, needed, (span - 1).bit_length(), False, True, haste),
        )
        return min(ways, key=lambda way: way.area)

    def _ways(
        self, heights: Counts, needed: int, top: int, inverted: bool, wraps: bool, haste: float
    ) -> Iterator[Comparison]:
        size, constant = self.target.lut_size, ((1 << top) - needed) % (2 << top)
        given = heights[: top + 1] if wraps else heights
        tall = column_heights(given, constant, top + 1)
        columns = next((at for at in range(top) if tall[at] + sum(given[at + 1 :]) <= size), top)
        rest = tall[columns] + sum(given[columns + 1 :])
        late = [haste > 0 and height > 0 for height in given]
        before, _, early = self.planner.shorten(tuple(map(sub, given, late)), columns)
        given = tuple(map(sum, zip_longest(early, late, fillvalue=0)))
        tall = column_heights(given, constant, columns)
        adders = tuple(height // 2 for height in tall)

        way = partial(Comparison, inverted, wraps, constant, top, adders)
        planner = self.planner
        ripple_cost = planner.ripple_cost * (haste or 1)
        if not haste:
            area, chains = planner.plan(adders, "dropped")
            yield way(before + area + self._luts(rest), chains)
        for tail in self._tails(adders):
            others = tuple(count - last for count, last in zip(adders, tail, strict=True))
            # An even column's constant saves its tail a pin, unless carries and one total fill the tail.
            pins = tuple(
                max(2 * last + (height % 2 or (haste > 0 and other > 0)), below + bool(other))
                for below, last, other, height in zip((0, *tail), tail, others, tall, strict=False)
            )
            luts, cuts = self._grouped(tail, pins, rest)
            area, chains = planner.plan(others, "rippled")
            yield way(before + area + luts + ripple_cost * len(cuts), chains, tail, cuts)
            if haste and self.target.styles and max(tail, default=0) == 1:
                places, runs = planner.in_a_row(tail)
                area, chains = planner.plan(others, "totals")
                area += ripple_cost * len(runs) * self.target.chain_delay / self.target.lut_delay
                yield way(before + area + places + self._luts(rest), chains, tail, (), runs)

    def _tails(self, adders: Counts) -> Iterator[Counts]:
        """One adder of each column, or two in a run of columns where a cell can give both their carries."""
        yield tuple(min(count, 1) for count in adders)
        if self.target.paired_luts:
            tall = [column for column, count in enumerate(adders) if count > 1]
            ends = sorted({*tall[:2], *(column + 1 for column in tall[-3:])})
            for start, end in combinations(ends, 2):
                yield tuple(min(count, 1 + (start <= column < end)) for column, count in enumerate(adders))

    def _luts(self, inputs: int) -> int:
        return -(-(inputs - 1) // (self.target.lut_size - 1))

    def _group(self, tail: Counts, pins: Counts, rest: int) -> tuple[float, Counts]:
        """Part the tail's columns into LUTs. `pins` are the bits that a column's tail reads."""
        size = self.target.lut_size
        columns = [column for column, count in enumerate(tail) if count]
        stages = [*((pins[column], tail[column]) for column in columns), (rest, 1)]
        best: list[tuple[float, Counts]] = [(0, ())]
        for end, (inputs, outputs) in enumerate(stages):
            is_last, options = end == len(columns), []
            for start in range(end, -1, -1):
                inputs += (stages[start][0] - stages[start][1]) * (start < end)
                if inputs > size and start < end:
                    break
                cells = self._luts(inputs) if outputs == 1 else 1 + (inputs == size)
                options.append(
                    (best[start][0] + cells, best[start][1] + (() if is_last else (columns[end],)))
                )
            best.append(min(options))
        return best[-1]
