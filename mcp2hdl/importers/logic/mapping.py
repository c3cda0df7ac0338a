"""Cover a graph of ANDs with few neurons, the way that LUT mappers cover one with tables.

A cone that is a threshold function takes one neuron. A cone of a few leaves that is not, such as an XOR
or a multiplexer, takes two: a helper over the leaves, and one over the leaves and the helper. Equal
neurons are counted once, so a full adder's sum uses its carry as the helper.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ...progress import progress
from .cuts import Cut, Cuts, Match, alone, helped
from .graph import Graph
from .network import Network
from .unit import Unit

_MAX_COUNTED = 64  # a match that adds more neurons than this is not worth weighing


def map_to_neurons(graph: Graph, roots: Sequence[int], cuts: Cuts) -> Network:
    mapper = _Mapper(graph, roots, cuts)
    mapper.find_matches()
    mapper.choose_by_flow()
    for _ in range(2):
        mapper.choose_exactly()
    return mapper.network()


class _Mapper:
    def __init__(self, graph: Graph, roots: Sequence[int], cuts: Cuts) -> None:
        self.graph, self.roots, self.cuts = graph, roots, cuts
        self.order = [node for node in graph.cone(roots) if node > graph.inputs]
        self.readers = Counter(each for node in self.order for each in graph.reads[node])
        self.readers.update(root >> 1 for root in roots)
        self.matches: dict[int, list[Match]] = {}
        self.chosen: dict[int, Match] = {}
        self.flow = [0.0] * len(graph.nodes)
        self.levels = [0] * len(graph.nodes)
        self.uses = [0] * len(graph.nodes)
        self.unit_uses: dict[Cut, int] = defaultdict(int)

    def find_matches(self) -> None:
        with progress("merging gates", len(self.order), "gate") as bar:
            for node in self.order:
                if isinstance(fanins := self.graph.nodes[node], Unit):
                    self.matches[node] = [Match(Cut(tuple(fanins.nodes), 0), (Cut((node,), 0),))]
                elif fanins:
                    self.cuts.find(node, fanins, self.readers[node])
                bar.update()
        self.matches |= {node: self.cuts.matches(node) for node in self.order if node not in self.matches}

    def _level(self, match: Match) -> int:
        return len(match.units) + max(map(self.levels.__getitem__, match.cut.leaves), default=0)

    def choose_by_flow(self) -> None:
        """Charge each node its share of what it reads."""

        def flow(match: Match) -> float:
            # A helper of over two leaves that the graph has anyway, such as a carry, is likely to be free.
            leaves, table = match.units[-1] if len(match.units) == 2 else ((), 0)
            shared = len(leaves) > 2 and table in self.cuts.neurons_on[leaves]
            return len(match.units) - shared + sum(map(self.flow.__getitem__, match.cut.leaves))

        for node in self.order:
            match = self.chosen[node] = min(
                self.matches[node], key=lambda each: (flow(each), self._level(each))
            )
            self.flow[node], self.levels[node] = flow(match) / self.readers[node], self._level(match)
        for root in self.roots:
            self.uses[root >> 1] += 1
        for node in reversed(self.order):
            if self.uses[node]:
                for unit in self.chosen[node].units:
                    self.unit_uses[unit] += 1
                for leaf in self.chosen[node].cut.leaves:
                    self.uses[leaf] += 1

    def _count(self, match: Match, step: int) -> None:
        """Add a match to the cover (1) or take it away (-1), with all that only it reads."""
        stack, edge = [match], int(step > 0)
        uses, unit_uses, chosen = self.uses, self.unit_uses, self.chosen
        while stack:
            cut, units = stack.pop()
            for unit in units:
                unit_uses[unit] += step
            for leaf in cut.leaves:
                uses[leaf] += step
                if uses[leaf] == edge and leaf in chosen:
                    stack.append(chosen[leaf])

    def _added_by(self, match: Match, most: int) -> int:
        """How many neurons a match would add to the cover. The count stops once it is over `most`."""
        stack, seen, added = [match], set[int](), set[Cut]()
        uses, unit_uses, chosen = self.uses, self.unit_uses, self.chosen
        while stack and len(added) <= most:
            cut, units = stack.pop()
            for unit in units:
                if not unit_uses.get(unit):
                    added.add(unit)
            for leaf in cut.leaves:
                if not uses[leaf] and leaf not in seen and leaf in chosen:
                    seen.add(leaf)
                    stack.append(chosen[leaf])
        return len(added)

    def choose_exactly(self) -> None:
        """Give each node in turn the match that adds the fewest neurons to the rest of the cover."""
        for node in self.order:
            if len(self.matches[node]) > 1 and self.uses[node]:
                # A large cone that only this node reads would be walked again for every match.
                held = self._hold_below(self.chosen[node])
                self._count(self.chosen[node], -1)
                self.chosen[node] = self._cheapest(node)
                self._count(self.chosen[node], 1)
                self._count(Match(Cut(tuple(held), 0), ()), -1)
            elif len(self.matches[node]) > 1:
                self.chosen[node] = self._cheapest(node)
            self.levels[node] = self._level(self.chosen[node])

    def _cheapest(self, node: int) -> Match:
        fewest, best = _MAX_COUNTED, []
        for match in self.matches[node]:
            if (added := self._added_by(match, fewest)) < fewest:
                fewest, best = added, [match]
            elif added == fewest:
                best.append(match)
        return min(
            best, key=lambda each: (self._level(each), len(each.cut.leaves)), default=self.chosen[node]
        )

    def _hold_below(self, match: Match) -> list[int]:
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
                literals[node] = network.add(read, alone(table, size))
            else:
                helper = network.add(read, alone(units[1].table, size))
                literals[node] = network.add([*read, helper], helped(table, units[1].table, size))
        network.roots = [literals[root >> 1] ^ root & 1 for root in self.roots]
        network.origins = {literals[node] >> 1: 2 * node ^ literals[node] & 1 for node in reversed(literals)}
        return network
