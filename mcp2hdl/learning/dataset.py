"""Labelled rows: which columns are worth learning from, how much each row counts, and how rows are split."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..diagnostics import InputError, counted, log, suggestion
from ..encoder import Column, ColumnKey, DataTable, Label
from ..encoder.cells import category_key
from ..encoder.columns import Floats, Indices

MAX_CLASSES = 100
FEW_ROWS = 20
"""Fewer rows than this are too few to hold any back, or to judge a column by."""
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|index|number|no|nr|code|key|serial|row)\W*$|^unnamed)|[a-z](Id|ID)$")


@dataclass(frozen=True, eq=False)
class Dataset:
    """`targets` are indices into `labels`."""

    table: DataTable
    labels: tuple[Label, ...]
    targets: Indices

    def __len__(self) -> int:
        return len(self.targets)

    def select(self, rows: Indices) -> "Dataset":
        return replace(self, table=self.table.select(rows), targets=self.targets[rows])

    def row_weights(self, class_weight: str | Mapping[Any, float] | None) -> Floats:
        """How much each row counts; 1 on average."""
        weights = np.ones(len(self.labels))
        if isinstance(class_weight, Mapping):
            places = {category_key(label): place for place, label in enumerate(self.labels)}
            for label, weight in class_weight.items():
                if category_key(label) not in places:
                    raise InputError(
                        f"there is no label {label!r}{suggestion(str(label), map(str, self.labels))}"
                    )
                if not 0 < weight < math.inf:
                    raise InputError(f"the weight of {label!r} must be above 0, not {weight}")
                weights[places[category_key(label)]] = weight
        elif class_weight == "balanced":
            weights /= np.bincount(self.targets, minlength=len(weights)).clip(1)
        return weights[self.targets] / weights[self.targets].mean()


def rows_with_labels(table: DataTable, column: Column) -> Indices:
    if column.missing.all():
        table.fail(f"{column} holds no labels")
    if gaps := int(column.missing.sum()):
        log.warning(f"left out {counted(gaps, 'row')} with no label in {column}")
    return np.flatnonzero(~column.missing)


def labelled(table: DataTable, column: Column) -> Dataset:
    rows = rows_with_labels(table, column)
    names, targets = column.categories
    if len(names) == 1:
        table.fail(f"{column} holds the single class {names[0]!r}; learning needs at least two")
    if len(names) > MAX_CLASSES or (len(rows) >= FEW_ROWS and 2 * len(names) > len(rows)):
        found = f"{column} holds {len(names):,} different values in {len(rows):,} rows"
        table.fail(f"{found}; labels are at most {MAX_CLASSES} classes, with several rows each")
    if len(rows) >= FEW_ROWS:
        for lone in np.flatnonzero(np.bincount(targets[rows]) == 1):
            line, others = column.lines[np.argmax(targets == lone)], names[:lone] + names[lone + 1 :]
            log.warning(f"only row {line} has the label {names[lone]!r}{suggestion(names[lone], others)}")
    labels = tuple(int(name) if re.fullmatch(r"0|-?[1-9][0-9]{0,14}", name) else name for name in names)
    return Dataset(table, labels, targets).select(rows)


def from_arrays(rows: Any, labels: Any) -> Dataset:
    from ..encoder.reading import read_table

    table = read_table(rows)
    if np.shape(labels) != (len(table),):
        raise InputError(
            f"{counted(len(table), 'row')} need as many labels, not the shape {np.shape(labels)}"
        )
    return labelled(table, read_table({"y": np.asarray(labels)})["y"])


def shuffled_by_class(targets: Indices, seed: int) -> Indices:
    """Each row's place in a seeded order in which the classes follow one another."""
    shuffled = np.random.RandomState(seed).permutation(len(targets))  # a stream that NumPy keeps fixed
    return np.argsort(shuffled[np.argsort(targets[shuffled], kind="stable")])


def split(targets: Indices, fraction: float, seed: int) -> tuple[Indices, Indices]:
    """Training and test rows, each class in proportion. Every class keeps a training row."""
    counts = np.bincount(targets)
    ends = np.ceil(np.cumsum(counts) * fraction - 1e-9).astype(int)
    held = np.minimum(np.diff(ends, prepend=0), counts - 1)
    in_test = shuffled_by_class(targets, seed) - (np.cumsum(counts) - counts)[targets] < held[targets]
    return np.flatnonzero(~in_test), np.flatnonzero(in_test)


def is_numeric(column: Column) -> bool:
    """A stray word among numbers is an error, since it is more likely a slip than a category."""
    words = column.words
    if not words.any():
        return True
    numbers = column.numbers[~np.isnan(column.numbers)]
    if 10 * words.sum() <= len(numbers) and len(np.unique(numbers)) > 10:
        row = int(words.argmax())
        remedy = "correct it, leave it empty if it is missing, or leave the column out with --ignore"
        column.fail(row, f"{column} holds numbers, and here {column.text(row)!r}; {remedy}")
    return False


def is_bit(column: Column) -> bool:
    return is_numeric(column) and bool(np.isin(column.numbers[~column.missing], (0, 1)).all())


def useful_columns(
    whole: DataTable, table: DataTable, left_out: Iterable[Column], keep: Sequence[ColumnKey] = ()
) -> list[ColumnKey]:
    """The columns to learn from, judged on `table`, the training rows of `whole`. The rest are noted."""
    skipped, kept = {column.key for column in left_out}, {table[key].key for key in keep}
    columns = [table[column.key] for column in table.columns if column.key not in skipped]
    for column in columns:
        is_numeric(whole[column.key])  # a stray word is an error in whichever part it fell
    constant = [column for column in columns if _is_constant(column)]
    columns = [column for column in columns if column not in constant]
    names_rows = [each for each in columns if each.key not in kept and _names_rows(each, table)]
    if len(names_rows) == len(columns):
        names_rows = [each for each in names_rows if each.words.any()]
    for group, reason in (constant, "constant"), (names_rows, "like an ID (--keep COLUMN keeps one)"):
        if group:
            keys = ", ".join(repr(column.key) for column in group[:20]) + ", ..." * (len(group) > 20)
            log.warning(f"left out {counted(len(group), 'column')} as {reason}: {keys}")
    if len(names_rows) == len(columns):
        table.fail("no column is left to learn from")
    return [column.key for column in columns if column not in names_rows]


def _is_constant(column: Column) -> bool:
    if column.missing.any():
        return bool(column.missing.all())
    values = column.categories[1] if column.words.any() else column.numbers
    return bool(values.min() == values.max())


def _names_rows(column: Column, table: DataTable) -> bool:
    rows = int((~column.missing).sum())
    named = isinstance(column.key, str) and bool(_ID_NAME.search(column.key))
    if not is_numeric(column):
        distinct = len(column.categories[0])
        return 2 * distinct > rows if rows >= FEW_ROWS else 4 < distinct == rows
    numbers = column.numbers[~column.missing]
    if (numbers != np.floor(numbers)).any() or len(np.unique(numbers)) < max(3, 0.8 * rows):
        return False
    first = column.key == table.columns[0].key
    if named or (first and table.names is not None and not table.names[0]):
        return True
    if rows < FEW_ROWS or not first:
        return False
    follows_the_rows = np.ptp(numbers - column.lines[~column.missing]) == 0
    return bool(follows_the_rows or (table.names is None and table.file and numbers.min() >= 1000))
