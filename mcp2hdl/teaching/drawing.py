"""Pictures that stand alone, for slides and notebooks."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..circuit import Circuit
from ..diagnostics import InputError, log
from ..files import write_files
from ..loading import Source, load
from .gate_diagram import circuit_gate_diagram, neuron_gate_diagram
from .gates import bits_to_add, neuron_gates
from .layout import Diagram
from .markup import web_source
from .neuron_diagram import MOST_WIRES, fits, neuron_diagram, single_neuron_diagram
from .notebook import Picture
from .output import output_path
from .summary_diagram import summary_diagram
from .units import Unit, find_neuron, units_of

LEVELS = ("neuron", "gate", "layer")
MOST_GATES = 300


def draw(
    spec: Source, output: Path | str | None = None, *, level: str = "neuron", neuron: str | None = None
) -> Picture:
    """Return an SVG picture of a circuit, or of one `neuron` of it, and write it to `output` if given.

    `level` is "neuron", "gate" or "layer". A circuit with too many neurons to read is drawn by layer.
    """
    if level not in LEVELS:
        raise InputError(f"there is no level {level!r}; choose from {', '.join(LEVELS)}")
    spec = load(spec)
    path = None if output is None else output_path(output, spec, ".svg")
    units = units_of(spec.circuit)
    if neuron is not None:
        diagram = _one_neuron(*find_neuron(units, neuron), level)
    elif level == "gate":
        diagram = _all_gates(spec.circuit, units)
    elif level == "neuron" and fits(spec.circuit, units):
        diagram = neuron_diagram(spec.circuit, units, live=False)
    else:
        if level == "neuron" and path is not None:
            log.warning("the circuit is too large to show each neuron, so the picture has a box per layer")
        diagram = summary_diagram(spec.circuit, units, live=False)
    svg = diagram.svg(web_source("diagram.css")) + "\n"
    if path is not None:
        write_files({path: svg})
    return Picture(svg)


def notebook_view(spec: Source) -> dict[str, str]:
    """What Jupyter shows for a `Circuit` or a `Spec`."""
    return {"image/svg+xml": str(draw(spec))}


def _refuse_past(limit: int, size: int, subject: str, things: str, remedy: str) -> None:
    if size > limit:
        raise InputError(f"{subject} has {size:,} {things}, and a picture takes up to {limit}; {remedy}")


def _one_neuron(unit: Unit, row: int, level: str) -> Diagram:
    subject, remedy = repr(unit.stage.row_name(row)), "`explain` lists its weights"
    vetoes = len(unit.veto_wires)
    if level == "layer":
        raise InputError("one neuron is drawn at neuron or gate level")
    if level == "neuron":
        inputs = sum(map(unit.is_wired, unit.form.weights[row].tolist())) + vetoes
        _refuse_past(MOST_WIRES, inputs, subject, "inputs", remedy)
        return single_neuron_diagram(unit, row)
    _refuse_past(MOST_GATES, bits_to_add(unit, row) + vetoes, subject, "bits to add", remedy)
    return neuron_gate_diagram(unit, row, neuron_gates(unit, row), live=False)


def _all_gates(circuit: Circuit, units: Sequence[Unit]) -> Diagram:
    flat = circuit.flat
    size = len(flat.state) + sum(map(len, (*flat.inputs.values(), *flat.outputs.values())))
    for unit in units:
        size += unit.form.thresholds.size * (1 + len(unit.veto_wires))
        if size > MOST_GATES:  # no need to be exact
            size += int(np.count_nonzero(unit.stage.weights))
        else:
            size += sum(bits_to_add(unit, row) for row in range(unit.rows))
    remedy = "draw one neuron with --neuron, or the layers with --level layer"
    _refuse_past(MOST_GATES, size, "the circuit", "or so gates and pins", remedy)
    return circuit_gate_diagram(circuit, units)
