"""The encoder: a rule for each input port, and the labels that an output stands for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..circuit import Circuit, Shape
from ..diagnostics import InputError, Problem, counted, log
from ..trace import Trace, to_bits
from .cells import folded
from .columns import Column, ColumnKey, DataTable, Indices, Label, column_name
from .reading import read_table
from .rules import MAX_BITS, FixedPoint, Rule


@dataclass(frozen=True)
class Encoder:
    """Turns raw rows into a circuit's inputs, and its outputs into labels.

    inputs: a rule per port. A port without one takes the column of its own name, as it is.
    labels: what each value of `output` means. Without them, a prediction is the outputs' numbers.
    output: the output that holds the answer; the first by default.
    label_column: the column that held the labels in training.
    table_width: how many columns that table had, where they are known by position. A table with one
        fewer is taken to lack the label column.
    losses: the training loss at each threshold of a single neuron, for plots. Predictions do not use it.
    """

    inputs: Mapping[str, Rule] = field(default_factory=dict)
    labels: tuple[Label, ...] | None = None
    output: str | None = None
    label_column: ColumnKey | None = None
    table_width: int | None = None
    losses: tuple[tuple[int, float], ...] | None = None

    @classmethod
    def from_table(cls, table: Mapping[str, Any], circuit: Circuit) -> "Encoder":
        """From a spec's `[encoder]`. The key of each fault starts with "encoder"."""
        from .toml_form import parse

        return cls(**parse(table, circuit))

    def to_table(self) -> dict[str, Any]:
        from .toml_form import rule_table

        names = ("labels", "output", "label_column", "table_width")
        table = {name: value for name in names if (value := getattr(self, name)) is not None}
        if self.labels is not None:
            table["labels"] = list(self.labels)
        if self.losses is not None:
            table["losses"] = list(map(list, self.losses))
        return table | {"inputs": {port: rule_table(rule) for port, rule in self.inputs.items()}}

    def rule(self, port: str) -> Rule:
        return self.inputs.get(port) or FixedPoint((port,))

    def describe(self, port: str, shape: Shape) -> list[str]:
        """Words for each item of a port, such as "radius >= 14.1"."""
        rule = self.rule(port)
        keys = rule.columns or range(1, shape.count // rule.items_per_column(shape) + 1)
        return [
            words for place, key in enumerate(keys) for words in rule.describe(column_name(key), place, shape)
        ]

    def read(self, data: Any, circuit: Circuit, header: bool | None = None) -> DataTable:
        """Read a table whose header, if it has one, names this encoder's columns."""
        keys = [key for port in circuit.inputs for key in self.rule(port).columns or ()]
        return read_table(data, header, [key for key in (*keys, self.label_column) if isinstance(key, str)])

    def encode(self, table: DataTable, circuit: Circuit) -> Trace:
        bits = {}
        problems: list[Problem] = []
        for port, shape in circuit.inputs.items():
            try:
                rule = self.inputs.get(port)
                if rule is None:
                    rule, shape = _plain_rule(port, circuit, table)
                items = rule.apply(self._columns(rule, shape, table), shape)
            except InputError as error:
                problems += [each for each in error.problems if each not in problems]
                continue
            spelt = to_bits(items.astype(np.int64), shape.bits) if shape.is_number else items
            bits[port] = spelt.astype(np.uint8).reshape(len(table), shape.width)
        if problems:
            raise InputError(*problems)
        return Trace(circuit.inputs, bits, len(table))

    def _columns(self, rule: Rule, shape: Shape, table: DataTable) -> list[Column]:
        needed = shape.count // rule.items_per_column(shape)
        if rule.columns is None:
            columns = list(table.columns)
            if len(columns) == needed + 1 and self.label_column is not None:
                columns.remove(table[self.label_column])
        else:
            columns = [table[self._place(key, table)] for key in rule.columns]
        if len(columns) != needed:
            table.fail(f"the table has {counted(len(columns), 'column')}, and the circuit takes {needed}")
        return columns

    def _place(self, key: ColumnKey, table: DataTable) -> ColumnKey:
        width = len(table.columns)
        if isinstance(key, str) or self.table_width in (None, width):
            return key
        if isinstance(self.label_column, int) and width + 1 == self.table_width:
            return key - (key > self.label_column)
        table.fail(
            f"the table has {counted(width, 'column')}, and the one learned from had {self.table_width}"
        )

    def truth(self, table: DataTable, label: ColumnKey | None = None) -> Column:
        """The column of right answers."""
        if label is None and self.table_width not in (None, len(table.columns)):
            table.fail(f"the table needs all {self.table_width} columns, with the labels")
        if (key := self.label_column if label is None else label) is None:
            table.fail("say which column holds the right answers, with --label")
        return table[key]

    def indices(self, outputs: Trace) -> Indices:
        """Each row's index into `labels`."""
        items = outputs.items(self.output or next(iter(outputs.shapes)))
        return (items[:, 0] if items.shape[1] == 1 else items.argmax(axis=1)).astype(np.intp)

    def decode(self, outputs: Trace) -> list[Any]:
        """A label per row. Without labels: a number, or a tuple of the outputs' bits and numbers."""
        if self.labels is not None:
            indices = self.indices(outputs).tolist()
            return [self.labels[index] if 0 <= index < len(self.labels) else index for index in indices]
        items = np.hstack(
            [outputs.items(name) for name in ([self.output] if self.output else outputs.shapes)]
        )
        return items[:, 0].tolist() if items.shape[1] == 1 else list(map(tuple, items.tolist()))


def _plain_rule(port: str, circuit: Circuit, table: DataTable) -> tuple[Rule, Shape]:
    """For a port without a rule: the column of its name, or else a column for each item, in order."""
    shape, names = circuit.inputs[port], {folded(name) for name in table.names or ()}
    if folded(port) in names and not shape.is_number and 1 < shape.count <= MAX_BITS:
        return FixedPoint((port,)), Shape(bits=shape.count)  # a bus as one number, as `sim` has it
    if folded(f"{port}[0]") in names:
        return FixedPoint(tuple(f"{port}[{item}]" for item in range(shape.count))), shape
    if table.names is not None and (shape.count == 1 or len(circuit.inputs) > 1):
        return FixedPoint((port,)), shape
    shapes = dict(circuit.inputs)
    if _has_a_column_per_bit(table, circuit):
        if shape.is_number:
            log.warning(f"reading {port!r} from a column for each bit, the least significant first")
        shapes = {name: Shape(each.width) for name, each in shapes.items()}
    counts = [each.count for each in shapes.values()]
    if len(counts) == 1:
        return FixedPoint(None), shapes[port]
    if len(table.columns) != sum(counts):
        table.fail(
            f"the table has {counted(len(table.columns), 'column')}, and the circuit takes {sum(counts)}"
        )
    start = 1 + sum(counts[: list(shapes).index(port)])
    return FixedPoint(tuple(range(start, start + shapes[port].count))), shapes[port]


def _has_a_column_per_bit(table: DataTable, circuit: Circuit) -> bool:
    items, bits = np.sum([(each.count, each.width) for each in circuit.inputs.values()], axis=0)
    fits = table.names is None and items < bits == len(table.columns)
    return fits and all(np.isin(column.numbers, (0, 1)).all() for column in table.columns)
