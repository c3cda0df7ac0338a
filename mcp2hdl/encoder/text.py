"""Tables in text files and workbooks."""

import csv
import io
import itertools
import warnings
import zipfile
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..diagnostics import InputError, Problem, counted, import_extra, log
from ..files import read_text
from . import cells, layout
from .columns import DataTable, Indices
from .frames import table_of

MAX_COLUMNS = 20_000
MAX_LINE = 2_000_000
_HEAD_ROWS = 200


def from_file(path: Path, header: bool | None, expected: Collection[str]) -> DataTable:
    text = _workbook_text(path) if path.suffix.lower() in (".xlsx", ".xlsm") else read_text(path)
    try:
        return _from_text(text, path, header, expected)
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(Problem(f"this is not a table; is a quote left open? ({error})", path)) from error


def _workbook_text(path: Path) -> str:
    """The first sheet that has any cells, so that one set of rules finds titles and headers."""
    import_extra("openpyxl", "learn")
    try:
        with warnings.catch_warnings(action="ignore"), pd.ExcelFile(path, engine="openpyxl") as book:
            for name in book.sheet_names:
                if not (sheet := book.parse(name, header=None, dtype=object, keep_default_na=False)).empty:
                    if len(book.sheet_names) > 1:
                        log.warning(f"{path}: reading the sheet {name!r}")
                    return sheet.to_csv(header=False, index=False, sep="\t", lineterminator="\n")
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise InputError(Problem(f"this is not an .xlsx workbook ({error})", path)) from error
    return ""


def _from_text(text: str, path: Path, header: bool | None, expected: Collection[str]) -> DataTable:
    if "\0" in text:
        raise InputError(Problem("this is not UTF-8 text; save the file as UTF-8", path))
    lines = text.split("\n")
    if max(map(len, lines[:_HEAD_ROWS])) > MAX_LINE:
        raise InputError(
            Problem(f"a row has at most {MAX_COLUMNS:,} columns and {MAX_LINE:,} characters", path)
        )
    separator = layout.find_separator(lines[:_HEAD_ROWS])
    head = list(itertools.islice(layout.split_rows((f"{line}\n" for line in lines), separator), _HEAD_ROWS))
    start = layout.first_row(head)
    rows = [row for row in head[start:] if any(map(str.strip, row))]
    if not rows:
        raise InputError(Problem("the table is empty", path))
    if any(cell.strip() for row in head[:start] for cell in row):
        log.warning(f"{path}: the table starts on line {start + 1}; the text above it is left out")
    if len(rows[0]) > MAX_COLUMNS:
        raise InputError(Problem(f"a table has at most {MAX_COLUMNS:,} columns", path))
    if header is None:
        header = layout.has_header(rows, expected, path)
    names = [cell.strip() for cell in rows[0]] if header else None
    body, skipped = rows[header:], start + header
    row_lines, width = _check_widths(lines, separator, skipped, rows[0], path)
    del lines
    decimal = _decimal_mark([cell for row in body for cell in row], separator, path)
    # Only columns of many different numbers are left to pandas' parser; the rest keep their spelling.
    measured = {
        place
        for place, below in enumerate(zip(*body, strict=False))
        if 2 * len(set(below)) > _HEAD_ROWS and cells.is_number(below[0])
    }
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if separator == layout.SPACES else separator,
            header=None,
            names=range(width),
            skiprows=skipped,
            skip_blank_lines=False,
            skipinitialspace=True,
            dtype={place: object for place in range(width) if place not in measured},
            keep_default_na=False,
            na_values=dict.fromkeys(measured, cells.MISSING_WORDS),
            decimal=decimal,
        )
    filled = np.flatnonzero(row_lines[: len(frame)])
    frame = frame.iloc[filled, : len(rows[0])]
    return table_of(frame, names, row_lines[filled], path, decimal)


def _decimal_mark(texts: Sequence[str], separator: str, path: Path) -> str:
    if proved := cells.decimal_mark(texts):
        return proved
    if (doubtful := next((text for text in texts if "," in text and cells.is_number(text)), None)) is None:
        return "."
    mark = "." if separator == "," else ","
    log.warning(f"{path}: reading {doubtful!r} as {cells.spelled(cells.number(doubtful, mark))}")
    return mark


def _check_widths(
    lines: Sequence[str], separator: str, skipped: int, top: Sequence[str], path: Path
) -> tuple[Indices, int]:
    """Each row's line, or 0 for an empty row, and the most cells in a row. pandas would pad a short row."""
    reader: Any = layout.split_rows(lines, separator)
    needed = max(place for place, cell in enumerate(top, 1) if cell.strip())
    found, problems, widest = [], [], len(top)
    for row in itertools.islice(reader, skipped, None):
        filled = any(map(str.strip, row))
        found.append(reader.line_num if filled else 0)
        widest = max(widest, len(row))
        if filled and (len(row) < needed or any(map(str.strip, row[len(top) :]))):
            message = f"this row has {counted(len(row), 'cell')}, and the first row has {len(top)}"
            problems.append(Problem(message, path, reader.line_num))
    if problems:
        raise InputError(*problems[:10])
    if not any(found):
        raise InputError(Problem("the table has a header and no rows", path))
    return np.array(found, np.intp), widest
