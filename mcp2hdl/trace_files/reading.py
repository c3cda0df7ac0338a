"""Tables of inputs: a header of names, then a row per tick."""

import itertools
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

import numpy as np

from ..circuit import BIT, Shape, Slice
from ..circuit.shapes import Integers
from ..diagnostics import InputError, Problem, counted, log, suggestion
from ..files import located
from ..trace import Trace, in_decimal, to_bits
from .cells import SEPARATORS, is_blank, plain_numbers, split, whole_number
from .columns import Headings, coverage_faults

MAX_LINE = 1 << 24
MAX_COLUMNS = 2_000_000
_CHUNK_BITS = 1 << 21
_TITLE_ROWS = 20
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
_MOST_PROBLEMS = 20
_RESET = re.compile(r"(?i)([ani]_?)?(rst|reset)(_?[nbi])?")
_UNDECODED = re.compile("[\udc80-\udcff]")

Line = tuple[int, str]


def read_trace(
    path: Path | str, shapes: Mapping[str, Shape], clocked: bool = False, *, ignore: Collection[str] = ()
) -> Trace:
    """Read a whole table. See `read_trace_chunks`."""
    return Trace.joined(list(read_trace_chunks(path, shapes, clocked, ignore=ignore)))


def read_trace_chunks(
    path: Path | str, shapes: Mapping[str, Shape], clocked: bool = False, *, ignore: Collection[str] = ()
) -> Iterator[Trace]:
    """Read a table of any length, a few megabytes at a time. One without rows is an error.

    A clocked circuit's table may have a column `rst`. Other columns are left out with a warning, or
    without one if they are in `ignore`, which names the outputs.
    """
    path = Path(path)
    lines = filled_lines(path)
    top = list(itertools.islice(lines, _TITLE_ROWS))
    table = _Table(path, shapes, clocked, top, ignore)
    rows = itertools.chain((line for line in top if line[0] > table.header[0]), lines)
    size = max(1, _CHUNK_BITS // (16 + len(table.headings) + sum(each.width for each in shapes.values())))
    chunks = iter(lambda: list(itertools.islice(rows, size)), [])
    if not (first := next(chunks, None)):
        raise InputError(Problem("there are no rows under the header", path, table.header[0]))
    yield from map(table.trace, itertools.chain([first], chunks))


def filled_lines(path: Path) -> Iterator[Line]:
    """Each line that holds something, with its number."""
    if path.suffix.lower() in _WORKBOOKS:
        raise InputError(Problem("this is a workbook; save its sheet as CSV", path))
    with located(path), path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
            if len(line) == MAX_LINE:
                raise InputError(Problem(f"a line has at most {MAX_LINE:,} characters", path, number))
            if not line.isascii() and _UNDECODED.search(line):
                raise InputError(Problem("this is not UTF-8 text; save the file as UTF-8", path, number))
            if line[0].isdigit() or not is_blank(line):
                yield number, line


def find_header(lines: list[Line], known: Headings) -> tuple[Line, str, list[str]]:
    """The line and the separator that name the most signals, and its cells. A title may stand above it."""
    candidates = []
    for order, line in enumerate(lines[:_TITLE_ROWS]):
        if max(map(line[1].count, SEPARATORS)) >= MAX_COLUMNS:
            raise InputError(f"line {line[0]} has more than the limit of {MAX_COLUMNS:,} columns")
        for separator in SEPARATORS:
            try:
                cells = split(line[1], separator)
            except InputError:
                continue
            share = sum(map(known.knows, cells))
            rank = share, share and share == len(cells), -order, separator in line[1]
            candidates.append((rank, line, separator, cells))
    if not candidates:
        raise InputError("there is no table here; it needs a header of names, then a row per tick")
    return max(candidates, key=lambda candidate: candidate[0])[1:]


class _Table:
    def __init__(
        self, path: Path, shapes: Mapping[str, Shape], clocked: bool, top: list[Line], ignore: Collection[str]
    ) -> None:
        self.path, self.shapes = path, shapes
        self.has_reset = clocked and "rst" not in shapes
        known = Headings({**shapes, "rst": BIT} if self.has_reset else shapes)
        try:
            self.header, self.separator, self.headings = find_header(top, known)
        except InputError as error:
            raise InputError(Problem(str(error), path)) from None
        self.columns: dict[int, Slice] = {}
        strangers, faults = [], []
        for position, heading in enumerate(self.headings):
            try:
                if heading in ignore and heading not in shapes:
                    continue
                if piece := known.find(heading):
                    self.columns[position] = piece
                else:
                    strangers.append(heading)
            except InputError as error:
                faults.append(str(error))
        if gaps := coverage_faults(known.shapes, self.columns.values(), shapes, strangers):
            if len(top) > 1 and all(known.knows(line.partition(self.separator)[0]) for _, line in top):
                gaps = ["the names run down the side; transpose the table, so that each row is a tick"]
            elif not self.columns:
                gaps = [f"the first row must name the inputs: {', '.join(itertools.islice(shapes, 20))}"]
        faults += gaps
        if self.has_reset and all(piece.signal != "rst" for piece in self.columns.values()):
            faults += [
                f"the reset column is 'rst', not {s!r}"
                for s in strangers
                if (suggestion(s, ["rst"]) and s[0] in "rR") or _RESET.fullmatch(s)
            ]
            self.has_reset = False
        if faults:
            raise InputError(*(self._problem(fault, self.header) for fault in faults))
        if named := [repr(heading) for heading in strangers if heading]:
            log.warning(f"{path}: left out {', '.join(named[:10])}, since no input has that name")
        if any(heading.lower() in ("clk", "clock") for heading in strangers):
            log.warning(f"{path}: each row is a whole tick of the clock, and not half of one")
        if left := [heading for heading in self.headings if heading in ignore and heading not in shapes]:
            log.info(f"{path}: the column {left[0]!r} is not compared; a spec's [[expect]] table does that")

    def _problem(self, message: str, line: Line) -> Problem:
        return Problem(message, self.path, line[0], source_line=line[1])

    def trace(self, lines: list[Line]) -> Trace:
        values = plain_numbers([text for _, text in lines], self.separator)
        if values is None or values.shape != (len(lines), len(self.headings)):
            values = self._cell_by_cell(lines)
        bits = {name: np.zeros((len(lines), shape.width), np.uint8) for name, shape in self.shapes.items()}
        reset, problems = None, []
        for position, piece in self.columns.items():
            column, number = values[:, position], piece.shape.as_one_number
            for row in np.flatnonzero((column < number.lowest) | (column > number.highest))[:_MOST_PROBLEMS]:
                message = (
                    f"{self.headings[position]!r} is {in_decimal(column[row]):.40}, and must be {number.span}"
                )
                problems.append(self._problem(message, lines[row]))
            if problems:
                continue
            if self.has_reset and piece.signal == "rst":
                reset = column.astype(bool)
            else:
                bits[str(piece.signal)][:, piece.bits] = to_bits(column, number.bits)
        if problems:
            raise InputError(*sorted(problems, key=lambda problem: problem.line or 0))
        return Trace(self.shapes, bits, len(lines), reset)

    def _cell_by_cell(self, lines: list[Line]) -> Integers:
        values = np.zeros((len(lines), len(self.headings)), object)
        problems, seen = [], {"0": 0, "1": 1}
        for row, line in enumerate(lines):
            place = ""
            try:
                cells = split(line[1], self.separator)
                if not max(self.columns, default=-1) < len(cells) <= len(self.headings):
                    has = counted(len(cells), "value")
                    raise InputError(f"this row has {has}, and the header has {len(self.headings):,}")
                for position in self.columns:
                    if (cell := cells[position]) not in seen:
                        place = f"{self.headings[position]!r}: "
                        seen[cell] = whole_number(cell, self.separator)
                    values[row, position] = seen[cell]
            except InputError as error:
                problems.append(self._problem(f"{place}{error}", line))
                if len(problems) == _MOST_PROBLEMS:
                    break
        if problems:
            raise InputError(*problems)
        return values.astype(np.int64) if max(map(abs, seen.values())) < 2**62 else values
