"""What the page's script needs to run a circuit.

A form holds the numbers of an element, which all copies of a part share; a unit is one copy's wiring.
Whole numbers travel as text, since JSON's own lose digits in a browser.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..circuit import Neuron, Shape, Winner
from ..circuit.flat import Wires
from ..spec import Spec
from ..spec.expectations import Cases
from .gate_diagram import neuron_gate_diagram
from .gates import bits_to_add, neuron_gates
from .losses import loss_curves
from .spec_template import spec_templates
from .units import Unit
from .verilog_lines import verilog_lines

Json = dict[str, Any]

MOST_BITS_TO_ADD = 150
_BYTES_OF_GATES = 300_000
_MOST_FOR_VERILOG = 1000
_MOST_TICKS = 256
_MOST_SCENARIOS = 8


def page_data(spec: Spec, units: Sequence[Unit], selected: tuple[Unit, int] | None) -> Json:
    circuit, flat, encoder = spec.circuit, spec.circuit.flat, spec.encoder
    first_copies: dict[object, Unit] = {}
    originals = [first_copies.setdefault((unit.owner, unit.element.name), unit) for unit in units]
    numbers = {unit: number for number, unit in enumerate(first_copies.values())}
    form_numbers = {unit.element: numbers[first] for unit, first in zip(units, originals, strict=True)}
    forms = list(map(_form, numbers))
    for unit, curve in loss_curves(spec, units).items():
        forms[form_numbers[unit.element]]["losses"] = [(str(threshold), loss) for threshold, loss in curve]
    start = None
    if units:
        unit, row = selected or _first_to_show(spec, units)
        start = units.index(unit), row
        _add_gates(forms, numbers, originals[start[0]], row)

    inputs, outputs = _ports(flat.inputs, circuit.inputs), _ports(flat.outputs, circuit.output_shapes)
    if encoder is not None:
        for port in inputs:
            if port["name"] in encoder.inputs:
                port["features"] = encoder.describe(port["name"], circuit.inputs[port["name"]])
        if encoder.labels is not None:
            answer = circuit.outputs.index(encoder.output) if encoder.output else 0
            outputs[answer]["labels"] = list(map(str, encoder.labels))
    lines = sum(np.count_nonzero(unit.form.weights) + unit.form.thresholds.size + unit.rows for unit in units)
    return {
        "size": flat.size,
        "inputs": inputs,
        "outputs": outputs,
        "stored": _ports(flat.stored, {name: circuit.shape_of(name) for name in flat.stored}),
        "state": flat.state.tolist(),
        "nextState": flat.next_state.tolist(),
        "initialState": flat.initial_state.tolist(),
        "forms": forms,
        "units": [_unit(unit, form_numbers[unit.element]) for unit in units],
        "selected": start,
        "verilog": verilog_lines(circuit, units)
        if 0 < lines <= _MOST_FOR_VERILOG - len(flat.state)
        else None,
        "files": spec_templates(spec, form_numbers),
        "scenarios": _scenarios(spec) if circuit.clocked else [],
    }


def _spelt(numbers: Iterable[int]) -> str:
    return " ".join(map(str, numbers))


def _ports(wires: Mapping[str, Wires], shapes: Mapping[str, Shape]) -> list[Json]:
    return [{"name": name, "wires": word.tolist(), **vars(shapes[name])} for name, word in wires.items()]


def _form(unit: Unit) -> Json:
    element, form = unit.element, unit.form
    described: Json = {
        "name": element.name,
        "kind": element.kind,
        "items": [(item.name, len(item.wires), int(item.signed)) for item in unit.items()],
        "vetoes": [item.name for item in unit.vetoes()],
        "weights": list(map(_spelt, form.weights.tolist())),
        "thresholds": list(map(_spelt, form.thresholds.tolist())),
        "bias": _spelt(form.bias.tolist()),
        "gates": {},
    }
    if isinstance(element, Winner):
        described["oneHot"] = element.one_hot
    elif isinstance(element, Neuron):
        references = zip([*element.weights, *element.excite], form.sources, strict=True)
        described["references"] = [(name, source.shape.count) for name, source in references]
    return described


def _unit(unit: Unit, form: int) -> Json:
    return {
        "name": unit.stage.name,
        "form": form,
        "sources": unit.stage.sources.tolist(),
        "veto": unit.veto_wires,
        "outputs": unit.stage.outputs.tolist(),
        "counts": unit.counts,
        "delayed": unit.delayed,
    }


def _first_to_show(spec: Spec, units: Sequence[Unit]) -> tuple[Unit, int]:
    """The neuron behind the first output, or else the first one with gates to show."""
    wire = int(next(iter(spec.circuit.flat.outputs.values()))[0])
    neurons = [unit for unit in units if unit.fires] or units
    for unit in neurons:
        if wire in unit.held:
            return unit, unit.held.index(wire) * unit.rows // len(unit.held)
    return next((unit for unit in neurons if bits_to_add(unit, 0) <= MOST_BITS_TO_ADD), neurons[0]), 0


def _add_gates(forms: Sequence[Json], numbers: Mapping[Unit, int], first: Unit, first_row: int) -> None:
    """As many neurons as keep the page small, the selected one first. None is one too large to draw."""
    budget = _BYTES_OF_GATES
    for unit, row in [(first, first_row), *((each, row) for each in numbers for row in range(each.rows))]:
        if budget <= 0:
            return
        drawn, size = forms[numbers[unit]]["gates"], bits_to_add(unit, row) + len(unit.veto_wires)
        if size > MOST_BITS_TO_ADD:
            drawn[row] = None
        elif row not in drawn:
            gates = neuron_gates(unit, row)
            svg = neuron_gate_diagram(unit, row, gates, live=True).svg()
            budget -= len(svg)
            drawn[row] = {
                "svg": svg,
                "gates": [(gate.kind, gate.inputs, gate.outputs) for gate in gates.gates],
                "size": gates.size,
                "total": gates.total,
                "shift": str(gates.shift),
            }


def _scenarios(spec: Spec) -> list[Json]:
    """The inputs of the spec's own traces, to play on the page."""
    circuit, scenarios = spec.circuit, []
    for number, expectation in enumerate(spec.expectations[:_MOST_SCENARIOS], 1):
        trace = Cases(expectation, circuit.inputs, circuit.output_shapes, True).inputs
        if 0 < len(trace) <= _MOST_TICKS:
            resets = [False] * len(trace) if trace.reset is None else trace.reset.tolist()
            rows = ["".join(map(str, row)) for row in trace.matrix().tolist()]
            ticks = list(zip(rows, resets, strict=True))
            scenarios.append({"name": expectation.name or f"the spec's trace {number}", "ticks": ticks})
    return scenarios
