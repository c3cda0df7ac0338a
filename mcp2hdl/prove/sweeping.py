"""Rebuild one graph inside another, and merge each node with one that is there and provably equal."""

import bisect
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from ..readback import FALSE
from .deciding import Deadline, Effort, Pair, equal_nearby
from .graph import Graph, Word, lanes_of

LANES = 1024
_ALL_LANES = (1 << LANES) - 1
_FOR_A_GUESS, _FOR_A_NAME = Effort(300, 300), Effort(20_000, 5000, levels=8)
_GUESSES = 2
_MOST_MISMATCHES = 8  # by then the difference is real, and nothing after it will match


def packed(rows: NDArray[np.uint8]) -> list[int]:
    """A number for each row, with a bit per lane."""
    return [int.from_bytes(row.tobytes(), "little") for row in np.packbits(rows, axis=1, bitorder="little")]


def random_rows(count: int, rng: np.random.Generator) -> NDArray[np.uint8]:
    """Lanes differ in their share of ones, so that the top bits of a count change too."""
    shares = np.concatenate([np.linspace(0, 256, LANES // 2), np.full(LANES // 2, 128)])
    return (rng.integers(0, 256, (count, LANES), np.uint8) < shares).astype(np.uint8)


class Signatures:
    """The values of a graph's nodes on random inputs. They suggest what is equal, and prove nothing."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.values, self._rng = graph, [0], np.random.default_rng(0)
        self._alike: dict[int, list[int]] = defaultdict(list)
        self._catch_up()
        for node in range(1, len(graph)):
            if key := self._key(self.values[node]):
                self._alike[key].append(node)

    def _catch_up(self) -> None:
        graph, values = self.graph, self.values
        added = range(len(values), len(graph))
        values += [0] * len(added)
        if sources := [node for node in added if not graph.is_gate(node)]:
            for node, lanes in zip(sources, packed(random_rows(len(sources), self._rng)), strict=True):
                values[node] = lanes
        graph.evaluate(filter(graph.is_gate, added), values)

    @staticmethod
    def _key(lanes: int) -> int:
        return hash((~lanes if lanes & 1 else lanes) & _ALL_LANES)

    def of(self, literal: int) -> int:
        if literal >> 1 >= len(self.values):
            self._catch_up()
        return lanes_of(self.values, literal) & _ALL_LANES

    def oriented(self, node: int, lanes: int) -> int | None:
        """The literal of this node that has these values, if either has."""
        return {0: 2 * node, _ALL_LANES: 2 * node + 1}.get(self.of(2 * node) ^ lanes)

    def difference(self, pairs: Iterable[Pair]) -> frozenset[int] | None:
        """The sources at 1 in a lane on which some pair differs."""
        for first, second in pairs:
            if lane := (self.of(first) ^ self.of(second)).bit_length():
                sources = (node for node in range(len(self.values)) if not self.graph.is_gate(node))
                return frozenset(node for node in sources if self.values[node] >> lane - 1 & 1)
        return None

    def matching(self, lanes: int, most: int, after: int = 0) -> list[int]:
        """Literals with these values among the nodes that the graph first had, from the node `after` on."""
        nodes = self._alike.get(self._key(lanes), [])
        start = min(bisect.bisect_left(nodes, after), max(0, len(nodes) - most))
        found = (self.oriented(node, lanes) for node in nodes[start : start + most])
        return [literal for literal in found if literal is not None]


class Sweeper:
    def __init__(self, graph: Graph, deadline: Deadline) -> None:
        self.graph, self.deadline, self.signatures = graph, deadline, Signatures(graph)
        self._size, self.mismatches, self.unmatched = len(graph), 0, 0
        self.matched: set[int] = set()
        """Nodes that both graphs have. Windows end at them."""

    def merge(
        self,
        other: Graph,
        roots: Word,
        given: Mapping[int, int],
        named: Mapping[int, int],
        wires: Container[int],
    ) -> list[int]:
        """The literals here of `other`'s roots, where its sources are `given`, or else free.

        Only the nodes in `wires` are looked for. `named` has the node here that some of them should be.
        """
        graph, known = self.graph, {0: FALSE, **given}
        gates, leaves = other.cone(roots, given)
        known.update({leaf: graph.free() for leaf in leaves if leaf not in known})
        for node in gates:
            kind, a, b, c = other.nodes[node]
            literal = graph.gate(kind, known[a >> 1] ^ a & 1, known[b >> 1] ^ b & 1, known[c >> 1] ^ c & 1)
            if node in wires and self.mismatches < _MOST_MISMATCHES:
                self.deadline.check()
                if node in named:
                    literal = self._as_named(literal, named[node])
                elif literal >> 1 >= self._size:
                    literal = self._as_guessed(literal)
                if literal >> 1 < self._size:
                    self.matched.add(literal >> 1)
                else:
                    self.unmatched += 1
            known[node] = literal
        return [known[root >> 1] ^ root & 1 for root in roots]

    def _first_equal(self, literal: int, candidates: Iterable[int], effort: Effort) -> int | None:
        for each in candidates:
            if equal_nearby(self.graph, [(literal, each)], self.matched, effort, self.deadline):
                return each
        return None

    def _as_named(self, literal: int, node: int) -> int:
        if literal >> 1 == node:
            return literal
        named = self.signatures.oriented(node, self.signatures.of(literal))
        if named is not None and self._first_equal(literal, [named], _FOR_A_NAME) is not None:
            return named
        self.mismatches += 1
        return literal

    def _as_guessed(self, literal: int) -> int:
        operands = [each >> 1 for each in self.graph.nodes[literal >> 1][1:]]
        latest = max((node for node in operands if node < self._size), default=0)
        candidates = self.signatures.matching(self.signatures.of(literal), _GUESSES, latest)
        found = self._first_equal(literal, candidates, _FOR_A_GUESS)
        return literal if found is None else found
