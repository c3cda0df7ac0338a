"""What a signal holds, and how a reference such as "x[3]" picks from one."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..diagnostics import InputError, counted, suggestion

Integers = NDArray[Any]
"""int64 where no sum of the values can overflow it, else Python's own integers."""

MAX_INDICES = 3
_SAFE_IN_INT64 = 2**40
_INDEXED = re.compile(r"(.+)\[\s*(-?\d{1,9})\s*(?:(\.\.|:)\s*(-?\d{1,9})\s*)?\]", re.DOTALL)


def integer_array(values: ArrayLike) -> Integers:
    """Return a read-only copy of whole numbers. Nothing is rounded: a fraction is an error."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError("the rows differ in length") from None
    if array.dtype.kind == "f" and not (is_whole := array == np.rint(array)).all():
        place = [int(index) for index in np.unravel_index(is_whole.argmin(), array.shape)]
        raise InputError(f"{array[*place]} is not a whole number" + f" (at {place})" * bool(place))
    is_small_float = array.dtype.kind == "f" and (abs(array) < np.float64(_SAFE_IN_INT64)).all()
    if array.dtype.kind not in "biu" and not is_small_float:
        given = np.array(values, dtype=object)  # NumPy turns a mix of large integers into floats
        array = np.array([_whole(value) for value in given.flat], dtype=object).reshape(array.shape)
    small = array.size == 0 or max(int(array.max()), -int(array.min())) < _SAFE_IN_INT64
    array = array.astype(np.int64 if small else object, order="C")
    array.flags.writeable = False
    return array


def _whole(value: object) -> int:
    if isinstance(value, list | tuple | np.ndarray):
        raise InputError("the rows differ in length")
    if isinstance(value, int | np.integer | np.bool_):
        return int(value)
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return int(value)
    raise InputError(f"{value!s:.40} is not a whole number")


@dataclass(frozen=True)
class Shape:
    """`count` items side by side, item 0 in the lowest bits. Each is a number of `bits` bits.

    Shape(8) is a bus, whose bits take a weight each. Shape(bits=8) is a number, which takes one
    weight and counts by its value. Shape(16, bits=8, signed=True) is sixteen such numbers.
    """

    count: int = 1
    bits: int = 1
    signed: bool = False

    @property
    def width(self) -> int:
        return self.count * self.bits

    @property
    def is_number(self) -> bool:
        return self.bits > 1 or self.signed

    @property
    def lowest(self) -> int:
        return -(1 << self.bits - 1) if self.signed else 0

    @property
    def highest(self) -> int:
        return self.lowest + (1 << self.bits) - 1

    @property
    def span(self) -> str:
        """The values of one item, in words."""
        if self.bits > 64:
            return f"a{' signed' if self.signed else 'n unsigned'} number of {self.bits:,} bits"
        return (
            f"from {self.lowest} to {self.highest}" if self.bits > 1 else f"{self.lowest} or {self.highest}"
        )

    @property
    def as_one_number(self) -> "Shape":
        """How a table shows the whole signal: several items make one number without a sign."""
        return self if self.count == 1 else Shape(bits=self.width)

    @property
    def place_values(self) -> list[int]:
        """What each bit of one item is worth."""
        values = [1 << bit for bit in range(self.bits)]
        return [*values[:-1], -values[-1]] if self.signed else values

    @classmethod
    def holding(cls, lowest: int, highest: int, count: int = 1) -> "Shape":
        """The narrowest numbers that hold this range."""
        if lowest >= 0:
            return cls(count, max(1, highest.bit_length()))
        return cls(count, max(~lowest, highest).bit_length() + 1, signed=True)


BIT = Shape()


@dataclass(frozen=True)
class Slice:
    """Neighbouring bits of one signal. With no signal, it is the constant bit `start`."""

    signal: str | None
    start: int
    shape: Shape

    @property
    def bits(self) -> slice:
        return slice(self.start, self.start + self.shape.width)


def split_index(reference: str) -> tuple[str, int, int, str | None] | None:
    """Split "x[1..3]" into the base, the first and last index, and the separator."""
    match = _INDEXED.fullmatch(reference)
    return (match[1], int(match[2]), int(match[4] or match[2]), match[3]) if match else None


class Unnamed(InputError):
    """No signal has this name. A suggestion is slow among many signals, so it is left to `explained`."""

    def __init__(self, name: str) -> None:
        super().__init__(f"nothing is named {name!r}")
        self.name = name

    def explained(self, names: Iterable[str]) -> str:
        return f"{self}{suggestion(self.name, names)}"


def resolve(reference: str, shapes: Mapping[str, Shape], depth: int = 0) -> Slice:
    """Find what a reference names. A signal's own name wins, so "a[0]" or "1" may be one."""
    if reference in shapes:
        return Slice(reference, 0, shapes[reference])
    if reference in ("0", "1") and not depth:
        return Slice(None, int(reference), BIT)
    indexed = split_index(reference)
    if indexed is None or depth >= MAX_INDICES:
        raise Unnamed(reference)
    name, first, last, separator = indexed
    whole = resolve(name, shapes, depth + 1)
    if separator == ":":
        raise InputError(f"write a range with both of its ends, lowest first: '{name}[0..3]' is four bits")
    shape = whole.shape if whole.shape.count > 1 else Shape(whole.shape.bits)
    if not all(-shape.count <= index < shape.count for index in (first, last)):
        size = counted(shape.count, "number" if shape.is_number else "bit")
        raise InputError(f"{reference!r} is out of range: {name!r} has {size}, counted from 0")
    first, last = first % shape.count, last % shape.count
    if last < first:
        raise InputError(f"a range starts at its lower end: write '{name}[{last}..{first}]'")
    picked = Shape(last - first + 1, shape.bits, shape.signed)
    return Slice(whole.signal, whole.start + first * shape.bits, picked)
