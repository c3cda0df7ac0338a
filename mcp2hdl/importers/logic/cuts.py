"""The small cones of each node, as truth tables, and the neurons that could stand for one."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from ...threshold_functions import Weights, can_help, helper_for, smallest, smallest_for
from ...truth import compose, ones, over_nets, variables

_MAX_LEAVES = 6
_MAX_HELPED_LEAVES = 4
_CUTS_PER_NODE = 12
_CHEAPEST = _CUTS_PER_NODE // 2
_ITSELF = 0b10


class Cut(NamedTuple):
    leaves: tuple[int, ...]
    table: int


class Match(NamedTuple):
    """A way to make a node. `units` are the cuts that its neurons compute: its own, then any helper."""

    cut: Cut
    units: tuple[Cut, ...]


_Fanin = list[tuple[frozenset[int], Cut]]


class Cuts:
    """The best cuts of a graph's nodes. Each is found once, however many structures share the node.

    `neurons_on` has the threshold functions that the graph computes anyway, by their leaves.
    """

    def __init__(self) -> None:
        self.neurons_on: dict[tuple[int, ...], set[int]] = defaultdict(set)
        self._found: dict[int, list[Cut]] = {}
        self._costs: dict[int, float] = {}
        self._flows: dict[int, float] = defaultdict(float)

    def find(self, node: int, fanins: tuple[int, int], readers: int) -> None:
        """The nodes that this one reads must have had their turn."""
        if node not in self._found:
            self._costs[node], self._found[node] = self._best(*map(self._of_literal, fanins))
            for leaves, table in self._found[node]:
                if 2 <= len(leaves) <= _MAX_HELPED_LEAVES and alone(table, len(leaves)):
                    self.neurons_on[leaves].add(_standard(table, len(leaves)))
        self._flows[node] = self._costs[node] / readers

    def _of_literal(self, literal: int) -> _Fanin:
        own = [Cut((literal >> 1,), _ITSELF), *self._found.get(literal >> 1, ())]
        if literal & 1:
            own = [Cut(leaves, table ^ ones(len(leaves))) for leaves, table in own]
        return [(frozenset(cut.leaves), cut) for cut in own]

    def _best(self, left: _Fanin, right: _Fanin) -> tuple[float, list[Cut]]:
        """The cheapest cuts serve this node. The narrowest are the ones that its readers can still widen."""
        pairs: dict[frozenset[int], tuple[Cut, Cut]] = {}
        for a_leaves, a in left:
            for b_leaves, b in right:
                if len(union := a_leaves | b_leaves) <= _MAX_LEAVES and union not in pairs:
                    pairs[union] = a, b
        flow = self._flows.__getitem__
        costs: dict[tuple[tuple[int, ...], int], float] = {}
        for union, (a, b) in pairs.items():
            leaves = tuple(sorted(union))
            place = leaves.index
            table, kept, cost = _product(
                a.table, tuple(map(place, a.leaves)), b.table, tuple(map(place, b.leaves)), len(leaves)
            )
            if kept is not None:
                leaves = tuple(leaves[each] for each in kept)
            costs[leaves, table] = cost + sum(map(flow, leaves))
        by_cost = sorted(costs, key=costs.__getitem__)
        by_size = sorted(by_cost, key=lambda cut: len(cut[0]))
        best = list(dict.fromkeys([*by_cost[:_CHEAPEST], next(iter(costs)), *by_size]))[:_CUTS_PER_NODE]
        return costs[by_cost[0]], [Cut(*each) for each in best]

    def matches(self, node: int) -> list[Match]:
        matches = []
        for cut in self._found[node]:
            leaves, size = cut.leaves, len(cut.leaves)
            if size <= 1:
                matches.append(Match(cut, ()))
            elif alone(cut.table, size):
                matches.append(Match(cut, (Cut(leaves, _standard(cut.table, size)),)))
            elif size <= _MAX_HELPED_LEAVES:
                own = Cut(leaves, _standard(cut.table, size))
                helpers = [
                    each for each in sorted(self.neurons_on[leaves]) if _can_help(each, own.table, size)
                ]
                for helper in helpers or _lightest_helpers(own.table, size):
                    matches.append(Match(cut, (own, Cut(leaves, helper))))
        return matches


def _standard(table: int, size: int) -> int:
    """A neuron and its inverse are one."""
    return table ^ ones(size) if table & 1 else table


@lru_cache(maxsize=1 << 18)
def _product(
    a: int, at_a: tuple[int, ...], b: int, at_b: tuple[int, ...], size: int
) -> tuple[int, tuple[int, ...] | None, float]:
    """The AND of two tables, whose inputs are at these places among `size`."""
    return _trimmed(_spread(a, at_a, size) & _spread(b, at_b, size), size)


@lru_cache(maxsize=1 << 18)
def _trimmed(table: int, size: int) -> tuple[int, tuple[int, ...] | None, float]:
    """A table over the inputs that matter; which those are, unless all; and about what it costs."""
    kept = None
    for place, each in enumerate(variables(size)):
        if (table & each) >> (1 << place) == table & ~each:
            table, literals = over_nets(table, range(2, 2 * size + 2, 2))
            kept, size = tuple(literal // 2 - 1 for literal in literals), len(literals)
            break
    neurons = 0 if size <= 1 else 1 if alone(table, size) else 2 if size <= _MAX_HELPED_LEAVES else 4
    return table, kept, neurons + size / 64


@lru_cache(maxsize=1 << 18)
def _spread(table: int, places: tuple[int, ...], size: int) -> int:
    return compose(table, tuple(variables(size)[place] for place in places), size)


alone = lru_cache(maxsize=1 << 18)(smallest_for)
_can_help = lru_cache(maxsize=1 << 18)(can_help)


@lru_cache(maxsize=1 << 16)
def helped(table: int, helper: int, size: int) -> Weights | None:
    """A neuron over the leaves and then a helper, which is itself a table over the leaves."""
    possible = helper << (1 << size) | helper ^ ones(size)
    twice = table << (1 << size) | table
    return smallest(twice & possible, ~twice & possible, size + 1)


@lru_cache(maxsize=1 << 16)
def _lightest_helpers(table: int, size: int) -> list[int]:
    """The lightest threshold function with whose help one more neuron makes this table, if there is one."""
    helper = helper_for(table, size)
    return [] if helper is None else [_standard(helper, size)]
