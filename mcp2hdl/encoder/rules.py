"""The ways in which columns of raw values become the items of one input port."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..circuit import Shape
from ..diagnostics import counted, log
from .columns import Column, ColumnKey, Floats, Label

ALL = "all"
TESTS = {"above": np.greater, "at_least": np.greater_equal, "below": np.less, "at_most": np.less_equal}
_SIGNS = {"above": ">", "at_least": ">=", "below": "<", "at_most": "<="}
ROUNDINGS: dict[str, Callable[[Floats], Floats]] = {
    "nearest": np.rint,
    "down": np.floor,
    "up": np.ceil,
    "toward-zero": np.trunc,
    "half-up": lambda values: np.floor(values) + (values - np.floor(values) >= 0.5),
}
MAX_BITS = 53
Items = NDArray[Any]


@dataclass(frozen=True)
class Rule:
    """`columns` is None for every column of the table but the label, in order."""

    columns: tuple[ColumnKey, ...] | None

    def items_per_column(self, shape: Shape) -> int:
        return 1

    def apply(self, columns: Sequence[Column], shape: Shape) -> Items:
        """A row of the port's items for each row of data."""
        raise NotImplementedError

    def describe(self, name: str, place: int, shape: Shape) -> list[str]:
        """Words for the items that one column gives. `place` is its index among the rule's columns."""
        raise NotImplementedError


@dataclass(frozen=True)
class IsMissing(Rule):
    """A bit that is 1 where the cell is missing."""

    def apply(self, columns: Sequence[Column], shape: Shape) -> Items:
        return np.column_stack([column.missing for column in columns])

    def describe(self, name: str, place: int, shape: Shape) -> list[str]:
        return [f"{name} is missing"]


@dataclass(frozen=True)
class Categories(Rule):
    """A bit per category. Any other value, and a missing one, sets none of them."""

    categories: tuple[Label, ...]

    def items_per_column(self, shape: Shape) -> int:
        return len(self.categories)

    def apply(self, columns: Sequence[Column], shape: Shape) -> Items:
        places = np.arange(len(self.categories))
        return np.hstack([column.indices_in(self.categories)[:, None] == places for column in columns])

    def describe(self, name: str, place: int, shape: Shape) -> list[str]:
        return [f"{name} is {category}" for category in self.categories]


@dataclass(frozen=True)
class Numeric(Rule):
    """`missing` stands in for a missing value; without it, one is an error.

    With `float32`, values and constants are rounded to single precision, and so is each operation.
    """

    _: KW_ONLY
    missing: float | None = None
    float32: bool = False

    @property
    def precision(self) -> type[np.floating[Any]]:
        return np.float32 if self.float32 else np.float64

    def numbers(self, column: Column, words_are_gaps: bool = False) -> Floats:
        numbers = column.numbers
        if (gaps := np.isnan(numbers)).any():
            if (words := np.flatnonzero(column.words)).size:
                found = f"{column} holds {column.text(words[0])!r}"
                if self.missing is None or not words_are_gaps:
                    column.fail(words[0], f"{found}, which is not a number")
                log.warning(f"{found}; such values count as missing ({counted(len(words), 'row')})")
            if self.missing is None:
                column.fail(int(gaps.argmax()), f"{column} has no value, and its rule has no `missing`")
            numbers = np.where(gaps, self.missing, numbers)
        with np.errstate(over="ignore"):
            return numbers.astype(self.precision, copy=False)


@dataclass(frozen=True)
class Cuts(Numeric):
    """A bit per cut, 1 where the value passes `test`. `cuts` has one row for all columns, or a row for each.

    A port of numbers, or any port with `values`, gets one item per column: how many cuts were passed, or
    the entry of `values` at that index.
    """

    test: str
    cuts: tuple[tuple[float, ...], ...]
    values: tuple[int, ...] | None = None

    def counts(self, shape: Shape) -> bool:
        return shape.is_number or self.values is not None

    def items_per_column(self, shape: Shape) -> int:
        return 1 if self.counts(shape) else len(self.cuts[0])

    def apply(self, columns: Sequence[Column], shape: Shape) -> Items:
        with np.errstate(over="ignore"):
            rows = np.broadcast_to(np.array(self.cuts, self.precision), (len(columns), len(self.cuts[0])))
        pairs = [(self.numbers(column), cuts) for column, cuts in zip(columns, rows, strict=True)]
        if not self.counts(shape):
            return np.hstack([TESTS[self.test](numbers[:, None], cuts) for numbers, cuts in pairs])
        side: Any = "left" if self.test in ("above", "at_most") else "right"
        passed = np.column_stack([np.sort(cuts).searchsorted(numbers, side) for numbers, cuts in pairs])
        if self.test in ("below", "at_most"):
            passed = rows.shape[1] - passed
        return passed if self.values is None else np.array(self.values)[passed]

    def describe(self, name: str, place: int, shape: Shape) -> list[str]:
        cuts = self.cuts[place % len(self.cuts)]
        if self.counts(shape):
            return [f"{name}, by {counted(len(cuts), 'cut')}"]
        return [f"{name} {_SIGNS[self.test]} {cut}" for cut in cuts]


@dataclass(frozen=True)
class FixedPoint(Numeric):
    """The number `rounding((value - offset) / step)`, held within `limits` or else the port's range."""

    step: float = 1
    offset: float = 0
    rounding: str = "nearest"
    limits: tuple[int, int] | None = None

    def apply(self, columns: Sequence[Column], shape: Shape) -> Items:
        yes_or_no = not shape.is_number and (self.step, self.offset) == (1, 0)
        numbers = np.column_stack([self.numbers(column, yes_or_no) for column in columns])
        lowest, highest = self.limits or (shape.lowest, shape.highest)
        with np.errstate(over="ignore"):
            steps = (numbers - self.precision(self.offset)) / self.precision(self.step)
        steps = steps.astype(np.float64).clip(lowest, highest)
        if not self.float32:
            # Decimal steps are not exact in binary, and 0.3 / 0.1 must not round down to 2.
            whole = np.floor(steps)
            steps = whole + (steps - whole).round(9)
        return ROUNDINGS[self.rounding](steps).astype(np.int64)

    def describe(self, name: str, place: int, shape: Shape) -> list[str]:
        as_it_is = (self.step, self.offset) == (1, 0)
        return [name if as_it_is else f"{name}, in steps of {self.step} from {self.offset}"]
