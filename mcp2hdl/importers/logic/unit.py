"""A neuron over the nodes of a graph or a network."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ...threshold_functions import Weights


@dataclass(frozen=True)
class Unit:
    """`terms` are (node, weight), in the nodes' order."""

    terms: tuple[tuple[int, int], ...]
    threshold: int

    @classmethod
    def over(cls, literals: Iterable[int], weights: Weights) -> "Unit":
        merged: dict[int, int] = defaultdict(int)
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

    @cached_property
    def conjunctions(self) -> list[tuple[frozenset[int], "Unit | None"]]:
        """For this and for its inverse: the literals without which it never fires, and what more it takes."""
        return [self._as_conjunction(), self.inverted()._as_conjunction()]

    def _as_conjunction(self) -> tuple[frozenset[int], "Unit | None"]:
        slack = sum(max(weight, 0) for _, weight in self.terms) - self.threshold
        needed = [(node, weight) for node, weight in self.terms if abs(weight) > slack]
        others = tuple(term for term in self.terms if abs(term[1]) <= slack)
        threshold = self.threshold - sum(max(weight, 0) for _, weight in needed)
        is_met = sum(min(weight, 0) for _, weight in others) >= threshold
        literals = frozenset(2 * node + (weight < 0) for node, weight in needed)
        return literals, None if is_met else Unit(others, threshold)
