"""Choose which full adders of a sum go on carry chains, and in which style.

How many adders a column needs follows from its height alone. What they cost depends on how many
carries stay inside a chain or a LUT, and that is a shortest path through the columns.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby
from typing import Literal

from ..targets import Style, Target
from .goals import Goal
from .pieces import Counts, split

# A taller sum is added in pieces: the choices grow fast with the height, and so does the wait for a chain.
_MOST_ADDERS = 7
_VERY_TALL = 60
# A chain this long still fits a column of the smallest chips.
_MOST_COLUMNS = 64

# What a chain's two ends cost on average, with its share of inverters. A tie goes to LUTs, which are faster.
_ENDS = {"direct": 1.3, "joined": 1.2, "lodged": 1.15}

Ending = Literal["totals", "dropped", "rippled"]
"""Each column's last total is wanted, or dropped, or its last adder is a LUT outside the plan."""
Debts = tuple[tuple[str, int], ...]
"""How many chains reach a column, by what they leave for it to compute."""


@dataclass(frozen=True, eq=False)
class ChainPlan:
    """A style for each column from `start` on. In the `absorbing` ones, a place adds a LUT adder's carry."""

    start: int
    styles: tuple[Style, ...]
    absorbing: tuple[int, ...]

    @property
    def end(self) -> int:
        return self.start + len(self.styles)

    @cached_property
    def needs(self) -> tuple[int, ...]:
        """How many bits it takes from the wires of each column."""
        inside = [0, *(style.adders for style in self.styles)]
        return tuple(
            2 * style.adders + 1 - inside[index] - (self.start + index in self.absorbing)
            for index, style in enumerate(self.styles)
        )

    def moved(self, columns: int) -> "ChainPlan":
        return _chain_plan(self.start + columns, self.styles, tuple(at + columns for at in self.absorbing))


_chain_plan = cache(ChainPlan)  # equal plans are one object, which hashes fast


