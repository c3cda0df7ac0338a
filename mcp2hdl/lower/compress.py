"""Sums as trees of full adders, with a threshold folded into the last carry."""

from bisect import insort
from collections.abc import Sequence
from itertools import zip_longest

from ..netlist import Claim, Literal, Word, net_of
from .columns import Reduction, Wiring, reduce_columns
from .comparisons import Comparer, Comparison
from .linear import Linear
from .logic import Logic
from .pieces import Counts, bits_taken, column_heights

Heap = list[list[Literal]]

HASTES = 0, 1, 5
"""What `at_least` may be given, from the smallest result to the quickest."""


class Compressor:
    def __init__(self, logic: Logic, comparer: Comparer) -> None:
        self.logic, self.comparer, self.planner = logic, comparer, comparer.planner

    def draft(self, is_rough: bool) -> "Compressor":
        return Compressor(self.logic.draft(is_rough), self.comparer)

    def word(self, source: str, form: Linear, width: int) -> Word:
        """The low bits of a sum, in two's complement."""
        if not width:
            return ()
        heap, constant = form.heap()
        heap = self._shortened(source, heap[:width], width - 1)
        adders = tuple(height // 2 for height in column_heights([*map(len, heap)], constant, width))
        reduction = Reduction(heap, constant, adders, self.planner.plan(adders[:-1], "totals")[1])
        bits = tuple(column[0] for column in reduce_columns(self.logic, source, reduction).heap[:width])
        weighted = tuple((bit, 1 << power) for power, bit in enumerate(bits))
        self.logic.claims.append(
            Claim(source, weighted, tuple(form.terms.items()), form.constant, 1 << width)
        )
        return bits

    def word_area(self, heights: Counts, constant: int, width: int) -> float:
        before, _, heights = self.planner.shorten(heights, width - 1)
        adders = tuple(height // 2 for height in column_heights(heights, constant, width))
        return before + self.planner.plan(adders[:-1], "totals")[0] + sum(adders[-1:])

    def reduced(self, source: str, heap: Heap, adders: Counts) -> Heap:
        """The same sum in fewer bits, by whole adders alone."""
        reduction = Reduction(heap, 0, adders, self.planner.plan(adders, "totals")[1])
        return [
            [bit for bit in column if bit] for column in reduce_columns(self.logic, source, reduction).heap
        ]

    def _shortened(self, source: str, heap: Heap, columns: int, waits: bool = False) -> Heap:
        """Each piece takes the earliest bits, and as far as it can those of one polarity."""
        logic = self.logic

        def order(literal: Literal) -> tuple[float, int]:
            return logic.arrival[net_of(literal)], logic.polarity.get(net_of(literal), 2) ^ literal & 1

        heap = [sorted(column, key=order) for column in heap]
        late = [column[len(column) - waits :] for column in heap]
        heap = [column[: len(column) - waits] for column in heap]
        for piece in self.planner.shorten(tuple(map(len, heap)), columns)[1]:
            heap += [[] for _ in range(columns + 1 - len(heap))]
            taken = [column[:count] for column, count in zip(heap, bits_taken(piece), strict=False)]
            for column, old, new in zip(heap, [*taken, []], self.reduced(source, taken, piece), strict=False):
                del column[: len(old)]
                for literal in new:
                    insort(column, literal, key=order)
        return [early + last for early, last in zip_longest(heap, late, fillvalue=list[Literal]())]

    def at_least(self, source: str, form: Linear, threshold: int, haste: float = 0) -> Literal:
        """Whether a sum reaches a threshold that lies inside its range.

        With `haste`, each column's latest bit is added last, and time after that is worth so many times more.
        """
        logic, (heap, offset) = self.logic, form.heap()
        way = self.comparer.cheapest(tuple(map(len, heap)), threshold - offset, form.span(threshold), haste)
        sign, shift, columns = 1, -offset, len(way.adders)
        if way.inverted:
            sign, shift = -1, offset + sum(len(column) << power for power, column in enumerate(heap))
            heap = [[literal ^ 1 for literal in column] for column in heap]
        heap = self._shortened(source, heap[: way.top + 1] if way.wraps else heap, columns, haste > 0)
        plan = way.adders, way.chains, way.tail, way.cuts, way.tail_chains
        wired = reduce_columns(logic, source, Reduction(heap, way.constant, *plan, waits=haste > 0))
        self._merge_tail(wired, way)
        *totals, carries = wired.heap
        rest = [(bit, 1 << columns) for bit in carries]
        rest += [(bit, 1 << power) for power, column in enumerate(heap) if power >= columns for bit in column]
        pending = way.constant >> columns << columns
        literals = [literal for literal, _ in rest]
        if columns < way.top:
            reached = logic.table(_last_table([weight for _, weight in rest], pending, way), literals, source)
        elif way.wraps:
            reached = logic.parity(literals, source) ^ pending >> way.top & 1
        else:
            reached = logic.any_of(literals, source)
        bits = (*((column[0], 1 << power) for power, column in enumerate(totals)), *rest)
        terms = tuple((literal, sign * weight) for literal, weight in form.terms.items())
        constant = sign * form.constant + shift + way.constant - pending
        logic.claims.append(Claim(source, bits, terms, constant, 2 << way.top if way.wraps else None))
        return reached ^ way.inverted

    def _merge_tail(self, wired: Wiring, way: Comparison) -> None:
        for column, adders in enumerate(wired.tail):
            carries = tuple(net_of(carry) for _, carry in adders)
            self.logic.inside_luts.update(net_of(total) for total, _ in adders)
            if column not in way.cuts:
                self.logic.inside_luts.update(carries)
            elif len(carries) == 2:
                self.logic.twins.append(carries)


def subset_sums(weights: Sequence[int], start: int = 0) -> list[int]:
    """The sum for each row of a truth table."""
    sums = [start]
    for weight in weights:
        sums += [each + weight for each in sums]
    return sums


def _last_table(weights: Sequence[int], constant: int, way: Comparison) -> int:
    tops = (total >> way.top for total in subset_sums(weights, constant))
    return sum((top & 1 if way.wraps else top > 0) << row for row, top in enumerate(tops))
