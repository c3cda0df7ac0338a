"""Give a model ports and names: a circuit, and the encoder that feeds it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from ..circuit import Bus, Circuit, Element, Layer, Neuron, Shape, Winner
from ..circuit.shapes import Integers
from ..encoder import Categories, ColumnKey, Cuts, Encoder, IsMissing, Label, Rule
from ..encoder.columns import column_name
from ..names import Namespace
from .model import Feature, Model, Term, Unit
from .variables import Variable


@dataclass(frozen=True)
class Frame:
    """What surrounds a model. With `raw_inputs`, the variables themselves are the ports."""

    name: str
    variables: Sequence[Variable]
    labels: tuple[Label, ...]
    label_column: ColumnKey | None = None
    table_width: int | None = None
    raw_inputs: bool = False

    def assemble(self, model: Model) -> tuple[Circuit, Encoder]:
        parts = _Parts(self, model)
        by_position = any(isinstance(variable.column, int) for variable in self.variables)
        width = self.table_width if by_position else None
        circuit = Circuit(self.name, parts.inputs, [parts.output], parts.elements)
        return circuit, Encoder(parts.rules, self.labels, label_column=self.label_column, table_width=width)


class _Parts:
    def __init__(self, frame: Frame, model: Model) -> None:
        self.frame = frame
        self.names = Namespace(("clk", "rst", "ce", frame.name))
        self.inputs: dict[str, Shape] = {}
        self.rules: dict[str, Rule] = {}
        self.elements: list[Element] = []
        self.sizes: dict[str, int] = {}
        self.places: dict[Term, tuple[str, Sequence[int]]] = {}  # a signal, and the term's items in it
        self.output = self.names.claim(frame.label_column if isinstance(frame.label_column, str) else "label")
        # A model that reads nothing still needs a port, to be a circuit that can be built and run.
        features = model.features or [Feature(0)]
        for _, group in groupby(features, lambda feature: frame.variables[feature.variable].column):
            self._add_column(list(group))
        self._add_units(model.units)
        rows = self._weights(model.terms, model.weights) or {next(iter(self.inputs)): 0 * model.bias[:, None]}
        if len(model.weights) == 1:
            self.elements.append(_neuron(self.output, rows, -model.bias[0]))
        else:
            self.elements.append(Winner(self.output, list(rows), np.hstack(list(rows.values())), model.bias))

    def _port(self, name: str, rule: Rule, shape: Shape) -> str:
        name = self.names.claim(name)
        self.inputs[name], self.rules[name] = shape, rule
        return name

    def _element(self, element: Element) -> str:
        self.elements.append(replace(element, name=self.names.claim(element.name)))
        return self.elements[-1].name

    def _place(self, signal: str, terms: Sequence[Term], items_each: int = 1) -> None:
        self.sizes[signal] = len(terms) * items_each
        for index, term in enumerate(terms):
            self.places[term] = signal, range(index * items_each, (index + 1) * items_each)

    def _add_column(self, features: list[Feature]) -> None:
        categories: dict[Feature, Label] = {}
        for index, group in groupby(features, lambda feature: feature.variable):
            variable, members = self.frame.variables[index], list(group)
            name, rule = column_name(variable.column), variable.rule
            if isinstance(rule, Categories):
                categories[members[0]] = rule.categories[0]
            elif variable.shape.is_number:
                self._add_number(variable, members)
            else:
                suffix = "_missing" if isinstance(rule, IsMissing) else ""
                self._place(self._port(name + suffix, rule, variable.shape), members)
        if categories:
            rule = Categories((variable.column,), tuple(categories.values()))
            self._place(self._port(f"{name}_is", rule, Shape(len(categories))), list(categories))

    def _add_number(self, variable: Variable, features: list[Feature]) -> None:
        name, grid, bits = column_name(variable.column), variable.grid, variable.shape.bits
        levels = [feature for feature in features if not feature.cut]
        dropped = 0 if self.frame.raw_inputs or not levels else levels[0].shift
        if levels or self.frame.raw_inputs:
            port = self._port(name, replace(grid, step=grid.step * 2**dropped), Shape(bits=bits - dropped))
        for level in levels:
            top = f"{port}[{level.shift - dropped}..{bits - dropped - 1}]"
            bus = Bus(f"{name}_top{bits - level.shift}", top, number=True)
            self._place(port if level.shift == dropped else self._element(bus), [level])
        for below, test in (False, "at_least"), (True, "below"):
            if not (group := [each for each in features if each.cut and each.below == below]):
                continue
            if self.frame.raw_inputs:
                thresholds = [1 - each.cut if below else each.cut for each in group]
                signal = self._element(Layer(f"{name}_{test}", port, [[-1 if below else 1]], [thresholds]))
            else:
                cuts = tuple(variable.value_at(each.cut) for each in group)
                rule = Cuts(grid.columns, test, (cuts,), missing=grid.missing)
                signal = self._port(f"{name}_{test}", rule, Shape(len(group)))
            self._place(signal, group)

    def _add_units(self, units: list[Unit]) -> None:
        counting = [unit for unit in units if len(unit.thresholds) > 1 and not unit.parity]
        if counting:
            features = sorted({feature for unit in counting for feature in unit.features})
            known = [dict(zip(unit.features, unit.weights, strict=True)) for unit in counting]
            rows = self._weights(features, np.array([[row.get(f, 0) for f in features] for row in known]))
            thresholds = [unit.thresholds for unit in counting]
            layer = Layer("hidden", list(rows), np.hstack(list(rows.values())), thresholds, count=True)
            self._place(self._element(layer), counting)
        for number, unit in enumerate((unit for unit in units if unit not in self.places), 1):
            rows = self._weights(unit.features, np.array([unit.weights]))
            element: Element = _neuron(f"pattern_{number}", rows, unit.thresholds[0])
            if unit.parity:
                element = Layer(
                    "ones_at_least", list(rows), np.hstack(list(rows.values())), [unit.thresholds]
                )
            self._place(self._element(element), [unit], len(unit.thresholds))

    def _weights(self, terms: Iterable[Term], weights: Integers) -> dict[str, Integers]:
        """For each signal that is read, a row of weights per neuron. Signs alternate over a parity's bits."""
        rows: dict[str, Integers] = {}
        for term, column in zip(terms, weights.T, strict=True):
            signal, items = self.places[term]
            block = rows.setdefault(signal, np.zeros((len(weights), self.sizes[signal]), int))
            block[:, items] += np.outer(column, (-1) ** np.arange(len(items)))
        return {signal: rows[signal] for signal in self.sizes if signal in rows}


def _neuron(name: str, rows: dict[str, Integers], threshold: int) -> Neuron:
    weights = {signal: row[0] if row.size > 1 else row[0, 0] for signal, row in rows.items()}
    return Neuron(name, weights, threshold=threshold)
