"""A network of neurons, and the merging of neurons that are too wide for the mapper's cuts."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...threshold_functions import Weights, smallest, table_of
from ...threshold_functions.catalogue import bit_rows
from ...truth import ones
from .graph import Unit

_MAX_TABLE_INPUTS = 9
_MAX_WEIGHT = 64  # each merger can double the weights, and every bit of a weight costs an adder
_MAX_READERS = 12


class Network:
    """Nodes and literals are as in `Graph`. `origins` gives, for some nodes, the graph's equal literal."""

    def __init__(self, inputs: int) -> None:
        self.inputs = inputs
        self.units: dict[int, Unit] = {}
        self.roots: list[int] = []
        self.origins: dict[int, int] = {}
        self._known: dict[Unit, int] = {}

    def add(self, literals: Sequence[int], weights: Weights | None) -> int:
        assert weights is not None
        unit, inverted = Unit.over(literals, weights).standard()
        node = self._known.setdefault(unit, self.inputs + 1 + len(self._known))
        self.units[node] = unit
        return 2 * node + inverted

    def cost(self) -> tuple[int, int]:
        return len(self.units), sum(len(unit.terms) for unit in self.units.values())

    def merge(self) -> None:
        """Remove each neuron that all of its readers can take in."""
        readers: dict[int, set[int]] = defaultdict(set)
        for node, unit in self.units.items():
            for read in unit.nodes:
                readers[read].add(node)
        kept = {root >> 1 for root in self.roots}
        count = None
        while count != len(self.units):
            count = len(self.units)
            for node in sorted(self.units.keys() - kept, key=lambda each: (len(readers[each]), each)):
                if (
                    len(readers[node]) <= _MAX_READERS
                    and (merged := self._merged(node, readers[node])) is not None
                ):
                    for changed in node, *merged:
                        for read in self.units[changed].nodes:
                            readers[read].discard(changed)
                    del self.units[node]
                    self.units.update(merged)
                    for changed, unit in merged.items():
                        for read in unit.nodes:
                            readers[read].add(changed)

    def _merged(self, node: int, readers: set[int]) -> dict[int, Unit] | None:
        merged = {}
        for reader in sorted(readers):
            outer, inner = self.units[reader], self.units[node]
            if (unit := _taken_in(outer, node, inner)) is None:
                return None
            merged[reader] = unit
        return merged


def _taken_in(outer: Unit, node: int, inner: Unit) -> Unit | None:
    """One neuron that does what `outer` does, without reading `node`, which is `inner`."""
    support = sorted({*outer.nodes, *inner.nodes} - {node})
    merged = _by_dominance(outer, node, inner)
    if len(support) <= _MAX_TABLE_INPUTS and not (merged and merged.is_plain):
        columns = dict(zip(support, bit_rows(len(support)).T.astype(np.int64), strict=True))
        zeros = np.zeros(1 << len(support), np.int64)
        for each, unit in (node, inner), (0, outer):
            columns[each] = (
                sum((weight * columns[read] for read, weight in unit.terms), zeros) >= unit.threshold
            )
        table = table_of(columns[0])
        weights = smallest(table, table ^ ones(len(support)), len(support))
        merged = Unit.over([2 * each for each in support], weights) if weights else None
    return merged if merged and all(abs(weight) <= _MAX_WEIGHT for _, weight in merged.terms) else None


def _by_dominance(outer: Unit, node: int, inner: Unit) -> Unit | None:
    """An AND of some literals and one neuron is a neuron; so is an OR, which is the same inverted."""
    for inverted in False, True:
        literals, rest = _needed_literals(outer.inverted() if inverted else outer)
        mine = [literal for literal in literals if literal >> 1 == node]
        if not mine:
            continue
        inner_literals, inner_rest = _needed_literals(inner.inverted() if mine[0] & 1 else inner)
        if rest and inner_rest:
            continue
        needed = sorted({*literals, *inner_literals} - {mine[0]})
        rest = rest or inner_rest or Unit((), 0)
        weight = max(1, sum(max(each, 0) for _, each in rest.terms) - rest.threshold + 1)
        weights = Weights(
            (*rest.weights.weights, *[weight] * len(needed)), rest.threshold + weight * len(needed)
        )
        merged = Unit.over([*(2 * each for each in rest.nodes), *needed], weights)
        return merged.inverted() if inverted else merged
    return None


def _needed_literals(unit: Unit) -> tuple[list[int], Unit | None]:
    """The literals without which a neuron never fires, and what more it takes, if anything."""
    slack = sum(max(weight, 0) for _, weight in unit.terms) - unit.threshold
    needed = [(node, weight) for node, weight in unit.terms if abs(weight) > slack]
    others = tuple(term for term in unit.terms if abs(term[1]) <= slack)
    threshold = unit.threshold - sum(max(weight, 0) for _, weight in needed)
    is_met = sum(min(weight, 0) for _, weight in others) >= threshold
    return [2 * node + (weight < 0) for node, weight in needed], None if is_met else Unit(others, threshold)
