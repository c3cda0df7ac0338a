"""A graph of two-input ANDs, in which equal nodes are one. It may hold ready-made neurons too.

A literal is twice a node's number, plus 1 if inverted. Node 0 is the constant 0, and the inputs follow.
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence

from ...threshold_functions import Weights
from .unit import Unit

FALSE, TRUE = 0, 1
Cube = frozenset[int]
"""An AND of literals."""


class Graph:
    def __init__(self, inputs: int) -> None:
        self.inputs = inputs
        self.nodes: list[tuple[int, int] | Unit | None] = [None] * (1 + inputs)
        self.reads: list[Sequence[int]] = [()] * (1 + inputs)
        self._levels = [0] * (1 + inputs)
        self._known: dict[tuple[int, int] | Unit, int] = {}

    def _node(self, node: tuple[int, int] | Unit) -> int:
        if node not in self._known:
            self._known[node] = len(self.nodes)
            self.nodes.append(node)
            self.reads.append(node.nodes if isinstance(node, Unit) else (node[0] >> 1, node[1] >> 1))
            self._levels.append(1 + max(map(self._levels.__getitem__, self.reads[-1])))
        return 2 * self._known[node]

    def cone(self, literals: Iterable[int]) -> list[int]:
        """The nodes that these depend on, each after those that it reads."""
        seen = edge = {literal >> 1 for literal in literals}
        while edge:
            edge = {each for node in edge for each in self.reads[node] if each not in seen}
            seen |= edge
        return sorted(seen - {0})

    def inputs_as_met(self, literals: Iterable[int]) -> list[int]:
        """The inputs that these depend on, in the order of a depth-first walk."""
        seen: dict[int, None] = {}
        stack = [literal >> 1 for literal in literals][::-1]
        while stack:
            if (node := stack.pop()) and node not in seen:
                seen[node] = None
                stack += sorted(self.reads[node], key=lambda each: (-self._levels[each], -each))
        return [node for node in seen if node <= self.inputs]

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
        values, cone = {0: 0, **inputs}, self.cone(literals)
        last_reader = {each: index for index in cone for each in self.reads[index]}
        last_reader |= {literal >> 1: 0 for literal in literals}
        for index in cone:
            if isinstance(node := self.nodes[index], tuple):
                a, b = values[node[0] >> 1], values[node[1] >> 1]
                values[index] = (a ^ ones if node[0] & 1 else a) & (b ^ ones if node[1] & 1 else b)
                for each in self.reads[index]:
                    if last_reader[each] == index:
                        del values[each]
        return [values[literal >> 1] ^ ones * (literal & 1) for literal in literals]
