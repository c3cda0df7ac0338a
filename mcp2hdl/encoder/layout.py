"""Where the table is in a file's first rows: its separator, what stands above it, and its header."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from ..diagnostics import InputError, Problem
from . import cells

Rows = Sequence[Sequence[str]]
SPACES = " "
_SEPARATORS = ("\t", ";", "|", ",", SPACES)
_ROWS_FOR_SEPARATOR = 40


def split_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def usual_width(rows: Rows) -> int:
    widths = Counter(len(row) for row in rows if any(map(str.strip, row)))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def find_separator(lines: Sequence[str]) -> str:
    """The separator that splits most rows alike. A comma comes late, since numbers and names hold commas."""
    lines = [line for line in lines if line.strip()][:_ROWS_FOR_SEPARATOR]

    def rows_alike(separator: str) -> int:
        try:
            rows = list(split_rows(lines, separator))
        except csv.Error:  # with the wrong separator, a wide row is one cell too long for `csv`
            return 0
        width = usual_width(rows)
        if separator == SPACES and not any(cells.is_number(cell) for row in rows[1:] for cell in row):
            return 0
        return sum(len(row) == width for row in rows) if width > 1 else 0

    counts = {separator: rows_alike(separator) for separator in _SEPARATORS}
    return next((each for each, count in counts.items() if 2 * count > len(lines)), ",")


def first_row(rows: Rows) -> int:
    """The index of the table's first row, below any title, comments and empty rows."""
    width = usual_width(rows)
    for index, row in enumerate(rows):
        filled = [cell for cell in row if cell.strip()]
        if not filled or (row[0].startswith("#") and len(row) != width):
            continue
        is_title = len(filled) == 1 or (len(filled) == 2 and width > 4)
        narrow = width > 2 or len(row) < width
        if not (is_title and narrow and row[0].strip() and not cells.is_number(row[0]) and rows[index + 1 :]):
            return index
    return len(rows)


def has_header(rows: Rows, names: Collection[str], file: Path) -> bool:
    """Whether the first row names the columns. `names` are those that the caller expects to find."""
    top, body = rows[0], [row for row in rows[1:] if len(row) >= len(rows[0])]
    wanted = {cells.folded(name) for name in names if not cells.is_number(name)}
    if wanted & set(map(cells.folded, top)):
        return True
    votes: Counter[str] = Counter()
    for cell, *below in zip(top, *body, strict=False):
        values = {cells.folded(each) for each in below if not cells.is_missing(each)}
        if cells.is_missing(cell) or not values:
            continue
        if all(cells.truth(each) is not None for each in (cell, *values)):
            votes["repeated"] += 1
        elif all(map(cells.is_number, values)):
            votes["number" if cells.is_number(cell) else "word over numbers"] += 1
        elif cells.folded(cell) in values:
            votes["repeated"] += 1
        elif 2 * len(values) <= len(below):
            votes["new word"] += 1
    counts_up = len(top) > 3 and any(
        list(top[skip:-1]) == [str(start + step) for step in range(len(top) - 1 - skip)]
        for skip in (0, 1)
        for start in (0, 1)
    )
    like_data = votes["number"] + votes["repeated"]
    like_names = votes["word over numbers"] + votes["new word"]
    if like_names > like_data or (like_names and counts_up):
        return True
    if not votes["word over numbers"] and like_data > like_names and not counts_up:
        return False
    if not body:
        return not any(cells.is_number(cell) or cells.truth(cell) is not None for cell in top)
    message = "the first row could be a header or data; say which with --header or --no-header"
    raise InputError(Problem(message, file))
