"""Choose which full adders of a sum go on carry chains, and in which style.

How many adders a column needs follows from its height alone. What they cost depends on how many
carries stay inside a chain or a LUT, and that is a shortest path through the columns.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from ..targets import Style, Target

# Taller sums are planned at a smaller scale, since the number of choices grows fast with the height.
_MOST_ADDERS = 12
# A chain this long still fits a column of the smallest chips.
_MOST_COLUMNS = 64

Debts = tuple[tuple[str, int], ...]
"""How many chains reach a column, by what they leave for it to compute."""


@dataclass(frozen=True)
class ChainPlan:
    """A style for each column from `start` on. In the `absorbing` ones, a place adds a LUT adder's carry."""

    start: int
    styles: tuple[Style, ...]
    absorbing: frozenset[int]

    @property
    def end(self) -> int:
        return self.start + len(self.styles)

    def moved(self, columns: int) -> "ChainPlan":
        return ChainPlan(self.start + columns, self.styles, frozenset(at + columns for at in self.absorbing))


class Planner:
    """`chain_cost` is the area of a chain's ends, plus whatever its delay is thought to be worth."""

    def __init__(self, target: Target, chain_cost: float) -> None:
        self.target, self.chain_cost = target, chain_cost
        self._cheapest = cache(self._search)
        self._choices = cache(lambda *state: list(self._enumerate(*state)))
        self.plan = cache(self._plan)

    def _plan(self, adders: tuple[int, ...], totals_wanted: bool) -> tuple[float, tuple[ChainPlan, ...]]:
        """The area, and the chains in an order in which none needs a later one."""
        if not self.target.styles:
            return self.target.adder_area * sum(adders) - (0 if totals_wanted else len(adders)), ()
        if len(adders) > _MOST_COLUMNS:
            area, chains = self.plan(adders[:_MOST_COLUMNS], totals_wanted)
            upper_area, upper = self.plan(adders[_MOST_COLUMNS:], totals_wanted)
            area, chains = area + upper_area, chains + tuple(chain.moved(_MOST_COLUMNS) for chain in upper)
        elif max(adders, default=0) <= _MOST_ADDERS:
            area, chains = self._exact(adders, totals_wanted)
        else:
            scale = -(-max(adders) // _MOST_ADDERS)
            piece, copies = tuple(count // scale for count in adders), max(1, scale // 2)
            piece_area, piece_chains = self.plan(piece, True)
            rest = tuple(count - copies * part for count, part in zip(adders, piece, strict=True))
            area, chains = self.plan(rest, totals_wanted)
            area, chains = area + copies * piece_area, piece_chains * copies + chains
        return area, tuple(sorted(chains, key=lambda chain: (chain.end, -chain.start)))

    def _exact(self, adders: tuple[int, ...], totals_wanted: bool) -> tuple[float, tuple[ChainPlan, ...]]:
        debts: Debts = ()
        in_luts, area = 0, self._cheapest(adders, (), 0, totals_wanted)[0]
        chains: list[tuple[int, list[Style], set[int]]] = []
        for column, count in enumerate(adders):
            styles = self._cheapest(adders[column:], debts, in_luts, totals_wanted)[1]
            arriving = [chain for chain in chains if chain[0] + len(chain[1]) == column]
            # A chain whose last place took no bits ends first, so that the others may read its total.
            arriving.sort(key=lambda chain: chain[1][-1].takes == "carries of 5")
            for index, style in enumerate(styles):
                chain = next((each for each in arriving if each[1][-1].leaves == style.takes), None)
                if chain is None:
                    chains.append(chain := (column, [], set()))
                else:
                    arriving = [each for each in arriving if each is not chain]
                chain[1].append(style)
                if index < in_luts:
                    chain[2].add(column)
            debts, in_luts = self._after(styles, count)
        return area, tuple(ChainPlan(start, tuple(styles), frozenset(at)) for start, styles, at in chains)

    def _after(self, styles: tuple[Style, ...], count: int) -> tuple[Debts, int]:
        debts = tuple(sorted(Counter(style.leaves for style in styles).items()))
        return debts, count - sum(style.adders for style in styles) if self.target.absorbs_majority else 0

    def _search(
        self, adders: tuple[int, ...], debts: Debts, absorbable: int, totals_wanted: bool
    ) -> tuple[float, tuple[Style, ...]]:
        """The least area from this column on, and this column's styles."""
        if not adders:
            return (float("inf") if any(debt for debt, _ in debts) else 0), ()
        target, best = self.target, (float("inf"), ())
        owed = tuple(each for each in debts if each[0])
        plain = dict(debts).get("", 0)
        for styles, starting, in_luts, after in self._choices(adders[0], owed):
            area = len(styles) + in_luts * target.adder_area - min(absorbable, len(styles))
            area += max(0, starting - plain) * self.chain_cost
            if not totals_wanted and in_luts and not styles:
                area -= target.adder_area / 2  # the column's last total is dropped
            if not totals_wanted and styles and len(adders) == 1 and not target.fed_by_a_cell:
                area -= 1  # with no total beside it, the last carry has a pin of its own
            area += self._cheapest(adders[1:], *after, totals_wanted)[0]
            if area < best[0]:
                best = area, styles  # type: ignore[assignment]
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
            for used in range(most + 1):
                for others in extend(
                    styles[1:], left - used * style.adders, unpaid - Counter({style.takes: used})
                ):
                    yield (style,) * used + others

        for styles in extend(self.target.styles, count, Counter(dict(owed))):
            starting = sum(not style.takes for style in styles)
            yield styles, starting, count - sum(style.adders for style in styles), self._after(styles, count)
