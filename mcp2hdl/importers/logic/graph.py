"""A graph of two-input ANDs, in which equal nodes are one. It may hold ready-made neurons too.

A literal is twice a node's number, plus 1 if inverted. Node 0 is the constant 0, and the inputs follow.
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...threshold_functions import Weights

FALSE, TRUE = 0, 1
Cube = frozenset[int]
"""An AND of literals."""


@dataclass(frozen=True)
class Unit:
    """A neuron over nodes."""

    terms: tuple[tuple[int, int], ...]
    threshold: int

    @classmethod
    def over(cls, literals: Iterable[int], weights: Weights) -> "Unit":
        merged: Counter[int] = Counter()
        threshold = weights.threshold
        for literal, weight in zip(literals, weights.weights, strict=True):
            merged[literal >> 1] += -weight if literal & 1 else weight
            threshold -= weight * (literal & 1)
        return cls(
            tuple(sorted((node, weight) for node, weight in merged.items() if node and weight)), threshold
        )

    @property
    def nodes(self) -> list[int]:
        return [node for node, _ in self.terms]

    @property
    def weights(self) -> Weights:
        return Weights(tuple(weight for _, weight in self.terms), self.threshold)

    @property
    def is_plain(self) -> bool:
        return all(abs(weight) == 1 for _, weight in self.terms)

    def inverted(self) -> "Unit":
        return Unit(tuple((node, -weight) for node, weight in self.terms), 1 - self.threshold)

    def standard(self) -> tuple["Unit", int]:
        """Of this and its inverse, the one that is silent on all zeros; and 1 if that is the inverse."""
        return (self, 0) if self.threshold > 0 else (self.inverted(), 1)


class Graph:
    def __init__(self, inputs: int) -> None:
        self.inputs = inputs
        self.nodes: list[tuple[int, int] | Unit | None] = [None] * (1 + inputs)
        self._levels = [0] * (1 + inputs)
        self._known: dict[tuple[int, int] | Unit, int] = {}

    def _node(self, node: tuple[int, int] | Unit) -> int:
        if node not in self._known:
            self._known[node] = len(self.nodes)
            self.nodes.append(node)
            self._levels.append(1 + max(self._levels[each] for each in self.reads(self._known[node])))
        return 2 * self._known[node]

    def reads(self, index: int) -> list[int]:
        node = self.nodes[index]
        return [] if node is None else node.nodes if isinstance(node, Unit) else [node[0] >> 1, node[1] >> 1]

    def cone(self, literals: Iterable[int]) -> list[int]:
        """The nodes that these depend on, in the order in which a depth-first walk meets them."""
        seen: dict[int, None] = {}
        stack = [literal >> 1 for literal in literals][::-1]
        while stack:
            if (node := stack.pop()) and node not in seen:
                seen[node] = None
                stack += sorted(self.reads(node), key=lambda each: (-self._levels[each], -each))
        return list(seen)

    def unit(self, literals: Iterable[int], weights: Weights) -> int:
        unit, inverted = Unit.over(literals, weights).standard()
        if sum(max(weight, 0) for _, weight in unit.terms) < unit.threshold:
            return inverted
        return (2 * unit.nodes[0] if len(unit.terms) == 1 else self._node(unit)) ^ inverted

    def both(self, a: int, b: int) -> int:
        a, b = (a, b) if a < b else (b, a)
        if a == FALSE or a == b ^ 1:
            return FALSE
        return b if a in (TRUE, b) else self._node((a, b))

    def choose(self, select: int, low: int, high: int) -> int:
        if low == high:
            return low
        if TRUE in (low, high):
            return self.choose(select, low ^ 1, high ^ 1) ^ 1 if FALSE not in (low, high) else select ^ low
        return self.both(self.both(select, high) ^ 1, self.both(select ^ 1, low) ^ 1) ^ 1

    def all_of(self, literals: Iterable[int]) -> int:
        heap = sorted((self._levels[literal >> 1], literal) for literal in set(literals))
        while len(heap) > 1:
            literal = self.both(heapq.heappop(heap)[1], heapq.heappop(heap)[1])
            heapq.heappush(heap, (self._levels[literal >> 1], literal))
        return heap[0][1] if heap else TRUE

    def any_of(self, literals: Iterable[int]) -> int:
        return self.all_of(literal ^ 1 for literal in literals) ^ 1

    def parity(self, literals: Sequence[int]) -> int:
        """In groups of three, since two neurons make the parity of three inputs as well as that of two."""
        queue = list(literals) or [FALSE]
        while len(queue) > 1:
            group, *others = queue[:3]
            for other in others:
                group = self.choose(other, group, group ^ 1)
            queue = [*queue[3:], group]
        return queue[0]

    def flat(self, cubes: Iterable[Cube]) -> int:
        return self.any_of(self.all_of(cube) for cube in cubes)

    def factored(self, cubes: Iterable[Cube], depth: int = 0) -> int:
        """Take out the commonest literal again and again: ab + ac + d becomes a(b + c) + d."""
        rest, terms = list(dict.fromkeys(cubes)), []
        if frozenset() in rest:
            return TRUE
        counts = Counter(literal for cube in rest for literal in cube)
        while rest and depth < 100:
            literal = max(counts, key=lambda each: (counts[each], -each))
            if counts[literal] < 2:
                break
            sharing = [cube for cube in rest if literal in cube]
            rest = [cube for cube in rest if literal not in cube]
            counts.subtract(each for cube in sharing for each in cube)
            common = frozenset.intersection(*sharing)
            terms.append(
                self.all_of([*common, self.factored((cube - common for cube in sharing), depth + 1)])
            )
        return self.any_of([*terms, *map(self.all_of, rest)])

    def simulate(self, inputs: dict[int, int], ones: int, literals: Sequence[int]) -> list[int]:
        """Many rows at once, a bit each, through ANDs alone. `inputs` has the nodes that these depend on."""
        values = {0: 0, **inputs}
        for index in sorted(self.cone(literals)):
            if isinstance(node := self.nodes[index], tuple):
                a, b = (values[each >> 1] ^ ones if each & 1 else values[each >> 1] for each in node)
                values[index] = a & b
        return [values[literal >> 1] ^ ones * (literal & 1) for literal in literals]
