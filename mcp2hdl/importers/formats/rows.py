"""Rows that state both where an output is 1 and where it is 0, as truth tables do."""

from collections.abc import Sequence
from typing import NamedTuple

from ..lines import Line
from ..source import Gate, Logic

MAX_ROWS = 1 << 18
_AGREES = {"0": str.maketrans("01-", "101"), "1": str.maketrans("-", "1")}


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
    logic.zeros[net] = tuple(row.inputs for row in off)
    stated = dict.fromkeys(row.inputs for row in on + off)
    if len(stated) < 1 << len(inputs) or any("-" in cube for cube in stated):
        logic.free[net] = logic.add_unnamed(Gate(inputs, tuple(stated), inverted=True), line)


def _overlap(on: list[Row], off: list[Row]) -> tuple[Row, Row] | None:
    """A row without dashes is looked up. One with dashes is compared with all others at once, a bit each."""
    by_inputs = {row.inputs: row for row in off}
    for row in on:
        if row.inputs in by_inputs:
            return row, by_inputs[row.inputs]
    for rows, others in (on, off), (off, on):
        if not others or not (dashed := [row for row in rows if "-" in row.inputs]):
            continue
        columns = map("".join, zip(*(row.inputs for row in reversed(others)), strict=True))
        agreeing = [
            {mark: int(column.translate(table), 2) for mark, table in _AGREES.items()} for column in columns
        ]
        for row in dashed:
            shared = (1 << len(others)) - 1
            for mark, masks in zip(row.inputs, agreeing, strict=True):
                if not (shared := shared & masks.get(mark, shared)):
                    break
            else:
                return row, others[shared.bit_length() - 1]
    return None
