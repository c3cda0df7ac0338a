"""Binary decision diagrams, which let the solver search functions that are too wide for a table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .graph import FALSE, TRUE, Graph

MAX_INPUTS = 400  # a walk through a diagram takes a level of Python's stack per input


class TooLarge(Exception):
    pass


class Diagram:
    """Edges are literals, as in `Graph`. A node is (its input's place, the edge for 0, the edge for 1)."""

    def __init__(self, size: int, steps: int) -> None:
        self.size = size
        self.nodes = [(size, FALSE, FALSE)]
        self._known: dict[tuple[int, int, int], int] = {}
        self._products: dict[tuple[int, int], int] = {}
        self._steps = steps

    def _node(self, place: int, low: int, high: int) -> int:
        if low == high:
            return low
        node = (place, low & ~1, high ^ low & 1)
        if node not in self._known:
            self._known[node] = 2 * len(self.nodes)
            self.nodes.append(node)
        return self._known[node] | low & 1

    def branches(self, edge: int, place: int) -> tuple[int, int]:
        own, low, high = self.nodes[edge >> 1]
        return (low ^ edge & 1, high ^ edge & 1) if own == place else (edge, edge)

    def both(self, a: int, b: int) -> int:
        a, b = (a, b) if a < b else (b, a)
        if a == FALSE or a == b ^ 1:
            return FALSE
        if a in (TRUE, b):
            return b
        if (a, b) not in self._products:
            if len(self._products) > self._steps:
                raise TooLarge
            place = min(self.nodes[a >> 1][0], self.nodes[b >> 1][0])
            (a0, a1), (b0, b1) = self.branches(a, place), self.branches(b, place)
            self._products[a, b] = self._node(place, self.both(a0, b0), self.both(a1, b1))
        return self._products[a, b]

    def add(self, graph: Graph, inputs: Sequence[int], literals: Sequence[int]) -> list[int]:
        """The edges for literals of a graph of ANDs, whose input nodes take their places in this order."""
        edges = {0: FALSE} | {node: self._node(place, FALSE, TRUE) for place, node in enumerate(inputs)}
        for index in graph.cone(literals):
            if isinstance(node := graph.nodes[index], tuple):
                edges[index] = self.both(*(edges[each >> 1] ^ each & 1 for each in node))
        return [edges[literal >> 1] ^ literal & 1 for literal in literals]


@dataclass(frozen=True)
class DiagramRows:
    """The lightest row of a function is a shortest path through its diagram."""

    diagram: Diagram
    on: int
    off: int

    @property
    def size(self) -> int:
        return self.diagram.size

    def hardest(self, weights: NDArray[np.float64]) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        return self._lightest(self.on, weights.tolist()), self._lightest(self.off, (-weights).tolist())

    def _lightest(self, root: int, weights: list[float]) -> NDArray[np.int8]:
        """The lightest row, and the lightest that leaves its path at each node."""
        diagram = self.diagram
        # Costs count from the lightest row of all, so that an input which a path skips adds nothing.
        prices = [(max(-weight, 0), max(weight, 0)) for weight in weights]
        best: dict[int, tuple[float, int]] = {TRUE: (0, 0), FALSE: (np.inf, 0)}

        def cost(edge: int) -> float:
            if edge not in best:
                place = diagram.nodes[edge >> 1][0]
                low, high = diagram.branches(edge, place)
                best[edge] = min((cost(low) + prices[place][0], 0), (cost(high) + prices[place][1], 1))
            return best[edge][0]

        cost(root)
        rows: list[list[int]] = []
        paths = [(root, [int(weight < 0) for weight in weights])] if root != FALSE else []
        for edge, row in paths:
            while edge != TRUE:
                place, bit = diagram.nodes[edge >> 1][0], best[edge][1]
                branches = diagram.branches(edge, place)
                if not rows and branches[1 - bit] != FALSE:
                    paths.append((branches[1 - bit], [*row[:place], 1 - bit, *row[place + 1 :]]))
                edge, row[place] = branches[bit], bit
            rows.append(row)
        return np.array(rows, np.int8).reshape(len(rows), self.size)
