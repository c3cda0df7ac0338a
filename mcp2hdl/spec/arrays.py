"""Weights, thresholds and biases in CSV and .npy files."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..circuit import integer_array
from ..circuit.forms import MAX_WEIGHTS
from ..circuit.shapes import Integers
from ..circuit.wiring import MAX_WIDTH
from ..diagnostics import InputError, Problem, counted
from ..files import located
from ..trace_files.cells import BIT_WORDS, plain_numbers, separator_of, split, whole_number
from ..trace_files.reading import Line, filled_lines

_MOST_LINES = MAX_WIDTH + 20  # with a title and a header
_OTHER_SUFFIXES = (".npz", ".xlsx", ".xls", ".ods", ".pt", ".pth", ".pkl", ".h5", ".mat")
_NOT_LABELS = ("nan", "na", "n/a", "none", "null", "inf", "o", "l")


def read_array(path: Path, columns: Sequence[str] = ()) -> Integers:
    """A CSV header that has the names of `columns`, or of the bits of one, in another order is obeyed."""
    try:
        if path.suffix.lower() in _OTHER_SUFFIXES:
            raise InputError(f"{path.suffix} files are not read; save each array as a CSV or a .npy file")
        return integer_array(_read_npy(path) if path.suffix.lower() == ".npy" else _read_csv(path, columns))
    except InputError as error:
        raise InputError(*(p if p.file else Problem(p.message, path) for p in error.problems)) from None


def format_array(array: Integers) -> str:
    rows = array.reshape(len(array), -1).tolist()
    note = "# Every row holds weights.\n" * _counts_columns(array.reshape(len(array), -1))
    return note + "".join(",".join(map(str, row)) + "\n" for row in rows)


def _counts_columns(values: Integers) -> bool:
    """Whether the first row could be the header that pandas gives to columns without names."""
    return len(values) > 1 and values.shape[1] > 3 and values[0].tolist() == list(range(values.shape[1]))


def _read_npy(path: Path) -> Integers:
    with located(path):
        try:
            # Mapping the file never unpickles, and takes no memory for a size that the header only claims.
            array = np.lib.format.open_memmap(path, mode="r")
        except OSError:
            raise
        except Exception as error:  # NumPy lets its header parser's errors through, of many types
            raise InputError(f"this is not a .npy file of numbers, as numpy.save writes: {error}") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"this holds values of the type {array.dtype}; save an array of integers")
    if array.size > MAX_WEIGHTS:
        raise InputError(f"this has {array.size:,} numbers; the limit is {MAX_WEIGHTS:,}")
    return np.asarray(array)


def _is_label(cell: str) -> bool:
    """A word, which a mistyped or missing number is not."""
    word = cell.lower().lstrip("_")
    return word[:1].isalpha() and word not in (*BIT_WORDS, *_NOT_LABELS)


def _lines(path: Path) -> list[Line]:
    lines = list(itertools.islice(filled_lines(path), _MOST_LINES + 1))
    if len(lines) > _MOST_LINES:
        raise InputError(f"this has more rows than the limit of {MAX_WIDTH:,}")
    if not lines:
        raise InputError("there are no numbers here")
    return lines


def _read_csv(path: Path, columns: Sequence[str]) -> Integers:
    lines = _lines(path)
    separator = separator_of(lines[-1][1])
    if (len(lines) - 1) * (len(split(lines[-1][1], separator)) - 1) > MAX_WEIGHTS:
        raise InputError(f"this has more numbers than the limit of {MAX_WEIGHTS:,}")
    header: list[str] = []
    while len(lines) > 1 and _is_heading(cells := split(lines[0][1], separator), bool(header)):
        header, lines = cells, lines[1:]
    values = plain_numbers([line for _, line in lines], separator)
    if values is None:
        values = _cell_by_cell(path, lines, separator)
    if lines[0][0] == 1 and _counts_columns(values):
        message = (
            "this row could be weights, or the numbers of the columns; delete it, or put a # comment above it"
        )
        raise InputError(Problem(message, path, 1, source_line=lines[0][1]))
    if header[:1] == [""] and len(header) == values.shape[1]:
        values = values[:, 1:]  # the row numbers that pandas writes
    header, columns = ([name.casefold() for name in names] for names in (header[-values.shape[1] :], columns))
    if len(columns) == 1:
        columns = [f"{columns[0]}[{bit}]" for bit in range(len(header))]
    if len(set(header)) == len(columns) == values.shape[1] and set(header) == set(columns):
        position = {name: index for index, name in enumerate(header)}
        values = values[:, [position[name] for name in columns]]
    return values


def _is_heading(cells: list[str], after_title: bool) -> bool:
    if cells[:1] == [""] and cells[1:] == [str(n) for n in range(len(cells) - 1)]:
        return True
    words = [cell for cell in cells if cell]
    return all(map(_is_label, words)) or (
        not after_title and len(words) > 2 and all(map(_is_label, words[:2]))
    )


def _cell_by_cell(path: Path, lines: list[Line], separator: str) -> Integers:
    split_lines = [split(line, separator) for _, line in lines]
    labelled = all(len(cells) > 1 and _is_label(cells[0]) for cells in split_lines)
    rows, problems, seen = [], [], {"0": 0}
    for (number, line), cells in zip(lines, split_lines, strict=True):
        place = ""
        try:
            if len(cells) != len(split_lines[0]):
                has = counted(len(cells), "value")
                raise InputError(f"this row has {has}, and the first has {len(split_lines[0]):,}")
            for position, cell in enumerate(cells[labelled:], 1 + labelled):
                if cell not in seen:
                    place = f"column {position}: "
                    seen[cell] = whole_number(cell, separator)
            rows.append([seen[cell] for cell in cells[labelled:]])
        except InputError as error:
            problems.append(Problem(f"{place}{error}", path, number, source_line=line))
            if len(problems) == 10:
                break
    if problems:
        raise InputError(*problems)
    return integer_array(rows)
