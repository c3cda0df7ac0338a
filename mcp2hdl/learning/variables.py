"""Columns as whole numbers: a fixed-point code for a measurement, and a bit for anything else."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..circuit import BIT, Shape
from ..diagnostics import log
from ..encoder import Categories, Column, ColumnKey, DataTable, FixedPoint, IsMissing, Rule
from ..encoder.columns import Floats, Indices
from .dataset import Dataset
from .screening import is_bit, is_numeric

Codes = NDArray[np.int32]
"""A row per example and a column per variable."""

DEFAULT_BITS = 8
MAX_CATEGORIES = 200
_WIDEST = 24
_TAIL = 0.02


@dataclass(frozen=True)
class Variable:
    column: ColumnKey
    rule: Rule
    shape: Shape = BIT

    @property
    def grid(self) -> FixedPoint:
        assert isinstance(self.rule, FixedPoint)
        return self.rule

    def value_at(self, code: int) -> float:
        """The least raw value that has this code."""
        value = self.grid.offset + code * self.grid.step
        return _tidy(round(value, 6 - math.floor(math.log10(self.grid.step))))


def codes_of(variables: Sequence[Variable], table: DataTable) -> Codes:
    codes = np.empty((len(variables), len(table)), np.int32)
    for row, variable in zip(codes, variables, strict=True):
        row[:] = variable.rule.apply([table[variable.column]], variable.shape)[:, 0]
    return codes.T


def variables_of(data: Dataset, keys: Sequence[ColumnKey], bits: int | None) -> list[Variable]:
    variables = []
    for key in keys:
        column = data.table[key]
        if not is_numeric(column):
            variables += category_bits(column)
        elif is_bit(column):
            variables.append(plain_bit(column))
        elif finite(column).size:
            variables.append(fixed_point(column, _usual_range(column, data.targets), bits))
        if column.missing.any():
            variables.append(Variable(key, IsMissing((key,))))
    return variables


def finite(column: Column) -> Floats:
    return column.numbers[np.isfinite(column.numbers)]


def middle(column: Column) -> float:
    """The median, which stands in for a missing value."""
    return _tidy(float(np.quantile(finite(column), 0.5, method="lower"))) if finite(column).size else 0


def plain_bit(column: Column) -> Variable:
    return Variable(column.key, FixedPoint((column.key,), missing=middle(column)))


def category_bits(column: Column) -> list[Variable]:
    names, indices = column.categories
    commonest = np.argsort(-np.bincount(indices[indices >= 0], minlength=1), kind="stable")[: len(names)]
    if len(names) > MAX_CATEGORIES:
        log.warning(f"{column} has {len(names):,} categories; the {MAX_CATEGORIES} commonest are used")
    used = [1] if len(names) == 2 and indices.min() >= 0 else sorted(commonest[:MAX_CATEGORIES])
    return [Variable(column.key, Categories((column.key,), (names[index],))) for index in used]


def _usual_range(column: Column, targets: Indices) -> tuple[float, float]:
    """Leaves out the far tails, which would waste the top bits, but never the bulk of any class."""
    present = np.isfinite(column.numbers)
    numbers, classes = column.numbers[present], targets[present]
    groups = [numbers[classes == each] for each in np.unique(classes)]
    lowest = min(np.quantile(group, _TAIL, method="lower") for group in groups)
    highest = max(np.quantile(group, 1 - _TAIL, method="higher") for group in groups)
    whole = float(numbers.min()), float(numbers.max())
    return (
        whole
        if whole[1] / 1.25 - whole[0] / 1.25 <= highest - lowest or lowest == highest
        else (lowest, highest)
    )


def fixed_point(column: Column, span: tuple[float, float], bits: int | None) -> Variable:
    """An unsigned number that covers the span. Whole numbers that fit keep a step of 1."""
    numbers, (lowest, highest) = finite(column), map(float, span)
    length = highest - lowest or 1.0
    if not 1e-290 < length < 1e290:
        column.fail(int(np.nanargmax(abs(column.numbers))), f"{column} spans a range too extreme to scale")
    if bits is None:
        # Values that crowd into a corner of their range need more bits to stay apart.
        quantiles = np.unique(np.quantile(numbers, np.linspace(0.1, 0.9, 9), method="lower"))
        gap = np.quantile(np.diff(quantiles), 0.25) if len(quantiles) > 1 else length
        bits = min(max(DEFAULT_BITS, math.ceil(math.log2(length) - math.log2(gap))), _WIDEST)
    step: float
    if (numbers == np.floor(numbers)).all() and length < 2**bits:
        lowest = math.ceil(lowest)
        if (whole := np.ptp(numbers)) < 2 ** int(length).bit_length():
            lowest, length = numbers.min(), whole
        # A count such as 0 to 16 saturates at 15 rather than take a bit for one value.
        bits = max(2, int(length - (length >= 16)).bit_length())
        step, offset = 1, 0 if 0 <= lowest < 2**bits - length else lowest
    else:
        digit = 10.0 ** (math.floor(math.log10(length / (2**bits - 1))) - 1)
        step = float(f"{math.ceil(length / (2**bits - 1) / digit) * digit:.3g}")
        offset = float(f"{math.floor(lowest / digit / 10) * digit * 10:.15g}")
    rule = FixedPoint((column.key,), _tidy(step), _tidy(offset), "down", missing=middle(column))
    return Variable(column.key, rule, Shape(bits=bits))


def _tidy(value: float) -> float:
    return int(value) if float(value).is_integer() and abs(value) < 1e15 else float(value)
