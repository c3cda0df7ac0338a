"""Gates that can be added to, walked and evaluated. Literals and nodes are those of `readback.Gates`."""

from collections.abc import Container, Iterable, Sequence
from functools import cache

from ..readback.gates import FALSE, INPUT, MAJORITY, TRUE, XOR, GateBuilder

Word = Sequence[int]
"""Literals, least significant first."""
Cone = tuple[list[int], list[int]]
"""Gates in rising order, and the nodes that they start from."""


class Graph(GateBuilder):
    def __len__(self) -> int:
        return len(self.nodes)

    def free(self) -> int:
        """A literal about which nothing is assumed."""
        return self.source(INPUT)

    def is_gate(self, node: int) -> bool:
        return self.nodes[node][0] >= XOR

    def gate(self, kind: int, a: int, b: int, c: int) -> int:
        return self.xor(a, b, c) if kind == XOR else self.majority(a, b, c)

    def unmerged(self, kind: int, a: int, b: int, c: int) -> int:
        """A gate that stays a node of its own, so that one sum's bits are never taken for another's."""
        self.nodes.append((kind, a, b, c))
        return 2 * len(self.nodes) - 2

    def total_beside(self, carry: int) -> int:
        """The XOR of a MAJORITY node's operands. It is made if the hardware dropped it."""
        _, a, b, c = self.nodes[carry]
        return 2 * carry - 2 if self.nodes[carry - 1] == (XOR, a, b, c) else self.xor(a, b, c)

    def any_of(self, literals: Iterable[int]) -> int:
        found = FALSE
        for literal in literals:
            found = self.either(found, literal)
        return found

    def table(self, truth: int, inputs: Word) -> int:
        """Bit i of `truth`, where input 0 is the lowest bit of i."""
        if not inputs:
            return truth & 1
        rows, rest = 1 << len(inputs) - 1, inputs[:-1]
        ones = (1 << rows) - 1
        low, high = truth & ones, truth >> rows
        if low == high:
            return self.table(low, rest)
        if low ^ high == ones:
            return self.xor(self.table(low, rest), inputs[-1])
        return self.choose(inputs[-1], self.table(high, rest), self.table(low, rest))

    def cone(self, roots: Iterable[int], stop: Container[int] = ()) -> Cone:
        """What the literals `roots` depend on, down to the sources and the nodes in `stop`."""
        found = self.small_cone(roots, stop, len(self.nodes))
        assert found is not None
        return found

    def small_cone(self, roots: Iterable[int], stop: Container[int], most: int) -> Cone | None:
        nodes, gates, leaves, seen = self.nodes, [], [], {0}
        waiting = [root >> 1 for root in roots]
        while waiting:
            if (node := waiting.pop()) in seen:
                continue
            seen.add(node)
            kind, a, b, c = nodes[node]
            if kind < XOR or node in stop:
                leaves.append(node)
                continue
            gates.append(node)
            if len(gates) > most:
                return None
            waiting += a >> 1, b >> 1, c >> 1
        gates.sort()
        return gates, leaves

    def evaluate(self, gates: Iterable[int], values: dict[int, int] | list[int]) -> None:
        """Fill in `values` by node. Each has a bit per lane, and inverting one sets all the lanes beyond."""
        nodes = self.nodes
        for node in gates:
            kind, a, b, c = nodes[node]
            x = ~values[a >> 1] if a & 1 else values[a >> 1]
            y = ~values[b >> 1] if b & 1 else values[b >> 1]
            z = ~values[c >> 1] if c & 1 else values[c >> 1]
            values[node] = x & y | z & (x | y) if kind == MAJORITY else x ^ y ^ z

    def copy(self, other: "Graph", roots: Word, known: dict[int, int]) -> list[int]:
        """Rebuild literals of `other` here. `known` has literals for some of its nodes, and gets the rest."""
        gates, leaves = other.cone(roots, known)
        known[0] = FALSE
        known.update({leaf: self.free() for leaf in leaves if leaf not in known})
        for node in gates:
            kind, a, b, c = other.nodes[node]
            known[node] = self.gate(kind, known[a >> 1] ^ a & 1, known[b >> 1] ^ b & 1, known[c >> 1] ^ c & 1)
        return [known[root >> 1] ^ root & 1 for root in roots]

    def constants(self, roots: Word, known: dict[int, int]) -> list[int | None]:
        """The value of each root that is settled by the nodes in `known`, whatever the other sources are."""
        return [each if each <= TRUE else None for each in Graph().copy(self, roots, dict(known))]


def lanes_of(values: dict[int, int] | list[int], literal: int) -> int:
    return ~values[literal >> 1] if literal & 1 else values[literal >> 1]


@cache
def all_patterns(variables: int) -> tuple[int, ...]:
    """Lanes for each variable, such that every pattern of them has a lane. Those beyond repeat the first."""
    if not variables:
        return ()
    half = 1 << variables - 1
    return (*(each | each << half for each in all_patterns(variables - 1)), (1 << half) - 1 << half)
