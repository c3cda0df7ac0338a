"""Rows that state both where an output is 1 and where it is 0, as truth tables do."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ..source import Gate, Line, Logic

_CARES, _VALUES = str.maketrans("01-", "110"), str.maketrans("-", "0")


class Row(NamedTuple):
    """A character per bit: 0, 1, or - for any."""

    inputs: str
    outputs: str
    line: Line


def add_on_and_off(logic: Logic, net: str, rows: Sequence[Row], column: int, line: Line) -> None:
    """Drive `net` from one column of the outputs. It is free wherever no row says 0 or 1."""
    on, off = ([row for row in rows if row.outputs[column] == mark] for mark in "10")
    if clash := _overlap(on, off):
        first, second = sorted(clash, key=lambda row: row.line.number or 0)
        shared = "".join(b if a == "-" else a for a, b in zip(first.inputs, second.inputs, strict=True))
        second.line.fail(
            f"for the inputs {shared.replace('-', '0')}, {net!r} is {second.outputs[column]} here "
            f"and {first.outputs[column]} on line {first.line.number}"
        )
    inputs = tuple(logic.input_nets)
    logic.add(net, Gate(inputs, tuple(row.inputs for row in on)), line)
    stated = dict.fromkeys(row.inputs for row in on + off)
    if len(stated) < 1 << len(inputs) or any("-" in cube for cube in stated):
        logic.free[net] = logic.add_unnamed(Gate(inputs, tuple(stated), inverted=True), line)


def _overlap(on: list[Row], off: list[Row]) -> tuple[Row, Row] | None:
    """Rows with their dashes in the same places are compared all at once, so that long tables are quick."""
    others = _by_cares(off)
    for cares, rows in _by_cares(on).items():
        for other_cares, other_rows in others.items():
            seen = {value & other_cares: row for value, row in rows}
            for value, row in other_rows:
                if value & cares in seen:
                    return seen[value & cares], row
    return None


def _by_cares(rows: list[Row]) -> dict[int, list[tuple[int, Row]]]:
    groups = defaultdict(list)
    for row in rows:
        cube = "0" + row.inputs
        cares = int(cube.translate(_CARES), 2) if "-" in cube else -1
        groups[cares].append((int(cube.translate(_VALUES) if cares >= 0 else cube, 2), row))
    return groups