class Planner:
    def __init__(self, target: Target, goal: Goal) -> None:
        self.target, self.goal = target, goal
        self.ripple_cost = goal.ripple_cost * target.lut_delay * target.adder_area
        self._cheapest = cache(self._search)
        self._choices = cache(lambda *state: list(self._enumerate(*state)))
        self.plan = cache(self._plan)

    def shorten(self, heights: Counts, columns: int) -> tuple[float, tuple[Counts, ...], Counts]:
        """The area of the pieces that a tall sum starts with, their adders, and the heights after them."""
        if self.goal.one_chain or not self.target.styles:
            return 0, (), heights
        is_very_tall = max(heights, default=0) >= _VERY_TALL
        pieces, rest = split(heights, columns, self.goal.piece if is_very_tall else _MOST_ADDERS)
        return sum(self.plan(piece, "totals")[0] for piece in pieces), pieces, rest

    def in_a_row(self, adders: Counts) -> tuple[float, tuple[ChainPlan, ...]]:
        """At most one adder a column, all on chains: the area, and the chains."""
        chains, style = [], self.target.styles[0]
        for count, run in groupby(range(len(adders)), key=adders.__getitem__):
            columns = list(run) * count
            for start in range(0, len(columns), _MOST_COLUMNS):
                chains.append(
                    _chain_plan(columns[start], (style,) * len(columns[start:][:_MOST_COLUMNS]), ())
                )
        return sum(adders) + len(chains) * _ENDS[self.target.ends], tuple(chains)

    def _plan(self, adders: tuple[int, ...], ending: Ending) -> tuple[float, tuple[ChainPlan, ...]]:
        """The area, and the chains."""
        if not self.target.styles:
            return self.target.adder_area * sum(adders) - (len(adders) if ending == "dropped" else 0), ()
        if len(adders) > _MOST_COLUMNS:
            area, chains = self.plan(adders[:_MOST_COLUMNS], ending)
            upper_area, upper = self.plan(adders[_MOST_COLUMNS:], ending)
            area, chains = area + upper_area, chains + tuple(chain.moved(_MOST_COLUMNS) for chain in upper)
        else:
            area, chains = self._exact(adders, ending)
        return area, chains

    def _exact(self, adders: tuple[int, ...], ending: Ending) -> tuple[float, tuple[ChainPlan, ...]]:
        debts: Debts = ()
        in_luts, area = 0, self._cheapest(adders, (), 0, ending)[0]
        chains: list[tuple[int, list[Style], set[int]]] = []
        for column, count in enumerate(adders):
            styles = self._cheapest(adders[column:], debts, in_luts, ending)[1]
            arriving = [chain for chain in chains if chain[0] + len(chain[1]) == column]
            for index, style in enumerate(styles):
                chain = next((each for each in arriving if each[1][-1].leaves == style.takes), None)
                if chain is None:
                    chains.append(chain := (column, [], set()))
                else:
                    arriving = [each for each in arriving if each is not chain]
                chain[1].append(style)
                if index < self._absorbed(in_luts, styles, count):
                    chain[2].add(column)
            debts, in_luts = self._after(styles, count)
        return area, tuple(
            _chain_plan(start, tuple(styles), tuple(sorted(at))) for start, styles, at in chains
        )

    def _absorbed(self, absorbable: int, styles: tuple[Style, ...], count: int) -> int:
        """A place that absorbs takes only one bit from the wires, so too many of them wait in one row."""
        outside_chains, in_a_row = 2 * count + 1 - len(styles), self.goal.places_in_a_row
        return min(absorbable, len(styles), outside_chains * in_a_row // (1 + in_a_row))

    def _after(self, styles: tuple[Style, ...], count: int) -> tuple[Debts, int]:
        debts = tuple(sorted(Counter(style.leaves for style in styles).items()))
        return debts, count - sum(style.adders for style in styles) if self.target.absorbs_majority else 0

    def _search(
        self, adders: tuple[int, ...], debts: Debts, absorbable: int, ending: Ending
    ) -> tuple[float, tuple[Style, ...]]:
        """The least area from this column on, and this column's styles."""
        if not adders:
            return (float("inf") if any(debt for debt, _ in debts) else 0), ()
        target, best = self.target, (float("inf"), ())
        owed = tuple(each for each in debts if each[0])
        plain = dict(debts).get("", 0)
        for styles, starting, in_luts, after in self._choices(adders[0], owed):
            area = len(styles) + in_luts * target.adder_area - self._absorbed(absorbable, styles, adders[0])
            area += max(0, starting - plain) * _ENDS[target.ends]
            if ending == "dropped" and in_luts and not styles:
                area += self.ripple_cost - target.adder_area / 2  # the column's last total is dropped
            if ending == "dropped" and styles and len(adders) == 1 and target.ends == "direct":
                area -= 1  # with no total beside it, the last carry has a pin of its own
            if target.ends == "lodged":  # a LUT that finishes a column can be one chain's last cell
                area -= (ending == "rippled" and plain > starting) + (
                    ending != "totals" and len(adders) == 1 and bool(styles)
                )
            area += self._cheapest(adders[1:], *after, ending)[0]
            if area < best[0]:
                best = area, styles
        return best

    def _enumerate(
        self, count: int, owed: Debts
    ) -> Iterator[tuple[tuple[Style, ...], int, int, tuple[Debts, int]]]:
        """Each way to use at most `count` adders that settles every debt."""

        def extend(styles: tuple[Style, ...], left: int, unpaid: Counter[str]) -> Iterator[tuple[Style, ...]]:
            if not styles:
                if not unpaid.total():
                    yield ()
                return
            style = styles[0]
            most = min(left // style.adders, unpaid[style.takes] if style.takes else left)
            for used in range(min(most, 1) + 1 if self.goal.one_chain else most + 1):
                for others in extend(
                    styles[1:], left - used * style.adders, unpaid - Counter({style.takes: used})
                ):
                    yield (style,) * used + others

        for styles in extend(self.target.styles, count, Counter(dict(owed))):
            if self.goal.one_chain and len(styles) > 1:
                continue
            starting = sum(not style.takes for style in styles)
            yield styles, starting, count - sum(style.adders for style in styles), self._after(styles, count)
