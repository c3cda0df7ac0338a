"""Whether two literals are equal: by truth table over a few nodes, else by SAT.

A window takes its leaves as free, which allows every pattern that can occur and more. So equality in a
window is equality everywhere, and a difference in one means nothing.
"""

import time
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import pysolvers
from pysat.solvers import Cadical195

from ..readback import XOR
from .graph import Cone, Graph, all_patterns, lanes_of

Pair = tuple[int, int]

MOST_IN_A_TABLE = 15
_CONFLICTS_BETWEEN_LOOKS = 1000
_WIDENINGS = 4
_BEHIND_A_LEAF = 60
_SIGNS = list(product((1, -1), repeat=3))


class OutOfTime(Exception):
    pass


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def check(self) -> None:
        if time.monotonic() > self._end:
            raise OutOfTime

    def share(self, part: float) -> "Deadline":
        """An earlier one, after this part of the time that is left."""
        return Deadline(part * (self._end - time.monotonic()))


@dataclass(frozen=True)
class Answer:
    """Neither `equal` nor `ones` means that SAT gave up. `ones` are the leaves at 1 where two differ."""

    equal: bool
    ones: frozenset[int] | None = None


def solve(graph: Graph, cone: Cone, pairs: Sequence[Pair], deadline: Deadline, conflicts: float) -> Answer:
    """Look for a pattern of the cone's leaves on which some pair differs."""
    gates, leaves = cone
    variables = {node: index for index, node in enumerate((0, *leaves, *gates), 1)}

    def signed(literal: int) -> int:
        return -variables[literal >> 1] if literal & 1 else variables[literal >> 1]

    with Cadical195() as solver:
        add = solver.add_clause
        add((-1,))
        for node in gates:
            if not node & 0xFFF:
                deadline.check()
            kind, *operands = graph.nodes[node]
            out, (a, b, c) = variables[node], map(signed, operands)
            if kind == XOR:
                for x, y, z in _SIGNS:
                    add((x * a, y * b, z * c, -x * y * z * out))
            else:
                for x, y in (a, b), (a, c), (b, c):
                    add((x, y, -out))
                    add((-x, -y, out))
        differs = range(len(variables) + 1, len(variables) + 1 + len(pairs))
        for flag, (first, second) in zip(differs, pairs, strict=True):
            add((-flag, signed(first), signed(second)))
            add((-flag, -signed(first), -signed(second)))
        add(differs)
        while conflicts > 0:
            deadline.check()
            solver.conf_budget(int(min(conflicts, _CONFLICTS_BETWEEN_LOOKS)))
            conflicts -= _CONFLICTS_BETWEEN_LOOKS
            if (found := _search(solver)) is not None:
                if not found:
                    return Answer(True)
                model = set(solver.get_model())
                return Answer(False, frozenset(leaf for leaf in leaves if variables[leaf] in model))
    return Answer(False)


def _search(solver: Cadical195) -> bool | None:
    try:
        return solver.solve_limited()
    except pysolvers.error as error:  # PySAT catches Ctrl-C, and raises this in its place
        raise KeyboardInterrupt from error


def equal_by_table(graph: Graph, cone: Cone, pairs: Sequence[Pair]) -> bool:
    gates, leaves = cone
    values = dict(zip(leaves, all_patterns(len(leaves)), strict=True))
    values[0] = 0
    graph.evaluate(gates, values)
    return all(lanes_of(values, first) == lanes_of(values, second) for first, second in pairs)


@dataclass(frozen=True)
class Effort:
    """The most gates in a window, and the conflicts that SAT may spend on one; at 0 only tables are used.

    The last windows go through all their leaves, `levels` times over.
    """

    gates: int
    conflicts: float
    levels: int = 0


class _Opened:
    def __init__(self, stop: Container[int]) -> None:
        self.stop, self.nodes = stop, set[int]()

    def __contains__(self, node: object) -> bool:
        return node in self.stop and node not in self.nodes


def _windows(graph: Graph, roots: Sequence[int], stop: Container[int], effort: Effort) -> Iterator[Cone]:
    """The cone down to `stop`, and then wider ones."""
    opened, widenings, levels = _Opened(stop), _WIDENINGS, effort.levels
    cone = graph.small_cone(roots, stop, effort.gates)
    while cone is not None:
        yield cone
        if widenings and (leaves := _most_entangled(graph, cone[1], opened)):
            widenings -= 1
        elif levels and (leaves := list(filter(graph.is_gate, cone[1]))):
            widenings, levels = 0, levels - 1
        else:
            return
        opened.nodes.update(leaves)
        cone = graph.small_cone(roots, opened, effort.gates)


def _most_entangled(graph: Graph, leaves: list[int], stop: Container[int]) -> list[int]:
    """The leaves that are nearest to being functions of the others."""
    present, costs = set(leaves), {}
    for leaf in filter(graph.is_gate, leaves):
        if behind := graph.small_cone(graph.nodes[leaf][1:], stop, _BEHIND_A_LEAF):
            added = len(set(behind[1]) - present)
            if added < len(behind[1]) or added <= 3:
                costs[leaf] = added - (added < len(behind[1])) / 2
    least = min(costs.values(), default=0)
    return [leaf for leaf, cost in costs.items() if cost == least]


def equal_nearby(
    graph: Graph, pairs: Sequence[Pair], stop: Container[int], effort: Effort, deadline: Deadline
) -> bool:
    """True only if each pair is equal on every input."""
    pairs = [pair for pair in pairs if pair[0] != pair[1]]
    if not pairs:
        return True
    for cone in _windows(graph, [each for pair in pairs for each in pair], stop, effort):
        if len(cone[1]) <= MOST_IN_A_TABLE:
            if equal_by_table(graph, cone, pairs):
                return True
        elif not effort.conflicts:
            return False
        elif (answer := solve(graph, cone, pairs, deadline, effort.conflicts)).ones is None:
            return answer.equal
    return False


def settle(graph: Graph, pairs: Sequence[Pair], deadline: Deadline) -> frozenset[int] | None:
    """The sources at 1 in a difference, or None if there is none. Runs until it knows, or time is up."""
    pairs = [pair for pair in pairs if pair[0] != pair[1]]
    if not pairs:
        return None
    cone = graph.cone([each for pair in pairs for each in pair])
    return solve(graph, cone, pairs, deadline, float("inf")).ones
