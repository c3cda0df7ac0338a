"""A table of data in memory, whose columns read as numbers or as categories."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from ..diagnostics import InputError, Problem, counted, log, suggestion
from . import cells

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
ColumnKey = str | int
"""A column's name, or its position from 1."""
Label = str | int | float | bool


def column_name(key: ColumnKey) -> str:
    return key if isinstance(key, str) else f"column {key}"


@dataclass(frozen=True, eq=False)
class Column:
    """`values` are numbers, or else indices into `texts`. `lines` place each row in the file."""

    key: ColumnKey
    values: NDArray[Any]
    texts: Sequence[str] | None
    lines: Indices
    file: Path | None = None
    decimal: str = "."

    def __str__(self) -> str:
        return f"column {self.key!r}"

    def fail(self, row: int, message: str) -> NoReturn:
        if self.file is None:
            raise InputError(f"row {self.lines[row]}: {message}")
        raise InputError(Problem(message, self.file, int(self.lines[row])))

    def text(self, row: int) -> str:
        value = self.values[row]
        return cells.spelled(value.item()) if self.texts is None else self.texts[value]

    def select(self, rows: Indices) -> "Column":
        return replace(self, values=self.values[rows], lines=self.lines[rows])

    @cached_property
    def missing(self) -> NDArray[np.bool_]:
        if self.texts is None:
            return np.isnan(self.values)
        return np.array([cells.is_missing(text) for text in self.texts], bool)[self.values]

    @cached_property
    def numbers(self) -> Floats:
        """Yes is 1 and no is 0. NaN stands for a missing value and for any other text."""
        if self.texts is None:
            return self.values.astype(np.float64, copy=False)
        spelt = [cells.number(text, self.decimal) for text in self.texts]
        known = [cells.truth(t) if n is None else n for t, n in zip(self.texts, spelt, strict=True)]
        return np.array(known, np.float64)[self.values]

    @property
    def words(self) -> NDArray[np.bool_]:
        """The rows that hold something other than a number."""
        return np.isnan(self.numbers) & ~self.missing

    @cached_property
    def categories(self) -> tuple[list[str], Indices]:
        """The distinct values in sorted order, numbers first, and each row's index; -1 where missing."""
        present = ~self.missing
        used, inverse, counts = np.unique(self.values[present], return_inverse=True, return_counts=True)
        texts = [cells.spelled(each) if self.texts is None else self.texts[each] for each in used.tolist()]
        keys = [cells.category_key(text, self.decimal) for text in texts]
        commonest = {keys[index]: texts[index] for index in np.argsort(counts, kind="stable")}
        ranks = {key: rank for rank, key in enumerate(sorted(commonest, key=lambda k: (type(k) is str, k)))}
        indices = np.full(len(present), -1, np.intp)
        indices[present] = np.array([ranks[key] for key in keys], np.intp)[inverse]
        return [self._with_a_point(commonest[key]) for key in ranks], indices

    def _with_a_point(self, text: str) -> str:
        value = cells.number(text, self.decimal)
        return text if value is None or value == cells.number(text) else cells.spelled(value)

    def indices_in(self, choices: Sequence[Label]) -> Indices:
        """For each row, which of the choices it holds; -1 for none."""
        names, indices = self.categories
        places = {cells.category_key(choice): place for place, choice in enumerate(choices)}
        found = [places.get(cells.category_key(name), -1) for name in names]
        return np.array([*found, -1], np.intp)[indices]


@dataclass(frozen=True, eq=False)
class DataTable:
    """Columns of equal length. `names` is the header, if there is one."""

    columns: tuple[Column, ...]
    names: tuple[str, ...] | None
    file: Path | None = None

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def fail(self, *messages: str) -> NoReturn:
        raise InputError(*(Problem(message, self.file) for message in messages))

    def select(self, rows: Indices) -> "DataTable":
        return replace(self, columns=tuple(column.select(rows) for column in self.columns))

    def rows_with_labels(self, column: Column) -> Indices:
        if column.missing.all():
            self.fail(f"{column} holds no labels")
        if gaps := int(column.missing.sum()):
            log.warning(f"left out {counted(gaps, 'row')} with no label in {column}")
        return np.flatnonzero(~column.missing)

    def __getitem__(self, key: ColumnKey) -> Column:
        """By name, exactly or else whatever the case and spacing; or by position, from 1 or from -1."""
        count = len(self.columns)
        if isinstance(key, str):
            found = self._places.get(key) or self._places.get(cells.folded(key), [])
            if len(found) > 1:
                self.fail(f"columns {found[0] + 1} and {found[1] + 1} are both named {key!r}; rename one")
            if found:
                return self.columns[found[0]]
            if not key.removeprefix("-").isdecimal():
                self.fail(f"there is no column {key!r}{self._hint(key)}")
        position = int(key)
        if not 1 <= abs(position) <= count:
            self.fail(f"there is no column {position}: the table has {counted(count, 'column')}, from 1")
        return self.columns[position - 1 if position > 0 else position]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        exact: dict[str, list[int]] = {}
        loose: dict[str, list[int]] = {}
        for place, name in enumerate(self.names or ()):
            exact.setdefault(name, []).append(place)
            loose.setdefault(cells.folded(name), []).append(place)
        return loose | exact

    def _hint(self, name: str) -> str:
        if self.names is None:
            return f"; the table has no header, only positions from 1 to {len(self.columns)}"
        listed = ", ".join(map(repr, self.names[:12])) + (", ..." if len(self.names) > 12 else "")
        return suggestion(name, self.names) or f"; the columns are {listed}"
