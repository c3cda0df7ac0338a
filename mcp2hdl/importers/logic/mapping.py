"""Cover a graph of ANDs with few neurons, the way that LUT mappers cover one with tables.

A cone that is a threshold function takes one neuron. A cone of a few leaves that is not, such as an XOR
or a multiplexer, takes two: a helper over the leaves, and one over the leaves and the helper. Equal
neurons are counted once, so a full adder's sum uses its carry as the helper.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ...progress import progress
from ...truth import ones
from . import cuts
from .cuts import Cut
from .graph import Graph, Unit
from .network import Network

_CUTS_PER_NODE = 12
_ITSELF = 0b10


class _Match(NamedTuple):
    """A way to make a node. `units` are the cuts that its neurons compute: its own, then any helper."""

    cut: Cut
    units: tuple[Cut, ...]


def _standard(cut: Cut) -> Cut:
    """A neuron and its inverse are one."""
    return Cut(cut.leaves, cut.table ^ ones(len(cut.leaves))) if cut.table & 1 else cut


def map_to_neurons(graph: Graph, roots: Sequence[int]) -> Network:
    mapper = _Mapper(graph, roots)
    mapper.find_matches()
    mapper.choose_by_flow()
    for _ in range(2):
        mapper.choose_exactly()
    return mapper.network()


class _Mapper:
    def __init__(self, graph: Graph, roots: Sequence[int]) -> None:
        self.graph, self.roots = graph, roots
        self.order = [node for node in sorted(graph.cone(roots)) if node > graph.inputs]
        self.readers = Counter(each for node in self.order for each in graph.reads(node))
        self.readers.update(root >> 1 for root in roots)
        self.matches: dict[int, list[_Match]] = {}
        self.chosen: dict[int, _Match] = {}
        self.flow = [0.0] * len(graph.nodes)
        self.levels = [0] * len(graph.nodes)
        self.uses = [0] * len(graph.nodes)
        self.unit_uses: Counter[Cut] = Counter()
        self.neurons_on: dict[tuple[int, ...], set[int]] = defaultdict(set)

    def find_matches(self) -> None:
        found: dict[int, list[Cut]] = defaultdict(list)
        with progress("merging gates", len(self.order), "gate") as bar:
            for node in self.order:
                if isinstance(fanins := self.graph.nodes[node], tuple):
                    found[node] = self._best_cuts(node, *(self._cuts_of(each, found) for each in fanins))
                else:
                    self.matches[node] = [_Match(Cut(tuple(self.graph.reads(node)), 0), (Cut((node,), 0),))]
                bar.update()
        for node, each in found.items():
            if each:
                self.matches[node] = [match for cut in each for match in self._matches(cut)]

    @staticmethod
    def _cuts_of(literal: int, found: dict[int, list[Cut]]) -> list[tuple[Cut, set[int]]]:
        own = [Cut((literal >> 1,), _ITSELF), *found[literal >> 1]]
        if literal & 1:
            own = [Cut(leaves, table ^ ones(len(leaves))) for leaves, table in own]
        return [(cut, set(cut.leaves)) for cut in own]

    def _best_cuts(
        self, node: int, left: list[tuple[Cut, set[int]]], right: list[tuple[Cut, set[int]]]
    ) -> list[Cut]:
        ranked: dict[Cut, float] = {}
        seen = set()
        flow = self.flow
        for a, a_leaves in left:
            for b, b_leaves in right:
                if len(union := a_leaves | b_leaves) > cuts.MAX_LEAVES:
                    continue
                if (leaves := tuple(sorted(union))) not in seen:
                    seen.add(leaves)
                    cut = cuts.joined(a, b, leaves)
                    size = len(cut.leaves)
                    cost = 1 if cuts.alone(cut.table, size) else 2 if size <= cuts.MAX_HELPED_LEAVES else 4
                    ranked[cut] = cost * (size > 1) + sum(flow[leaf] for leaf in cut.leaves) + size / 64
        fanins = next(iter(ranked))
        # The cheapest cuts serve this node. The narrowest are the ones that its readers can still widen.
        by_cost = sorted(ranked, key=ranked.__getitem__)
        by_size = sorted(by_cost, key=lambda cut: len(cut.leaves))
        kept = list(dict.fromkeys([*by_cost[: _CUTS_PER_NODE // 2], fanins, *by_size]))[:_CUTS_PER_NODE]
        flow[node] = ranked[by_cost[0]] / self.readers[node]
        for cut in kept:
            if 2 <= len(cut.leaves) <= cuts.MAX_HELPED_LEAVES and cuts.alone(cut.table, len(cut.leaves)):
                self.neurons_on[cut.leaves].add(_standard(cut).table)
        return kept

    def _matches(self, cut: Cut) -> list[_Match]:
        size, own = len(cut.leaves), _standard(cut)
        if size <= 1:
            return [_Match(cut, ())]
        if cuts.alone(cut.table, size):
            return [_Match(cut, (own,))]
        if size > cuts.MAX_HELPED_LEAVES:
            return []
        helpers = [each for each in sorted(self.neurons_on[cut.leaves]) if cuts.helped(own.table, each, size)]
        if not helpers and (helper := cuts.lightest_helper(own.table, size)) is not None:
            helpers = [helper]
        return [_Match(cut, (own, _standard(Cut(cut.leaves, helper)))) for helper in helpers]

    def _level(self, match: _Match) -> int:
        return len(match.units) + max((self.levels[leaf] for leaf in match.cut.leaves), default=0)

    def choose_by_flow(self) -> None:
        """Charge each node its share of what it reads."""

        def flow(match: _Match) -> float:
            # A helper of over two leaves that the graph has anyway, such as a carry, is likely to be free.
            leaves, table = match.units[-1] if len(match.units) == 2 else ((), 0)
            shared = len(leaves) > 2 and table in self.neurons_on[leaves]
            return len(match.units) - shared + sum(self.flow[leaf] for leaf in match.cut.leaves)

        for node in self.order:
            match = self.chosen[node] = min(
                self.matches[node], key=lambda each: (flow(each), self._level(each))
            )
            self.flow[node], self.levels[node] = flow(match) / self.readers[node], self._level(match)
        for root in self.roots:
            self.uses[root >> 1] += 1
        for node in reversed(self.order):
            if self.uses[node]:
                self.unit_uses.update(self.chosen[node].units)
                for leaf in self.chosen[node].cut.leaves:
                    self.uses[leaf] += 1

    def _count(self, match: _Match, step: int) -> int:
        """Add a match to the cover (1) or take it away (-1). Returns how many neurons come or go."""
        changed, stack, edge = 0, [match], int(step > 0)
        uses, unit_uses, chosen = self.uses, self.unit_uses, self.chosen
        while stack:
            cut, units = stack.pop()
            for unit in units:
                unit_uses[unit] += step
                changed += unit_uses[unit] == edge
            for leaf in cut.leaves:
                uses[leaf] += step
                if uses[leaf] == edge and leaf in chosen:
                    stack.append(chosen[leaf])
        return changed

    def choose_exactly(self) -> None:
        """Give each node in turn the match that adds the fewest neurons to the rest of the cover."""
        for node in self.order:
            current, used = self.chosen[node], self.uses[node] > 0
            if len(self.matches[node]) > 1:
                # A large cone that only this node reads would be walked again for every match.
                held = self._hold_below(current) if used else []
                if used:
                    self._count(current, -1)
                costs = {}
                for match in self.matches[node]:
                    costs[match] = self._count(match, 1), self._level(match), len(match.cut.leaves)
                    self._count(match, -1)
                current = self.chosen[node] = min(costs, key=costs.__getitem__)
                if used:
                    self._count(current, 1)
                self._count(_Match(Cut(tuple(held), 0), ()), -1)
            self.levels[node] = self._level(current)

    def _hold_below(self, match: _Match) -> list[int]:
        held = list(match.cut.leaves)
        for _ in range(3):
            private = (leaf for leaf in held if leaf in self.chosen and self.uses[leaf] <= 2)
            held = list({each for leaf in private for each in self.chosen[leaf].cut.leaves})
        for node in held:
            self.uses[node] += 1
        return held

    def network(self) -> Network:
        network = Network(self.graph.inputs)
        literals = {node: 2 * node for node in range(self.graph.inputs + 1)}
        for node in self.order:
            if not self.uses[node]:
                continue
            (leaves, table), units = self.chosen[node]
            read, size = [literals[leaf] for leaf in leaves], len(leaves)
            if isinstance(ready := self.graph.nodes[node], Unit):
                literals[node] = network.add(read, ready.weights)
            elif not units:
                literals[node] = (read[0] if read else 0) ^ table & 1
            elif len(units) == 1:
                literals[node] = network.add(read, cuts.alone(table, size))
            else:
                helper = network.add(read, cuts.alone(units[1].table, size))
                literals[node] = network.add([*read, helper], cuts.helped(table, units[1].table, size))
        network.roots = [literals[root >> 1] ^ root & 1 for root in self.roots]
        network.origins = {literals[node] >> 1: 2 * node ^ literals[node] & 1 for node in reversed(literals)}
        return network
