"""Arrays of inputs and outputs: a row per tick, and a column per bit of a bus or per number."""

from collections.abc import Mapping
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from ..circuit import Shape
from ..diagnostics import InputError, counted
from ..trace import Bits, Trace, to_bits

_CACHED_VALUES = 1 << 15


def as_rows(shapes: Mapping[str, Shape], given: ArrayLike) -> np.ndarray:
    columns = sum(shape.count for shape in shapes.values())
    try:
        array = np.asarray(given)
    except ValueError:
        raise InputError("the rows of inputs differ in length") from None
    array = array[:, None] if array.ndim == 1 and columns == 1 else array
    if array.ndim != 2 or array.shape[1] != columns:
        wanted = f"a row per tick and {counted(columns, 'column')}, for {', '.join(list(shapes)[:10])}"
        raise InputError(f"the inputs need {wanted}; these have the shape {array.shape}")
    if array.dtype.kind not in "biuf":
        for value in array.flat:
            if not isinstance(value, Real | np.bool_):
                raise InputError(f"the inputs must be numbers, and {value!r} is not one")
    return array


def _ones(rows: np.ndarray) -> Bits | None:
    """None unless each value is 0 or 1. A piece at a time, so that the second look finds it in the cache."""
    ones, zeros, step = np.empty(rows.shape, bool), 0, max(1, _CACHED_VALUES // max(1, rows.shape[1]))
    for start in range(0, len(rows), step):
        np.equal(rows[start : start + step], 1, out=ones[start : start + step])
        zeros += int(np.count_nonzero(rows[start : start + step] == 0))
    return ones.view(np.uint8) if zeros + np.count_nonzero(ones) == rows.size else None


def bits_of(shapes: Mapping[str, Shape], rows: np.ndarray, first_row: int, only_bits: bool) -> Bits:
    """Raises `InputError` for a value that its port cannot hold."""
    if only_bits and rows.dtype != object:
        if rows.dtype.itemsize == 1:
            bits = rows.view(np.uint8)
            if bits.max(initial=0) <= 1:
                return bits
        elif (ones := _ones(rows)) is not None:
            return ones
    pieces, column = [np.zeros((len(rows), 0), np.uint8)], 0
    for name, shape in shapes.items():
        values, column = rows[:, column : column + shape.count], column + shape.count
        values = values.astype(object) if shape.bits > 52 else values
        with np.errstate(invalid="ignore"):
            fits = (values >= shape.lowest) & (values <= shape.highest) & (values % 1 == 0)
        if not fits.all():
            row, item = np.argwhere(~fits)[0]
            place = f"{name}[{item}]" if shape.count > 1 else name
            raise InputError(
                f"{place!r} is {values[row, item]} in row {first_row + row}, and must be {shape.span}"
            )
        whole = np.frompyfunc(int, 1, 1)(values) if shape.bits > 52 else values.astype(np.int64)
        pieces.append(to_bits(whole, shape.bits).reshape(len(rows), shape.width))
    return np.hstack(pieces)


def values_of(shapes: Mapping[str, Shape], bits: Bits) -> np.ndarray:
    if not any(shape.is_number for shape in shapes.values()):
        return bits
    trace = Trace.from_matrix(shapes, bits)
    return np.hstack([trace.items(name) for name in shapes])
