"""Threshold functions given as truth tables, in the form of `truth`.

`on` has the rows that must fire and `off` those that must not. A row in neither is a don't-care.
"""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray

from ..truth import ones, variables
from . import catalogue
from .answers import Contradiction, Row, Weights
from .solver import TableRows, separate

_MAX_PAIRED = 600  # firing rows times silent ones; past this, the solver is the quicker


def rows_of(table: int, size: int) -> NDArray[np.bool_]:
    packed = np.frombuffer(table.to_bytes(((1 << size) + 7) // 8, "little"), np.uint8)
    return np.unpackbits(packed, count=1 << size, bitorder="little").view(bool)


def table_of(rows: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(rows, bitorder="little").tobytes(), "little")


def smallest(on: int, off: int, size: int) -> Weights | None:
    """The smallest weights, if one neuron will do."""
    if on | off == ones(size):
        return smallest_for(on, size)
    if size <= catalogue.MAX_INPUTS:
        return catalogue.look_up(on, off, size)
    if _plain_contradiction(on, off, size):
        return None
    answer = separate(_listed(on, off, size), explain=False)
    return answer if isinstance(answer, Weights) else None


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


def smallest_for(table: int, size: int) -> Weights | None:
    """`smallest` for a table without don't-cares."""
    count, leanings = table.bit_count(), []
    for index, each in enumerate(variables(size)):
        low, high = table & ~each, (table & each) >> (1 << index)
        if low != low & high != high:
            return None
        leanings.append(2 * high.bit_count() - count)
    order = sorted((index for index in range(size) if leanings[index]), key=lambda each: -abs(leanings[each]))
    chow = size, count, *(abs(leanings[index]) for index in order)
    if (standard := _standard_weights(_Kind(chow, table, size, order, leanings))) is None:
        return None
    weights = [0] * size
    for index, weight in zip(order, standard.weights, strict=True):
        weights[index] = weight if leanings[index] > 0 else -weight
    threshold = standard.threshold + sum(weight for weight in weights if weight < 0)
    return Weights(tuple(weights), threshold, standard.is_smallest)


@dataclass(unsafe_hash=True)
class _Kind:
    """A function that stands for all with its Chow parameters: how many rows fire, in all and by input.

    By Chow's theorem none of them is a threshold function, or they differ only in their inputs' order
    and polarity. `order` has the inputs that matter, the strongest first; `leanings` have their signs.
    """

    chow: tuple[int, ...]
    table: int = field(compare=False)
    size: int = field(compare=False)
    order: list[int] = field(compare=False)
    leanings: list[int] = field(compare=False)


@lru_cache(maxsize=1 << 14)
def _standard_weights(kind: _Kind) -> Weights | None:
    """For the inputs in `order`, each turned so that its weight is positive."""
    if not (size := len(kind.order)):
        return Weights((), int(not kind.table))
    if _plain_contradiction(kind.table, kind.table ^ ones(kind.size), kind.size):
        return None
    rows = np.array([sum(1 << index for index in kind.order if kind.leanings[index] < 0)])
    for index in kind.order:
        rows = np.concatenate([rows, rows ^ 1 << index])
    on = table_of(rows_of(kind.table, kind.size)[rows])
    off = on ^ ones(size)
    # With falling weights, a row follows from one that lacks a 1 of it, or has it an input later.
    inputs, lowest, highest = variables(size), on, off
    for index, each in enumerate(inputs):
        lowest &= ~(on << (1 << index) & each)
        highest &= ~(off >> (1 << index) & ~each)
    likely = _listed(lowest, highest, size)
    for index, (each, later) in enumerate(pairwise(inputs)):
        lowest &= ~(on >> (1 << index) & each & ~later)
        highest &= ~(off << (1 << index) & ~each & later)
    deciding = _listed(lowest, highest, size)
    if len(deciding.firing) * len(deciding.silent) <= _MAX_PAIRED:
        if _two_outweigh_two(deciding):
            return None
        if found := catalogue.lightest_falling(deciding.firing, deciding.silent):
            return found
    answer = separate(_listed(on, off, size), explain=False, likely=likely.hardest(np.zeros(size)))
    return answer if isinstance(answer, Weights) else None


def _two_outweigh_two(rows: TableRows) -> bool:
    """Whether any falling weights make two silent rows as heavy as two firing ones."""
    leads = (rows.silent.cumsum(axis=1)[:, None] - rows.firing.cumsum(axis=1)).reshape(-1, rows.size)
    leads = leads.T.astype(np.int8)
    return bool(((leads[:, :, None] + leads[:, None]).min(axis=0) >= 0).any())


def _listed(on: int, off: int, size: int) -> TableRows:
    rows = catalogue.bit_rows(size)
    return TableRows(rows[rows_of(on, size)], rows[rows_of(off, size)])
