"""Find the header and the cells of a truth table, however its columns are separated."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from sys import intern

from ...diagnostics import counted
from ...encoder import layout
from ..lines import Line, Text
from ..source import MAX_PORT_BITS
from .digital_script import run_script
from .rows import MAX_ROWS

_RULER = re.compile(r"[-~_=+|:\s]*|```\w*")
_SCRIPT = re.compile(r"\b(loop|repeat|while|bits|ite|signExt) ?\(|^let\s")
_RANGE = re.compile(r"(.+)\[([0-9]{1,4})(?:\.\.|:)0\]")
_SIZED = re.compile(r"(.+)\[([2-9]|[1-9][0-9]{1,3})\]")


@dataclass
class Column:
    name: str
    width: int | None = None
    cells: list[str] = field(default_factory=list)


@dataclass
class Sheet:
    """`first_output` is the place of the bar or the gap that some programs put before the outputs."""

    header: Line
    columns: list[Column]
    lines: list[Line]
    first_output: int | None
    is_csv: bool


def read_sheet(text: Text) -> Sheet:
    text.limit(r"\n[^#\n\w]*\w", MAX_ROWS, "rows")
    file, lines = Line(text.file), [line for line in text.lines() if not _RULER.fullmatch(line.code)]
    if len(lines) < 2:
        file.fail("a truth table has a line of names, and then rows of 0 and 1")
    separator = _separator(lines, Path(text.file))
    if separator:
        rows = [(_split(line, separator), line) for line in lines]
        rows = rows[layout.first_row([cells for cells, _ in rows[:200]]) :]
        rows = [(cells, line) for cells, line in rows if any(cells)]
    elif "|" not in lines[0].code and any("(" in line.code or _SCRIPT.match(line.code) for line in lines[1:]):
        rows = [(lines[0].code.split(), lines[0])]
        for numbers, line in run_script(lines[1:], len(rows[0][0])):
            rows.append((["-" if number is None else intern(f"({number})") for number in numbers], line))
    else:
        rows = [(line.code.replace("|", " | ").split(), line) for line in lines]
        if "|" in rows[-1][0]:
            rows = rows[next(index for index, (cells, _) in enumerate(rows) if "|" in cells) :]
    if len(rows) < 2:
        file.fail("the table has no rows")
    return _sheet(rows, bool(separator))


def _separator(lines: list[Line], path: Path) -> str | None:
    head = [line.code for line in lines[:40]]
    if any(map(_SCRIPT.search, head)):
        return None
    for separator in ",;\t" if path.suffix.lower() in (".csv", ".tsv") else ",;":
        if 2 * sum(separator in line for line in head) > len(head):
            return separator
    return "|" if head[-1].count("|") > 1 else None


def _split(line: Line, separator: str) -> list[str]:
    try:
        text = line.text or ""
        cells = next(layout.split_rows([line.code if " #" in text else text], separator))
    except csv.Error as error:
        line.fail(f"this is not a row of a table ({error})")
    return [cell.strip() for cell in cells]


def _sheet(rows: list[tuple[list[str], Line]], is_csv: bool) -> Sheet:
    (names, header), body = rows[0], rows[1:]
    if all(name.isdigit() or name in ("", "|", "-") for name in names):
        header.fail("the first row must name the columns")
    if len(names) > 2 * MAX_PORT_BITS:
        header.fail(f"the ports have more bits than the limit of {MAX_PORT_BITS:,}")
    needed = max(place for place, name in enumerate(names, 1) if name)
    for cells, line in body:
        if len(cells) < needed or any(cells[len(names) :]):
            line.fail(f"this row has {counted(len(cells), 'cell')}, and the header has {len(names)}")
    sheet = Sheet(header, [], [line for _, line in body], None, is_csv)
    # Logisim's test vectors write a bus of four bits as A[4]; elsewhere A[4] is one bit among others.
    stems = Counter(name.partition("[")[0] for name in names)
    gaps = []
    for place, name in enumerate(names):
        cells = [row[place] if place < len(row) else "" for row, _ in body]
        if name == "|" or not (name or any(cells)):
            for cell, line in zip(cells, sheet.lines, strict=True):
                if cell not in (name, ""):
                    line.fail("the | of this row is not below that of the header")
            gaps.append(len(sheet.columns))
        elif name:
            sized = _SIZED.fullmatch(name) if stems[name.partition("[")[0]] == 1 else None
            if ranged := _RANGE.fullmatch(name):
                sheet.columns.append(Column(ranged[1], int(ranged[2]) + 1, cells))
            elif sized and any(len(cell) > 1 for cell in cells):
                sheet.columns.append(Column(sized[1], int(sized[2]), cells))
            else:
                sheet.columns.append(Column(name, None, cells))
        elif sheet.columns and len(sheet.columns[-1].cells[0]) < (sheet.columns[-1].width or 0):
            # Logisim's CSV gives each bit of a bus a cell, and names only the first.
            bus = sheet.columns[-1]
            bus.cells = [high + low for high, low in zip(bus.cells, cells, strict=True)]
        elif place or cells != [str(row) for row in range(len(cells))]:  # pandas numbers its rows
            header.fail(f"column {place + 1} has no name")
    inner = sorted({gap for gap in gaps if 0 < gap < len(sheet.columns)})
    sheet.first_output = inner[0] if len(inner) == 1 else None
    return sheet
