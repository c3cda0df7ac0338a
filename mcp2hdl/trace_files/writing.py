"""Traces as CSV and as waveforms."""

import csv
import io
import itertools
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..circuit.shapes import Integers
from ..files import replacing
from ..names import Namespace, legal
from ..trace import Trace, in_decimal
from .columns import column_slices

TICK_NANOSECONDS = 10


def text_cell(text: str) -> str:
    """Text that a spreadsheet will show and not run."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text[:1] in ("\t", "\r") else text


def format_csv(trace: Trace, *, header: bool = True) -> str:
    """A column per signal and a bus as one decimal number; several numbers get a column each."""
    named = [(name, trace.numbers(piece)) for name, piece in column_slices(trace.shapes)]
    if trace.reset is not None:
        named.insert(0, ("rst", trace.reset.astype(np.int64)))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    if header:
        writer.writerow(text_cell(name) for name, _ in named)
    if named:
        text.write(_rows_text(np.array([each for _, each in named]).T))
    return text.getvalue()


def _rows_text(values: Integers) -> str:
    rows, columns = values.shape
    if 0 <= values.min(initial=0) <= values.max(initial=0) <= 9:
        grid = np.full((rows, 2 * columns), ord(","), np.uint8)
        grid[:, ::2], grid[:, -1] = values + ord("0"), ord("\n")
        return grid.tobytes().decode()
    cells = map(in_decimal, values.flat) if values.dtype == object else values.ravel().tolist()
    return (",".join(["%s"] * columns) + "\n") * rows % tuple(cells)


def write_vcd(
    path: Path | str, traces: Trace | Iterable[Trace], name: str = "top", clocked: bool = False
) -> None:
    """Write a trace, or its chunks in turn, a row every 10 ns. `Trace.beside` joins inputs and outputs.

    With `clocked` there are `clk` and `rst` too. The clock rises at the end of each row.
    """
    from vcd import VCDWriter

    chunks = iter([traces] if isinstance(traces, Trace) else traces)
    first = next(chunks)
    columns = column_slices(first.shapes)
    controls = ["clk", "rst"] if clocked else []
    names = [*controls, *Namespace(controls).claim_all([heading for heading, _ in columns])]
    widths = [1] * len(controls) + [piece.shape.width for _, piece in columns]
    with replacing(Path(path)) as draft, draft.open("w", encoding="ascii", newline="\n") as file:
        writer = VCDWriter(file, timescale="1 ns", date="")
        wires = [writer.register_var(legal(name), n, "wire", w) for n, w in zip(names, widths, strict=True)]
        time = 0
        for chunk in itertools.chain([first], chunks):
            values = [chunk.numbers(piece) for _, piece in columns]
            if clocked:
                reset = np.zeros(len(chunk), bool) if chunk.reset is None else chunk.reset
                values = [np.ones(len(chunk), np.int64), reset.astype(np.int64), *values]
            for row in np.column_stack(values).tolist():
                if clocked and not time:
                    row[0] = 0
                for wire, value in zip(wires, row, strict=True):
                    if wire.value != value:
                        writer.change(wire, time, value)
                if clocked:
                    writer.change(wires[0], time + TICK_NANOSECONDS // 2, 0)
                time += TICK_NANOSECONDS
        writer.close(time)
