"""What each column holds, and whether it is worth learning from."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from ..diagnostics import counted, log
from ..encoder import Column, ColumnKey, DataTable
from .dataset import FEW_ROWS

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|index|number|no|nr|code|key|serial|row)\W*$|^unnamed)|[a-z](Id|ID)$")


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
