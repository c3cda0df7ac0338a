"""Sums as trees of full adders, with a threshold folded into the last carry."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..netlist import Claim, Literal, Word
from .columns import Reduction, adders_needed, reduce_columns
from .linear import Linear
from .logic import Logic
from .planning import ChainPlan, Planner


@dataclass(frozen=True)
class _Comparison:
    """`heap` plus `constant` reaches column `top`: as the parity there if `wraps`, else with any bit at all.

    The heap is the sum times `sign`, plus `shift`. Adders reduce `columns` columns, and LUTs do the rest.
    """

    heap: list[list[Literal]]
    constant: int
    top: int
    wraps: bool
    sign: int
    shift: int
    columns: int
    area: float
    chains: tuple[ChainPlan, ...]
    ripple: bool


class Compressor:
    def __init__(self, logic: Logic, planner: Planner) -> None:
        self.logic, self.planner = logic, planner

    def word(self, source: str, form: Linear, width: int) -> Word:
        """The low bits of a sum, in two's complement."""
        if not width:
            return ()
        heap, constant = form.heap()
        adders = adders_needed([len(column) for column in heap], constant, width - 1)
        chains = self.planner.plan(adders, "totals")[1]
        bits = tuple(reduce_columns(self.logic, source, Reduction(heap, constant, width, chains)).totals)
        weighted = tuple((bit, 1 << power) for power, bit in enumerate(bits))
        self.logic.claims.append(
            Claim(source, weighted, tuple(form.terms.items()), form.constant, 1 << width)
        )
        return bits

    def word_area(self, form: Linear, width: int) -> float:
        heap, constant = form.heap()
        adders = adders_needed([len(column) for column in heap], constant, width)
        return self.planner.plan(adders[:-1], "totals")[0] + sum(adders[-1:])

    def comparison_area(self, form: Linear, threshold: int) -> float:
        return self._cheapest(form, threshold).area

    def at_least(self, source: str, form: Linear, threshold: int) -> Literal:
        """Whether a sum reaches a threshold that lies inside its range."""
        logic, way = self.logic, self._cheapest(form, threshold)
        wired = reduce_columns(
            logic, source, Reduction(way.heap, way.constant, way.columns, way.chains, way.ripple)
        )
        kept = way.heap[: way.top + 1] if way.wraps else way.heap
        rest = [(bit, 1 << way.columns) for bit in wired.carries]
        rest += [
            (bit, 1 << power) for power, column in enumerate(kept) if power >= way.columns for bit in column
        ]
        pending = way.constant >> way.columns << way.columns
        literals = [literal for literal, _ in rest]
        if way.columns < way.top:
            reached = logic.table(_last_table([weight for _, weight in rest], pending, way), literals, source)
        elif way.wraps:
            reached = logic.parity(literals, source) ^ pending >> way.top & 1
        else:
            reached = logic.any_of(literals, source)
        bits = (*((bit, 1 << power) for power, bit in enumerate(wired.totals)), *rest)
        terms = tuple((literal, way.sign * weight) for literal, weight in form.terms.items())
        constant = way.sign * form.constant + way.shift + way.constant - pending
        logic.claims.append(Claim(source, bits, terms, constant, 2 << way.top if way.wraps else None))
        return reached ^ (way.sign < 0)

    def _cheapest(self, form: Linear, threshold: int) -> _Comparison:
        heap, offset = form.heap()
        needed = threshold - offset
        full = sum(len(column) << power for power, column in enumerate(heap))
        inverse = [[literal ^ 1 for literal in column] for column in heap]
        # Counting up to the threshold, or down to it, can saturate. Counting modulo can use the true range.
        span = max(threshold - form.lowest, form.highest - threshold + 1)
        ways = (
            self._planned(heap, needed, (needed - 1).bit_length(), False, 1, -offset),
            self._planned(inverse, full - needed + 1, (full - needed).bit_length(), False, -1, full + offset),
            self._planned(heap, needed, (span - 1).bit_length(), True, 1, -offset),
        )
        return min(ways, key=lambda way: way.area)

    def _planned(
        self, heap: list[list[Literal]], needed: int, top: int, wraps: bool, sign: int, shift: int
    ) -> _Comparison:
        constant = ((1 << top) - needed) % (2 << top)
        heights = [len(column) for column in (heap[: top + 1] if wraps else heap)]
        size = self.logic.target.lut_size
        columns, carries, evens = 0, 0, []
        while columns < top and carries + sum(heights[columns:]) > size:
            evens.append(
                0 < carries + sum(heights[columns : columns + 1])
                and (carries + sum(heights[columns : columns + 1])) % 2 == 0
            )
            carries = (carries + sum(heights[columns : columns + 1]) + (constant >> columns & 1)) // 2
            columns += 1
        adders = adders_needed(heights, constant, columns)
        area, chains = self.planner.plan(adders, "dropped")
        rippled_area, rippled = self.planner.plan(tuple(max(0, count - 1) for count in adders), "rippled")
        left = 2 * sum(map(bool, adders)) - sum(evens) + 1
        last = sum(map(bool, adders))
        luts = -(-(left - 1) // (size - 1)) if size > 4 else max(last - sum(evens), -(-(left - 1) // 3))
        rippled_area += luts * (1 + self.planner.goal.ripple_cost)
        ripple = rippled_area < area
        if ripple:
            area, chains = rippled_area, rippled
        area += -(-(carries + sum(heights[columns:]) - 1) // (size - 1))
        return _Comparison(heap, constant, top, wraps, sign, shift, columns, area, chains, ripple)


def subset_sums(weights: Sequence[int], start: int = 0) -> list[int]:
    """The sum for each row of a truth table."""
    sums = [start]
    for weight in weights:
        sums += [each + weight for each in sums]
    return sums


def _last_table(weights: Sequence[int], constant: int, way: _Comparison) -> int:
    tops = (total >> way.top for total in subset_sums(weights, constant))
    return sum((top & 1 if way.wraps else top > 0) << row for row, top in enumerate(tops))
