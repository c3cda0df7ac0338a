"""The [[expect]] tables of a spec: rows of text, a file of them, or a trace with a line per signal."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..circuit import BIT, Circuit, Shape
from ..diagnostics import InputError, Problem, counted
from ..files import read_text
from ..trace_files.cells import BIT_WORDS, is_blank, separator_of, split, whole_number
from ..trace_files.columns import Headings
from ..trace_files.reading import Line, find_header
from .element_tables import Surroundings
from .expectations import Cases, Expectation
from .fields import Fields, described, dotted
from .places import offsets_of

_DONT_CARE = ("-", "x", "X", "?", "*")
_MOST_PROBLEMS = 20
_NUMBER = re.compile(r"[-+]?([0-9][0-9.,]*|0[xb][0-9a-f_]+)")


def parse_table(
    text: str, file: Path, shapes: Mapping[str, Shape] | None, first_line: int = 1
) -> tuple[Expectation, int]:
    """A header and rows, and the line of the header. The names in `shapes` tell the header from a title."""
    lines = [line for line in enumerate(text.split("\n"), first_line) if not is_blank(line[1])]
    try:
        (header, _), separator, columns = (
            _line_above_rows(lines) if shapes is None else find_header(lines, Headings(shapes))
        )
    except InputError as error:
        raise InputError(Problem(str(error), file, first_line)) from None
    rows, numbers = [], []
    problems: list[Problem] = []
    seen: dict[str, int | None] = dict.fromkeys(_DONT_CARE)
    for number, line in lines:
        try:
            if number > header and len(problems) < _MOST_PROBLEMS:
                cells = split(line, separator)
                seen.update((cell, whole_number(cell, separator)) for cell in cells if cell not in seen)
                rows.append([seen[cell] for cell in cells])
                numbers.append(number)
        except InputError as error:
            problems.append(Problem(str(error), file, number, source_line=line))
    if problems:
        raise InputError(*problems)
    return Expectation(columns, rows, file=file, lines=numbers), header


def _line_above_rows(lines: list[Line]) -> tuple[Line, str, list[str]]:
    """Where no names are known, the header is the line before the first that has values."""
    for index, (_, line) in enumerate(lines[:20]):
        separator = separator_of(line)
        cells = [cell.lower() for cell in split(line, separator)]
        if any(map(_NUMBER.fullmatch, cells)) or all(cell in (*_DONT_CARE, *BIT_WORDS) for cell in cells):
            if index:
                return lines[index - 1], separator, split(lines[index - 1][1], separator)
            break
    raise InputError("there is no table here; it needs a header of names, then rows of whole numbers")


def read_expectations(
    top: Fields, circuit: Circuit | None, around: Surroundings, path: Path, text: str
) -> tuple[Expectation, ...]:
    given = top.table.get("expect", [])
    tables = dict(enumerate(given)) if isinstance(given, list) else {None: given}
    keys = [("expect",) if index is None else ("expect", index) for index in tables]
    offsets = offsets_of(text, [(*key, "table", 0) for key in keys])
    expectations = []
    for key, table, offset in zip(keys, tables.values(), offsets, strict=True):
        if not isinstance(table, dict):
            top.report(f"`expect` is a table, headed [[expect]], not {described(table)}", *key)
            continue
        fields = Fields(table, key, top.problems)
        fields.allow("an expectation", ("name", "table", "trace"))
        if ("table" in table) == ("trace" in table) and not fields.faults:
            fields.report("an expectation has either `table` or `trace`")
        name, rows, trace = (
            fields.get("name", str, ""),
            fields.get("table", str, ""),
            fields.get("trace", dict, {}),
        )
        if fields.faults or circuit is None:
            continue
        line = text.count("\n", 0, offset) + 1
        try:
            if "trace" in table:
                expectation, header = _from_trace(fields, trace, path, line), None
            else:
                shapes = {"rst": BIT, **circuit.inputs, **circuit.output_shapes}
                if rows.strip() and "\n" not in rows:
                    file = around.file(rows)
                    expectation, header = parse_table(read_text(file), file, shapes)
                else:  # TOML drops a line break that follows the opening quotes
                    expectation, header = parse_table(rows, path, shapes, line + (text[offset + 3] == "\n"))
        except InputError as error:
            top.problems += [p if p.file else Problem(p.message, key=(*key, "table")) for p in error.problems]
            continue
        if header is not None:
            top.problems += fit_problems(expectation, circuit, header)
        elif not fields.faults:
            for problem in _misfits(expectation, circuit):
                fields.report(
                    (f"at tick {problem.key[0]}, " if problem.key else "") + problem.message, "trace"
                )
        expectations.append(replace(expectation, name=name))
    return tuple(expectations)


def _from_trace(fields: Fields, trace: Mapping[str, Any], path: Path, line: int) -> Expectation:
    signals: dict[str, list[int | None]] = {}
    for name, values in dotted(trace):
        if isinstance(values, str) and not values.strip("01 _" + "".join(_DONT_CARE)):
            values = [int(char) if char in "01" else char for char in values if char not in " _"]
        if not isinstance(values, list) or not all(type(v) is int or v in _DONT_CARE for v in values):
            fields.report('a trace has bits, as in "0110-", or numbers, as in [3, 0, "-"]', "trace", name)
            continue
        first = next(iter(signals), None)
        if first is not None and len(values) != len(signals[first]):
            message = (
                f"{name!r} has {counted(len(values), 'tick')}, and {first!r} has {len(signals[first]):,}"
            )
            fields.report(message, "trace", name)
        signals[name] = [value if isinstance(value, int) else None for value in values]
    rows = list(zip(*signals.values(), strict=False))
    return Expectation(list(signals), rows, file=path, lines=[line] * len(rows))


def _misfits(expectation: Expectation, circuit: Circuit) -> tuple[Problem, ...]:
    try:
        Cases(expectation, circuit.inputs, circuit.output_shapes, circuit.clocked)
    except InputError as error:
        return error.problems[:_MOST_PROBLEMS]
    return ()


def fit_problems(table: Expectation, circuit: Circuit, header: int) -> list[Problem]:
    """Where a table, whose header is on that line, does not fit the circuit's ports."""
    return [
        Problem(each.message, table.file, table.lines[int(each.key[0])] if each.key else header)
        for each in _misfits(table, circuit)
    ]
