"""Reduce a neuron before any adder is spent on it."""

from dataclasses import dataclass
from itertools import groupby
from math import gcd

import numpy as np

from ..netlist import FALSE, TRUE, Literal
from .compress import subset_sums
from .linear import Linear, digit_count
from .logic import Logic

# Wider neurons, and finer weights, almost never have a smaller equal.
_MOST_INPUTS_TO_SHRINK = 24
_LARGEST_SHRUNK_WEIGHT = 32


@dataclass(frozen=True)
class Reduced:
    """A neuron as gates around a core, `weights` on `literals` against `threshold`, largest weight first.

    Each gate has a literal that decides alone, and what it decides: 1 for an OR, 0 for an AND of the
    literal with the rest. The outermost gate is first.
    """

    gates: tuple[tuple[Literal, int], ...]
    literals: tuple[Literal, ...]
    weights: tuple[int, ...]
    threshold: int

    @property
    def form(self) -> Linear:
        return Linear.of(zip(self.literals, self.weights, strict=True))

    def core_as_table(self, logic: Logic, source: str) -> Literal:
        if not self.literals:
            return TRUE if self.threshold <= 0 else FALSE
        function = sum(
            (total >= self.threshold) << row for row, total in enumerate(subset_sums(self.weights))
        )
        return logic.table(function, self.literals, source)

    def around(self, core: Literal, logic: Logic, source: str) -> Literal:
        for decides, gates in groupby(reversed(self.gates), key=lambda gate: gate[1]):
            literals = [core, *(literal for literal, _ in gates)]
            core = logic.any_of(literals, source) if decides else logic.all_of(literals, source)
        return core


def reduce_neuron(form: Linear, threshold: int, lut_size: int) -> Reduced:
    """Take out each input that decides alone, then look for smaller weights on the others."""
    ranked = sorted(
        ((abs(w), literal ^ (w < 0)) for literal, w in form.terms.items()), key=lambda each: -each[0]
    )
    needed, rest = threshold - form.lowest, form.highest - form.lowest
    gates = []
    for weight, literal in ranked:
        if not 0 < needed <= rest or weight < needed <= rest - weight:
            break
        gates.append((literal, int(weight >= needed)))
        needed, rest = needed - (0 if weight >= needed else weight), rest - weight
    if not 0 < needed <= rest:
        return Reduced(tuple(gates), (), (), needed)
    weights, literals = zip(*ranked[len(gates) :], strict=True)
    divisor = gcd(*weights)
    weights, needed = tuple(weight // divisor for weight in weights), -(-needed // divisor)
    if lut_size < len(weights) <= _MOST_INPUTS_TO_SHRINK and 1 < weights[0] < 2**50:
        weights, needed = _shrunk(weights, needed)
    kept = sum(map(bool, weights))
    return Reduced(tuple(gates), literals[:kept], weights[:kept], needed)


def _shrunk(weights: tuple[int, ...], threshold: int) -> tuple[tuple[int, ...], int]:
    """The same function with fewer digits in its weights, if rounding at some scale gives one."""

    def cost(candidate: tuple[int, ...]) -> tuple[int, int]:
        return digit_count(candidate), sum(candidate)

    scales = range(1, min(weights[0], _LARGEST_SHRUNK_WEIGHT + 1))
    candidates = {
        tuple((2 * weight * top + weights[0]) // (2 * weights[0]) for weight in weights) for top in scales
    }
    for candidate in sorted(candidates, key=lambda each: (cost(each), each)):
        if cost(candidate) >= cost(weights):
            break
        if (equal := _equal_threshold(weights, threshold, candidate)) is not None:
            return candidate, equal
    return weights, threshold


def _equal_threshold(weights: tuple[int, ...], threshold: int, small: tuple[int, ...]) -> int | None:
    """Find the least and the greatest true sum for each small sum, and see whether one cut parts them."""
    unreached = 2**60
    least = np.full(sum(small) + 1, unreached)
    least[0] = 0
    for weight, step in zip(weights, small, strict=True):
        least[step:] = np.minimum(least[step:], least[: len(least) - step] + weight)
    greatest = sum(weights) - least[::-1]
    last_silent = int(np.flatnonzero(least < threshold).max())
    return last_silent + 1 if greatest[: last_silent + 1].max() < threshold else None
