"""Rewrite sums that read the same inputs so that they share partial sums."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import numpy as np

from ..netlist import Literal
from .blocks import Block, Prices, find_blocks
from .compress import Compressor
from .goals import Goal
from .linear import Linear, digits

T = TypeVar("T")

# The search works on tiles, so that its time grows no faster than the number of weights.
_TILE_ROWS, _TILE_COLUMNS = 192, 1024
_PLACEHOLDERS = 1 << 60  # literals for the bits of shared sums that are not built yet


@dataclass(eq=False)
class Job:
    """A sum that is wanted as `width` bits, or else only against a `threshold`."""

    source: str
    form: Linear
    width: int = 0
    threshold: int = 0
    bits: tuple[Literal, ...] = ()


class Sharer:
    def __init__(self, compressor: Compressor, goal: Goal, effort: float) -> None:
        self.compressor, self.goal, self.effort = compressor, goal, effort
        self._next = _PLACEHOLDERS
        self._prices = cache(self._price_list)

    def share(self, jobs: list[Job]) -> None:
        """Build the shared sums, and give each job a form that reads their bits."""
        if len(jobs) < 2 and not any(len(digits(w)) > 1 for job in jobs for w in job.form.terms.values()):
            return
        bases = self._derive_from_base(jobs)
        first = self._share_blocks([*jobs, *bases], jobs, exclude=bases)
        inner: list[Job] = []
        later: list[Job] = []
        for _ in range(self.goal.rounds - 1):
            inner = self._share_blocks([*first, *inner], [], exclude=[]) + inner
            later += self._share_blocks(jobs, [], exclude=[])
        built: dict[Literal, Literal] = {}
        for job in [*inner, *first, *bases, *later, *jobs]:
            form = job.form
            job.form = form.rewritten(
                ((built.get(each, each), w) for each, w in form.terms.items()), form.constant
            )
            if job.bits:
                built.update(
                    zip(job.bits, self.compressor.word(job.source, job.form, job.width), strict=True)
                )

    def _shared_sum(self, terms: dict[Literal, int], users: list[tuple[Job, int]]) -> Job:
        """A new sum, of which each user takes a multiple in place of those terms."""
        lowest = Linear.of(terms.items()).lowest
        form = Linear.of(terms.items(), -lowest)
        width = form.highest.bit_length()
        bits = tuple(range(self._next, self._next + 2 * width, 2))
        self._next += 2 * width
        for job, times in users:
            own = job.form.terms
            for literal, weight in (*terms.items(), *((bit, -1 << power) for power, bit in enumerate(bits))):
                own[literal] = own.get(literal, 0) - times * weight
                if not own[literal]:
                    del own[literal]
            job.form = Linear(own, job.form.constant + times * lowest, job.form.lowest, job.form.highest)
        return Job(f"shared by {users[0][0].source}", form, width, bits=bits)

    def _derive_from_base(self, jobs: list[Job]) -> list[Job]:
        """Rows of odd weights differ from one base row by even ones, of which about half are 0."""
        bases = []
        for tile in _pieces(jobs, _TILE_ROWS):
            literals = _common_literals(tile)
            odd = np.array([[_sign_if_odd(job.form.terms.get(each, 0)) for each in literals] for job in tile])
            dense = (
                np.flatnonzero(abs(odd).sum(axis=1) > 0.85 * len(literals)) if literals else np.zeros(0, int)
            )
            if len(dense) < 4 or len(literals) < 16:
                continue
            rows, best = odd[dense], None
            for start in rows[:32]:
                base = start
                for _ in range(8):
                    signs = np.where(rows @ base < 0, -1, 1)
                    base = np.where(signs @ rows < 0, -1, 1)
                agreement = int(signs @ rows @ base)
                if best is None or agreement > best[0]:
                    best = agreement, signs, base
            assert best is not None
            users = [(tile[row], sign) for row, sign in zip(dense.tolist(), best[1].tolist(), strict=True)]
            bases.append(self._shared_sum(dict(zip(literals, best[2].tolist(), strict=True)), users))
        return bases

    def _share_blocks(self, jobs: list[Job], _: list[Job], exclude: list[Job]) -> list[Job]:
        """One search over the digits of the weights, with a row for each power of two in each sum."""
        hidden = {bit for job in exclude for bit in job.bits}
        planes: dict[tuple[Job, int], dict[Literal, int]] = {}
        for job in jobs:
            for literal, weight in job.form.terms.items():
                if literal not in hidden:
                    for power, sign in digits(weight):
                        planes.setdefault((job, power), {})[literal] = sign
        shared = []
        for rows in _pieces([key for key, plane in planes.items() if len(plane) >= 3], _TILE_ROWS):
            readers = Counter(literal for key in rows for literal in planes[key])
            for literals in _pieces(
                sorted(each for each, count in readers.items() if count > 1), _TILE_COLUMNS
            ):
                column_of = {literal: column for column, literal in enumerate(literals)}
                matrix = np.zeros((len(rows), len(literals)), np.int8)
                for row, key in enumerate(rows):
                    for literal in planes[key].keys() & column_of.keys():
                        matrix[row, column_of[literal]] = planes[key][literal]
                if len(literals) < 3:
                    continue
                steps = int(self.effort * np.count_nonzero(matrix))
                for block in find_blocks(matrix, self._prices(len(literals)), steps)[0]:
                    shared.append(self._from_block(block, rows, literals))
        return shared

    def _from_block(self, block: Block, rows: list[tuple[Job, int]], literals: list[Literal]) -> Job:
        terms = {
            literals[at]: sign
            for at, sign in zip(block.columns.tolist(), block.column_signs.tolist(), strict=True)
        }
        users = [
            (rows[at][0], sign << rows[at][1])
            for at, sign in zip(block.rows.tolist(), block.row_signs.tolist(), strict=True)
        ]
        return self._shared_sum(terms, users)

    def _count_area(self, inputs: int) -> float:
        return self.compressor.word_area((inputs,), 0, inputs.bit_length())

    def _price_list(self, columns: int) -> Prices:
        per_entry = self._count_area(63) / 57 * K[0]
        sizes = np.arange(columns + 1)
        widths = np.array([size.bit_length() for size in range(columns + 1)])
        build = np.array(
            [self._count_area(size) if size < 32 else per_entry * (size - 3) for size in range(columns + 1)]
        )
        build = build / per_entry * K[3]
        build[sizes < 3] = 1000
        use = 1 + K[1] + (widths - 2) * K[2]
        return Prices(*((np.rint(each * 64) / 64).astype(np.float32) for each in (build, use)))


K = [0.9, 0.9, 0.8, 1.0]


def _pieces(items: list[T], most: int) -> Iterator[list[T]]:
    count = -(-len(items) // most)
    for index in range(count):
        yield items[index * len(items) // count : (index + 1) * len(items) // count]


def _common_literals(jobs: list[Job]) -> list[Literal]:
    """The inputs to which most of the sums give an odd weight."""
    readers = Counter(literal for job in jobs for literal, weight in job.form.terms.items() if weight & 1)
    return sorted(literal for literal, count in readers.items() if count > 0.75 * len(jobs))


def _sign_if_odd(weight: int) -> int:
    return (weight & 1) * (1 if weight > 0 else -1)
