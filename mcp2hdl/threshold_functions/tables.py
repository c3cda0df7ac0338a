"""Threshold functions given as truth tables, in the form of `truth`.

`on` has the rows that must fire and `off` those that must not. A row in neither is a don't-care.
"""

from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ..truth import ones, variables
from . import catalogue
from .answers import Contradiction, Row, Weights
from .solver import TableRows, separate


def rows_of(table: int, size: int) -> NDArray[np.bool_]:
    packed = np.frombuffer(table.to_bytes(((1 << size) + 7) // 8, "little"), np.uint8)
    return np.unpackbits(packed, count=1 << size, bitorder="little").view(bool)


def table_of(rows: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(rows, bitorder="little").tobytes(), "little")


def smallest(on: int, off: int, size: int) -> Weights | None:
    """The smallest weights, if one neuron will do."""
    if size <= catalogue.MAX_INPUTS:
        return catalogue.look_up(on, off, size)
    return None if _plain_contradiction(on, off, size) else _solve(on, off, size)


def decide(on: int, off: int, size: int) -> Weights | Contradiction | None:
    """The smallest weights, or the rows that rule out any. None means that the search was too hard."""
    return smallest(on, off, size) or _plain_contradiction(on, off, size) or separate(_listed(on, off, size))


def _plain_contradiction(on: int, off: int, size: int) -> Contradiction | None:
    """Find one step that turns the output on in one row and off in another.

    The step raises an input, or moves a 1 between two inputs, or raises two.
    """
    inputs = variables(size)
    for index, each in enumerate(inputs):
        if found := _both_ways(on, off, size, ~each, 1 << index):
            return found
    for low, high in combinations(range(size), 2):
        moved = _both_ways(on, off, size, inputs[low] & ~inputs[high], (1 << high) - (1 << low))
        if found := moved or _both_ways(on, off, size, ~(inputs[low] | inputs[high]), 1 << high | 1 << low):
            return found
    return None


def _both_ways(on: int, off: int, size: int, starts: int, step: int) -> Contradiction | None:
    rises = off & starts & on >> step
    falls = rises and on & starts & off >> step
    if not falls:
        return None
    rise, fall = ((rows & -rows).bit_length() - 1 for rows in (rises, falls))

    def row(number: int) -> Row:
        return tuple(number >> index & 1 for index in range(size))

    return Contradiction((row(rise + step), row(fall)), (row(rise), row(fall + step)))


def _solve(on: int, off: int, size: int) -> Weights | None:
    if on | off != ones(size):
        answer = separate(_listed(on, off, size), explain=False)
        return answer if isinstance(answer, Weights) else None
    # Functions that differ only in the order and the polarity of their inputs share one solution.
    # The Chow parameters say which inputs to invert, and sort them by strength.
    chow = [2 * (on & each).bit_count() - on.bit_count() for each in variables(size)]
    order = sorted((index for index in range(size) if chow[index]), key=lambda index: -abs(chow[index]))
    rows = np.array([sum(1 << index for index in order if chow[index] < 0)])
    for index in order:
        rows = np.concatenate([rows, rows ^ 1 << index])
    if (standard := _solve_standard(table_of(rows_of(on, size)[rows]), len(order))) is None:
        return None
    weights = [0] * size
    for index, weight in zip(order, standard.weights, strict=True):
        weights[index] = weight if chow[index] > 0 else -weight
    threshold = standard.threshold + sum(weights[index] for index in order if chow[index] < 0)
    return Weights(tuple(weights), threshold, standard.is_smallest)


@lru_cache(maxsize=4096)
def _solve_standard(on: int, size: int) -> Weights | None:
    """For a function that no input turns off. Its lowest firing rows and highest silent ones decide it."""
    off = on ^ ones(size)
    if size <= catalogue.MAX_INPUTS:
        return catalogue.look_up(on, off, size)
    lowest, highest = on, off
    for index, each in enumerate(variables(size)):
        lowest &= ~(on << (1 << index) & each)
        highest &= ~(off >> (1 << index) & ~each)
    answer = separate(
        _listed(on, off, size), explain=False, likely=_listed(lowest, highest, size).hardest(np.zeros(size))
    )
    return answer if isinstance(answer, Weights) else None


def _listed(on: int, off: int, size: int) -> TableRows:
    rows = catalogue.bit_rows(size)
    return TableRows(rows[rows_of(on, size)], rows[rows_of(off, size)])
