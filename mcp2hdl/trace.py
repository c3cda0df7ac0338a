"""Values over time: one type for stimulus, results and counterexamples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .circuit import Shape, Slice, integer_array
from .circuit.shapes import Integers
from .diagnostics import InputError, suggestion

Bits = NDArray[np.uint8]
"""Zeros and ones, a row per tick and a column per bit, least significant first."""


def to_bits(values: Integers, bits: int) -> Bits:
    """Two's complement along a new last axis."""
    if bits == 1:
        return (values[..., None] & 1).astype(np.uint8)
    if bits > 62 or values.dtype == object:
        size, mask = -(-bits // 8), (1 << bits) - 1
        packed = b"".join((int(value) & mask).to_bytes(size, "little") for value in values.flat)
    else:
        size, packed = 8, values.astype("<i8").tobytes()
    as_bytes = np.frombuffer(packed, np.uint8).reshape(*values.shape, size)
    return np.unpackbits(as_bytes, axis=-1, count=bits, bitorder="little")


def from_bits(bits: Bits, signed: bool = False) -> Integers:
    """The numbers that the last axis spells."""
    width = bits.shape[-1]
    if width == 1 and not signed:
        return bits[..., 0].astype(np.int64)
    if width <= 62:
        return bits.astype(np.int64) @ np.array(Shape(bits=width, signed=signed).place_values, np.int64)
    packed = np.packbits(bits.reshape(-1, width), axis=1, bitorder="little")
    values = np.array([int.from_bytes(row.tobytes(), "little") for row in packed], object)
    if signed:
        values -= values >> width - 1 << width
    return values.reshape(bits.shape[:-1])


def in_decimal(value: object) -> str:
    """Python refuses to print an integer of over 4,300 digits, which a wide bus can be."""
    return str(Decimal(value) if isinstance(value, int) else value)


@dataclass(frozen=True, eq=False)
class Trace:
    """A row per tick of some named signals. `reset`, where given, is the `rst` port."""

    shapes: Mapping[str, Shape]
    bits: Mapping[str, Bits]
    rows: int
    reset: NDArray[np.bool_] | None = None

    @classmethod
    def from_matrix(
        cls, shapes: Mapping[str, Shape], matrix: Bits, reset: ArrayLike | None = None
    ) -> "Trace":
        """From the bits of all signals side by side, in the order of `shapes`."""
        ends = np.cumsum([shape.width for shape in shapes.values()], dtype=int)
        bits = dict(zip(shapes, np.split(matrix, ends, axis=1), strict=False))
        return cls(shapes, bits, len(matrix), None if reset is None else np.asarray(reset, bool))

    @classmethod
    def from_values(
        cls, shapes: Mapping[str, Shape], values: Mapping[str, ArrayLike], reset: ArrayLike | None = None
    ) -> "Trace":
        """From a number per row for each signal, or a row of its items. A value out of range is an error."""
        problems = [
            f"there is no signal {name!r}{suggestion(name, shapes)}" for name in values if name not in shapes
        ]
        problems += [f"there are no values for {name!r}" for name in shapes if name not in values]
        if problems:
            raise InputError(*problems)
        bits = {name: _signal_bits(name, shape, values[name]) for name, shape in shapes.items()}
        resets = None if reset is None else _signal_bits("rst", Shape(), reset)[:, 0].astype(bool)
        lengths = {len(each) for each in bits.values()} | (set() if resets is None else {len(resets)})
        if len(lengths) > 1:
            raise InputError(f"the signals differ in their number of rows: {sorted(lengths)}")
        return cls(shapes, bits, max(lengths, default=0), resets)

    @classmethod
    def joined(cls, chunks: Sequence["Trace"]) -> "Trace":
        """The rows of several traces of the same signals, one after another."""
        bits = {name: np.concatenate([chunk.bits[name] for chunk in chunks]) for name in chunks[0].shapes}
        resets = [chunk.reset for chunk in chunks if chunk.reset is not None]
        return cls(chunks[0].shapes, bits, sum(map(len, chunks)), np.concatenate(resets) if resets else None)

    def beside(self, other: "Trace") -> "Trace":
        """The signals of both. One of `other` whose name is taken gets "_out" after it, as its port does."""
        shapes, bits = dict(self.shapes), dict(self.bits)
        for name, shape in other.shapes.items():
            free = name
            while free in shapes or (free != name and free in other.shapes):
                free += "_out"
            shapes[free], bits[free] = shape, other.bits[name]
        return Trace(shapes, bits, self.rows, self.reset)

    def __len__(self) -> int:
        return self.rows

    def __getitem__(self, name: str) -> Integers:
        """A number per row: a bus as one number. Several numbers side by side give a row of them."""
        shape = self.shapes[name]
        if shape.is_number and shape.count > 1:
            return self.items(name)
        return from_bits(self.bits[name], shape.signed)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Trace):
            return NotImplemented
        return dict(self.shapes) == dict(other.shapes) and all(
            np.array_equal(bits, other.bits[name]) for name, bits in self.bits.items()
        )

    def items(self, name: str) -> Integers:
        """A column for each bit of a bus, or for each of several numbers."""
        shape = self.shapes[name]
        return from_bits(self.bits[name].reshape(self.rows, shape.count, shape.bits), shape.signed)

    def numbers(self, piece: Slice) -> Integers:
        """Some bits of a signal as one number per row."""
        return from_bits(self.bits[str(piece.signal)][:, piece.bits], piece.shape.as_one_number.signed)

    def matrix(self) -> Bits:
        columns = [self.bits[name] for name in self.shapes]
        return columns[0] if len(columns) == 1 else np.hstack([np.zeros((self.rows, 0), np.uint8), *columns])

    def select(self, rows: slice | NDArray[np.intp]) -> "Trace":
        bits = {name: each[rows] for name, each in self.bits.items()}
        count = len(range(self.rows)[rows]) if isinstance(rows, slice) else len(rows)
        return Trace(self.shapes, bits, count, None if self.reset is None else self.reset[rows])


def _signal_bits(name: str, shape: Shape, given: ArrayLike) -> Bits:
    try:
        values = integer_array(given)
    except InputError as error:
        raise InputError(f"{name!r}: {error}") from None
    if values.ndim == 1:
        shape = shape.as_one_number
    elif values.ndim != 2 or values.shape[1] != shape.count:
        raise InputError(
            f"{name!r} takes a number or {shape.count} items in each row, not {values.shape[1:]}"
        )
    if values.size and not shape.lowest <= int(values.min()) <= int(values.max()) <= shape.highest:
        place = tuple(np.argwhere((values < shape.lowest) | (values > shape.highest))[0])
        raise InputError(
            f"{name!r} is {in_decimal(values[place]):.40} in row {place[0]}, and must be {shape.span}"
        )
    return to_bits(values, shape.bits).reshape(len(values), shape.width)
