"""A network of neurons, and the merging of neurons that are too wide for the mapper's cuts."""

from collections import defaultdict
from collections.abc import Sequence

from ...threshold_functions import Weights, bit_rows, smallest_for, table_of
from .unit import Unit

_MAX_TABLE_INPUTS = 9
_MAX_WEIGHT = 64  # each merger can double the weights, and every bit of a weight costs an adder
_MAX_READERS = 12
_WIDE = 64


class Network:
    """Nodes and literals are as in `Graph`. `origins` gives, for some nodes, the graph's equal literal."""

    def __init__(self, inputs: int) -> None:
        self.inputs = inputs
        self.units: dict[int, Unit] = {}
        self.roots: list[int] = []
        self.origins: dict[int, int] = {}
        self._known: dict[Unit, int] = {}
        self._refused: dict[tuple[int, int], tuple[Unit, Unit]] = {}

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
            grown: set[int] = set()
            for node in sorted(self.units.keys() - kept, key=lambda each: (len(readers[each]), each)):
                if node in grown or len(readers[node]) > _MAX_READERS:
                    continue
                if (merged := self._merged(node, readers[node])) is not None:
                    # A wide result waits for the next round, or a long chain would be copied at each link.
                    grown.update(each for each, unit in merged.items() if len(unit.terms) > _WIDE)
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
            if self._refused.get((reader, node)) == (outer, inner):
                return None
            if (unit := _taken_in(outer, node, inner)) is None:
                self._refused[reader, node] = outer, inner
                return None
            merged[reader] = unit
        return merged


def _taken_in(outer: Unit, node: int, inner: Unit) -> Unit | None:
    """One neuron that does what `outer` does, without reading `node`, which is `inner`."""
    merged = _by_dominance(outer, node, inner)
    if len(outer.terms) <= _MAX_TABLE_INPUTS + 1 and not (merged and merged.is_plain):
        outside, inside = dict(outer.terms), dict(inner.terms)
        weight = outside.pop(node)
        if len(support := sorted(outside | inside)) <= _MAX_TABLE_INPUTS:
            rows = bit_rows(len(support))
            fires = rows @ [inside.get(each, 0) for each in support] >= inner.threshold
            sums = rows @ [outside.get(each, 0) for each in support] + weight * fires
            weights = smallest_for(table_of(sums >= outer.threshold), len(support))
            merged = Unit.over([2 * each for each in support], weights) if weights else None
    return merged if merged and all(abs(weight) <= _MAX_WEIGHT for _, weight in merged.terms) else None


def _by_dominance(outer: Unit, node: int, inner: Unit) -> Unit | None:
    """An AND of some literals and one neuron is a neuron; so is an OR, which is the same inverted."""
    for inverted, (literals, rest) in enumerate(outer.conjunctions):
        if (mine := next((each for each in (2 * node, 2 * node + 1) if each in literals), None)) is None:
            continue
        inner_literals, inner_rest = inner.conjunctions[mine & 1]
        if rest and inner_rest:
            continue
        needed = sorted((literals | inner_literals) - {mine})
        rest = rest or inner_rest or Unit((), 0)
        weight = max(1, sum(max(each, 0) for _, each in rest.terms) - rest.threshold + 1)
        weights = Weights(
            (*rest.weights.weights, *[weight] * len(needed)), rest.threshold + weight * len(needed)
        )
        merged = Unit.over([*(2 * each for each in rest.nodes), *needed], weights)
        return merged.inverted() if inverted else merged
    return None
