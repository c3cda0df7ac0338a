"""Evaluates gates on 64 vectors a word, a level of the graph at a time."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..readback import MAJORITY, XOR, Gates, Literals
from ..trace import Bits

Packed = NDArray[np.uint64]
"""A row per signal, with a vector in each bit."""

_CACHE_BYTES = 1 << 22
_WORDS = 16, 256
_ADDERS_AT_ONCE = 256

# Each adder makes its sum, its carry or both, and "odd" ones have an inverted input. In this order, each
# operation covers one run of rows.
_ODD_CARRY, _ODD_BOTH, _SUM, _BOTH, _CARRY = range(5)


def pack(bits: Bits) -> Packed:
    """From a row per signal and a column per vector."""
    packed = np.zeros((len(bits), -(-bits.shape[1] // 64) * 8), np.uint8)
    packed[:, : -(-bits.shape[1] // 8)] = np.packbits(bits, axis=1, bitorder="little")
    return packed.view("<u8")


def unpack(packed: Packed, vectors: int) -> Bits:
    return np.unpackbits(packed.view(np.uint8), axis=1, count=vectors, bitorder="little")


def needed_by(gates: Gates, watched: Literals) -> list[int]:
    """The gates that these literals depend on, in order."""
    operands, needed = (gates.operands >> 1).ravel().data, bytearray(len(gates))
    for node in (watched >> 1).tolist():
        needed[node] = True
    for node in np.flatnonzero(gates.kinds >= XOR)[::-1].tolist():
        if needed[node]:
            at = 3 * node
            needed[operands[at]] = needed[operands[at + 1]] = needed[operands[at + 2]] = True
    return np.flatnonzero(np.frombuffer(needed, bool) & (gates.kinds >= XOR)).tolist()


def _levels(gates: Gates, watched: Literals) -> NDArray[np.int64]:
    """How deep each gate is, or 0 for a source and for a gate that nothing watched needs."""
    operands, levels = (gates.operands >> 1).ravel().data, [0] * len(gates)
    for node in needed_by(gates, watched):
        at = 3 * node
        levels[node] = 1 + max(levels[operands[at]], levels[operands[at + 1]], levels[operands[at + 2]])
    return np.array(levels, np.int64)


def _adders(gates: Gates, levels: NDArray[np.int64]) -> NDArray[np.int64]:
    """A row (level, role, a, b, c, sum, carry) for each adder, sorted. An inverted input is c."""
    nodes = np.flatnonzero(levels)
    operands = gates.operands[nodes]
    order = np.lexsort((gates.kinds[nodes], *(operands >> 1).T))
    nodes, operands = nodes[order], operands[order]
    is_carry = gates.kinds[nodes] == MAJORITY
    follows_sum = np.zeros(len(nodes), bool)
    follows_sum[1:] = ~is_carry[:-1] & (operands[1:] >> 1 == operands[:-1] >> 1).all(axis=1)
    odd = (operands & 1).any(axis=1)
    roles = np.where(follows_sum, np.where(odd, _ODD_BOTH, _BOTH), np.where(odd, _ODD_CARRY, _CARRY))
    operands = np.take_along_axis(operands, np.argsort(operands & 1, axis=1), axis=1) >> 1
    sums = np.where(follows_sum, np.roll(nodes, 1), nodes)
    rows = np.column_stack([levels[nodes], np.where(is_carry, roles, _SUM), operands, sums, nodes])
    rows = rows[~np.roll(follows_sum, -1)]
    return rows[np.lexsort((rows[:, 1], rows[:, 0]))]


class Engine:
    """Computes the `watched` literals from the `given` nodes. Any other source is 0."""

    def __init__(self, gates: Gates, given: Literals, watched: Literals) -> None:
        adders = _adders(gates, _levels(gates, watched))
        starts = np.flatnonzero(np.diff(adders[:, 0], prepend=0)).tolist()
        row_of = np.zeros(len(gates), np.intp)
        self._given = len(given)
        row_of[given >> 1] = 1 + np.arange(len(given))
        row_of[0], self._rows = 0, 1 + len(given)
        self._steps: list[tuple[NDArray[np.intp], int, list[int]]] = []
        for start, end in zip(starts, [*starts[1:], len(adders)], strict=False):
            for at in range(start, end, _ADDERS_AT_ONCE):
                group = adders[at : min(end, at + _ADDERS_AT_ONCE)]
                edges = np.searchsorted(group[:, 1], range(6)).tolist()
                sums, carries = group[edges[_ODD_BOTH] : edges[_CARRY], 5], group[group[:, 1] != _SUM, 6]
                self._steps.append((row_of[group[:, 2:5].T.ravel()], self._rows, edges))
                made = np.concatenate([sums, carries])
                row_of[made] = self._rows + np.arange(len(made))
                self._rows += len(made)
        self._watched = row_of[watched >> 1]
        self._inverted = (-(watched & 1)).astype(np.uint64)[:, None]
        self.words = int(np.clip(_CACHE_BYTES // (8 * self._rows), *_WORDS))
        """The width at which the engine is fastest."""
        self.cost = 4000 * len(self._steps) + 4 * self._rows
        """Roughly the nanoseconds of a run on one word."""
        self._values = np.zeros((0, 0), np.uint64)
        self._calls: list[tuple[Callable[..., Any], tuple[Any, ...]]] = []

    def _program(self) -> Iterator[tuple[Callable[..., Any], tuple[Any, ...]]]:
        """The carry is a ^ ((a ^ b) & (a ^ c)), or b ^ the same where c is inverted."""
        values, xor = self._values, np.bitwise_xor
        scratch = np.empty((4 * _ADDERS_AT_ONCE, values.shape[1]), np.uint64)
        for reads, row, edges in self._steps:
            count = edges[-1]
            a, b, c, differ = (scratch[at * count : (at + 1) * count] for at in range(4))
            yield values.take, (reads, 0, scratch[: 3 * count], "clip")
            yield xor, (a, b, differ)
            if size := edges[_CARRY] - edges[_ODD_BOTH]:
                run = slice(edges[_ODD_BOTH], edges[_CARRY])
                yield xor, (differ[run], c[run], values[row : row + size])
                row += size
            if edges[_SUM] or edges[_BOTH] < count:
                yield xor, (a, c, c)
                yield np.bitwise_and, (differ, c, c)
            for start, end, base in (0, edges[_SUM], b), (edges[_BOTH], count, a):
                if end > start:
                    yield xor, (base[start:end], c[start:end], values[row : row + end - start])
                    row += end - start

    def run(self, given: Packed) -> Packed:
        if given.shape[1] > self.words:
            starts = range(0, given.shape[1], self.words)
            return np.hstack([self.run(given[:, start : start + self.words]) for start in starts])
        words = given.shape[1]
        if not words <= self._values.shape[1] <= 4 * words:
            self._values = np.zeros((self._rows, words), np.uint64)
            self._calls = list(self._program())
        self._values[1 : 1 + self._given, :words] = given
        for function, arguments in self._calls:
            function(*arguments)
        return self._values[self._watched, :words] ^ self._inverted

    def run_rows(self, rows: Bits) -> Bits:
        """Like `run`, with a row per vector both in and out."""
        count, eighth = len(rows), -(-len(rows) // 512) * 64
        if count != 8 * eighth or not rows.flags.c_contiguous:
            rows = np.concatenate([rows, np.zeros((8 * eighth - count, rows.shape[1]), np.uint8)])
        # Any order of vectors will do, so each eighth of the rows goes into one bit of every byte by
        # shifts of whole words. What is left to transpose is an eighth of the size.
        parts = np.ascontiguousarray(rows).reshape(8, -1).view(np.uint64)
        merged = np.einsum("pw,p->w", parts, 1 << np.arange(8, dtype=np.uint64))
        given = np.ascontiguousarray(merged.view(np.uint8).reshape(eighth, -1).T).view(np.uint64)
        result = np.ascontiguousarray(self.run(given).view(np.uint8).T).reshape(1, -1).view(np.uint64)
        spread = result >> np.arange(8, dtype=np.uint64)[:, None] & np.uint64(0x0101010101010101)
        return spread.view(np.uint8).reshape(8 * eighth, -1)[:count]
