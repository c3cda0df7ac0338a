"""Search a matrix of small weights for blocks: sets of columns that several rows add alike.

A block is counted once, and each row that uses it adds the count's few bits in place of the block's
many. A row may use a block with its sign turned, and may differ from it in places, which it then
corrects. All arithmetic is exact in float32, so the search goes the same way on every machine.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .linear import digits

Floats = NDArray[np.float32]
Signs = NDArray[np.int8]

_THRIFTS = 0.5, 0.375, 0.3125, 0.25, 0.1875, 0.125, 0.0625, 0
_SEED_ROWS = 64
_REACH = 64  # of the entries, which corrections keep far smaller
_DIGITS = np.array([len(digits(value)) for value in range(-_REACH - 1, _REACH + 2)], np.float32)
_IF_ADDED, _IF_SUBTRACTED = _DIGITS[1:-1] - _DIGITS[:-2], _DIGITS[1:-1] - _DIGITS[2:]
# The digits saved at an entry by a block that adds s there are _EVEN + s * _ODD.
_EVEN = np.roll((_IF_ADDED + _IF_SUBTRACTED) / 2, -_REACH)
_ODD = np.roll((_IF_ADDED - _IF_SUBTRACTED) / 2, -_REACH)


@dataclass(frozen=True)
class Prices:
    """By a block's number of columns, in units of one entry: to build it, and for a row to use it."""

    build: Floats
    use: Floats


@dataclass(frozen=True, eq=False)
class Block:
    rows: NDArray[np.intp]
    row_signs: Signs
    columns: NDArray[np.intp]
    column_signs: Signs


class Search:
    def __init__(self, matrix: Signs, prices: Prices, seed: int) -> None:
        self.rest, self.prices = matrix.copy(), prices
        self.even, self.odd = _EVEN[matrix], _ODD[matrix]
        self.blocks: list[Block] = []
        self.rng = np.random.RandomState(seed)  # its stream is frozen across NumPy's versions

    def gain(self, block: Block) -> float:
        place, size = (block.rows[:, None], block.columns), len(block.columns)
        saved = self.even[place].sum() + block.row_signs @ self.odd[place] @ block.column_signs
        return float(saved) - float(self.prices.build[size]) - len(block.rows) * float(self.prices.use[size])

    def apply(self, block: Block) -> None:
        place = block.rows[:, None], block.columns
        rest = self.rest[place] - block.row_signs[:, None] * block.column_signs
        self.rest[place], self.even[place], self.odd[place] = rest, _EVEN[rest], _ODD[rest]

    def add_best(self, seeds: NDArray[np.intp], thrift: float) -> bool:
        users, members, scores = self.candidates(seeds, thrift)
        added = False
        for index in np.argsort(-scores, kind="stable")[:4]:
            if scores[index] <= 0:
                break
            rows, columns = np.flatnonzero(users[index]), np.flatnonzero(members[index])
            block = Block(
                rows, users[index, rows].astype(np.int8), columns, members[index, columns].astype(np.int8)
            )
            if self.gain(block) - thrift * len(rows) * len(columns) >= max(0.01, 0.85 * scores[index]):
                self.apply(block)
                self.blocks.append(block)
                added = True
        return added

    def candidates(self, seeds: NDArray[np.intp], thrift: float) -> tuple[Floats, Floats, Floats]:
        """Grow a block from each seed row, a row at a time, and keep each one's best stage."""
        even, odd, prices, rng = self.even, self.odd, self.prices, self.rng
        count, (height, width) = len(seeds), self.rest.shape
        each = np.arange(count)
        users = np.zeros((count, height), np.float32)
        users[each, seeds] = 1
        plain, signed = even[seeds], odd[seeds]
        best, best_users = np.zeros(count, np.float32), users.copy()
        sizes = np.arange(1, width + 1, dtype=np.float32)
        for size in range(2, min(height, 7) + 1):
            gains = plain + abs(signed)
            wanted = np.sign(signed) * np.maximum(0, gains - np.float32(size - 2 - (size > 3) * 0.5))
            overlap = wanted @ odd.T
            merit = (abs(overlap) + abs(wanted) @ np.maximum(even, 0).T) * (users == 0)
            merit *= 1 + rng.randint(0, 64, merit.shape).astype(np.float32) / (64 if size == 2 else 256)
            row = (merit - (users != 0)).argmax(axis=1)
            sign = np.where(overlap[each, row] < 0, np.float32(-1), np.float32(1))
            users[each, row] = sign
            plain, signed = plain + even[row], signed + sign[:, None] * odd[row]
            totals = np.cumsum(-np.sort(-plain - abs(signed), axis=1), axis=1)
            score = (totals - (prices.build[1:] + size * (prices.use[1:] + np.float32(thrift) * sizes))).max(
                axis=1
            )
            better = score > best
            best[better], best_users[better] = score[better], users[better]
        users = best_users[best > 0]
        for last in False, True:
            using = abs(users).sum(axis=1, keepdims=True)
            signed = users @ odd
            gains = abs(users) @ even + abs(signed) + rng.permutation(width).astype(np.float32) / 65536
            ranked = -np.sort(-gains, axis=1)
            scores = (
                np.cumsum(np.floor(ranked), axis=1)
                - prices.build[1:]
                - using * (prices.use[1:] + np.float32(thrift) * sizes)
            )
            size = scores.argmax(axis=1)
            members = np.where(signed < 0, np.float32(-1), np.float32(1)) * (
                gains >= ranked[each[: len(size)], size, None]
            )
            if not last:
                signed = members @ odd.T
                gains = abs(members) @ even.T + abs(signed)
                users = np.sign(signed) * (
                    gains > (prices.use[size + 1] + np.float32(thrift) * (size + 1))[:, None]
                )
                users = users.astype(np.float32)
        return users, members, scores.max(axis=1, initial=0)


def find_blocks(matrix: Signs, prices: Prices, seed: int) -> list[Block]:
    """Dense blocks first, by a falling charge on each entry that a block uses up."""
    search = Search(matrix, prices, seed)
    for thrift in _THRIFTS:
        while search.add_best(search.rng.randint(len(matrix), size=_SEED_ROWS), thrift):
            pass
    return search.blocks
