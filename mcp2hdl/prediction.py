"""Run rows of raw data through a spec: for labels, or for a score against the right answers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .circuit import Circuit
from .diagnostics import HardwareError, InputError, counted, log, printable
from .encoder import ColumnKey, Encoder
from .encoder.cells import is_number
from .learning.confusion import Score
from .loading import Source, load
from .options import Options
from .reference import evaluate
from .trace import Trace
from .trace_files import text_cell

MAX_SCORED = 2000

Run = Callable[[Circuit, Trace], Trace]
"""Gives a circuit's outputs for its inputs: the reference model, a simulator or a board."""


def in_verilog(options: Options | None = None, **settings: Any) -> Run:
    """Simulate the Verilog, and raise `HardwareError` where it departs from the reference model.

    The settings, `simulator` and `verilog`, are those of `Simulation`.
    """

    def run(circuit: Circuit, inputs: Trace) -> Trace:
        from .checking import simulate

        seen, expected = simulate(circuit, inputs, options, **settings), evaluate(circuit, inputs)
        differs = np.any(
            [(seen.bits[name] != bits).any(axis=1) for name, bits in expected.bits.items()], axis=0
        )
        if differs.any():
            where = (
                f"{differs.sum():,} of {counted(len(differs), 'row')}, first on row {differs.argmax() + 1}"
            )
            raise HardwareError(f"the Verilog differs from the reference model on {where}")
        log.info(f"the Verilog agrees with the reference model on all {counted(len(differs), 'row')}")
        return seen

    return run


def predict(source: Source, data: Any, *, header: bool | None = None, run: Run = evaluate) -> list[Any]:
    """A label for each row of a file, a data frame or an array. Nothing is fitted again.

    A spec without labels gives its output's number, or a tuple where it has several.
    """
    spec = load(source)
    circuit, encoder = spec.circuit, spec.encoder or Encoder()
    return encoder.decode(run(circuit, encoder.encode(encoder.read(data, circuit, header), circuit)))


def score(
    source: Source,
    data: Any,
    label: ColumnKey | None = None,
    *,
    header: bool | None = None,
    run: Run | None = None,
) -> Score:
    """Compare the Verilog's answers with a column of right ones, by default the one that was learned from."""
    spec = load(source)
    circuit, encoder = spec.circuit, spec.encoder or Encoder()
    table = encoder.read(data, circuit, header)
    table = table.select(table.rows_with_labels(encoder.truth(table, label)))
    truth = encoder.truth(table, label)
    inputs = replace(encoder, label_column=encoder.label_column or truth.key).encode(table, circuit)
    given = encoder.decode((run or in_verilog())(circuit, inputs))
    if isinstance(given[0], tuple):
        raise InputError("the spec gives several numbers for a row; name its `labels` in [encoder]")
    if encoder.labels is None and not truth.words.any():
        truth = replace(truth, values=truth.numbers, texts=None)  # yes and no as 1 and 0
    labels = list(dict.fromkeys([*(encoder.labels or sorted(given)), *given]))
    if len(truth.categories[0]) > MAX_SCORED or len(labels) > MAX_SCORED:
        table.fail(f"{truth} or the spec has over {MAX_SCORED:,} different labels")
    if encoder.labels and (truth.indices_in(labels) < 0).all():
        table.fail(f"{truth} holds none of the spec's labels, such as {labels[0]!r}")
    places = {each: place for place, each in enumerate(labels)}
    return Score.of(labels, truth, np.array([places[each] for each in given]))


def format_labels(labels: Sequence[Any]) -> str:
    """A line for each. A label that a spreadsheet would run as a formula gets an apostrophe in front."""

    def line(label: Any) -> str:
        if isinstance(label, tuple):
            return ",".join(map(str, label))
        text = printable(label)
        return text if text in ("+", "-") or is_number(text) else text_cell(text)

    return "\n".join(map({label: line(label) for label in set(labels)}.__getitem__, labels))
