"""Linear forms over the nodes of a graph, each of which is 0 or 1."""

from collections.abc import Iterable
from dataclasses import dataclass


class Form:
    """`constant` plus a nonzero weight for each node in `terms`."""

    __slots__ = ("constant", "terms")

    def __init__(self, weighted: Iterable[tuple[int, int]] = (), constant: int = 0) -> None:
        """From literals with their weights."""
        self.terms: dict[int, int] = {}
        self.constant = constant
        self.add(weighted)

    def add(self, weighted: Iterable[tuple[int, int]]) -> None:
        terms = self.terms
        for literal, weight in weighted:
            if literal & 1:
                self.constant, weight = self.constant + weight, -weight
            if node := literal >> 1:
                if total := terms.get(node, 0) + weight:
                    terms[node] = total
                else:
                    terms.pop(node, None)

    def add_multiple(self, other: "Form", times: int) -> None:
        self.constant += times * other.constant
        self.add([(2 * node, times * weight) for node, weight in other.terms.items()])

    def plus(self, other: "Form", times: int = 1) -> "Form":
        total = self.shifted(0)
        total.add_multiple(other, times)
        return total

    def shifted(self, by: int) -> "Form":
        moved = Form((), self.constant + by)
        moved.terms = dict(self.terms)
        return moved

    def times(self, factor: int) -> "Form":
        return Form().plus(self, factor)

    @property
    def lowest(self) -> int:
        return self.constant + sum(weight for weight in self.terms.values() if weight < 0)

    @property
    def highest(self) -> int:
        return self.constant + sum(weight for weight in self.terms.values() if weight > 0)

    def upwards(self) -> list[tuple[int, int]]:
        """Literals with positive weights, which add up from `lowest`."""
        return [(2 * node + (weight < 0), abs(weight)) for node, weight in self.terms.items()]


def number(word: Iterable[int], signed: bool = False) -> Form:
    weighted = [(bit, 1 << power) for power, bit in enumerate(word)]
    if signed:
        weighted[-1] = weighted[-1][0], -weighted[-1][1]
    return Form(weighted)


@dataclass(frozen=True, eq=False)
class Equation:
    """`bits` equals `terms`, modulo `modulus` unless that is 0. A modulus is a power of two."""

    bits: Form
    terms: Form
    modulus: int = 0
