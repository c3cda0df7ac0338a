"""Weighted sums of literals, and their digits."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from ..netlist import Literal


@dataclass(frozen=True, eq=False)
class Linear:
    """`constant` plus a nonzero weight for each uninverted literal, known to lie in a range.

    The range is tighter than the terms suggest where they are bits of sums over the same inputs.
    """

    terms: dict[Literal, int]
    constant: int
    lowest: int
    highest: int

    @classmethod
    def of(cls, weighted: Iterable[tuple[Literal, int]], constant: int = 0) -> "Linear":
        terms: dict[Literal, int] = {}
        for literal, weight in weighted:
            if literal & 1:
                constant, weight = constant + weight, -weight
            terms[literal & ~1] = terms.get(literal & ~1, 0) + weight
        terms = {literal: weight for literal, weight in terms.items() if weight and literal}
        lowest = constant + sum(weight for weight in terms.values() if weight < 0)
        return cls(terms, constant, lowest, lowest + sum(map(abs, terms.values())))

    def rewritten(self, weighted: Iterable[tuple[Literal, int]], constant: int) -> "Linear":
        """The same sum in other terms."""
        other = Linear.of(weighted, constant)
        return Linear(other.terms, other.constant, self.lowest, self.highest)

    def span(self, threshold: int) -> int:
        """How many values the sum can take on the wider side of a threshold."""
        return max(threshold - self.lowest, self.highest - threshold + 1)

    def heap(self) -> tuple[list[list[Literal]], int]:
        """Literals by power of two, and the constant that they add up from."""
        columns: list[list[Literal]] = []
        constant = self.constant
        for literal, weight in self.terms.items():
            for column, sign in digits(weight):
                columns += [[] for _ in range(column + 1 - len(columns))]
                columns[column].append(literal ^ (sign < 0))
                constant -= (sign < 0) << column
        return columns, constant


@cache
def digits(weight: int) -> tuple[tuple[int, int], ...]:
    """The fewest (power of two, sign) that make a weight; plain binary where that is as short."""
    if weight < 0:
        return tuple((power, -sign) for power, sign in digits(-weight))
    plus, minus = (3 * weight & ~weight) >> 1, (weight & ~(3 * weight)) >> 1  # the non-adjacent form
    if weight.bit_count() <= plus.bit_count() + minus.bit_count():
        plus, minus = weight, 0
    signs = ((power, (plus >> power & 1) - (minus >> power & 1)) for power in range(plus.bit_length()))
    return tuple((power, sign) for power, sign in signs if sign)


def digit_count(weights: Iterable[int]) -> int:
    """How many bits a sum with these weights has to add."""
    return sum(map(len, map(digits, weights)))
