"""A large circuit as a box for each layer."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..circuit import Circuit, Shape
from ..diagnostics import counted
from . import symbols
from .layout import Box, Diagram, Wire
from .markup import signed
from .units import Unit, delays_of

_MOST_GROUPS = 8
_MOST_ARROWS = 14
_MOST_PORTS = 6


def summary_diagram(circuit: Circuit, units: Sequence[Unit], live: bool) -> Diagram:
    flat = circuit.flat
    diagram = Diagram(f"The layers of {circuit.name}", (18, 44))
    driver = np.full(flat.size, -1)
    reads: list[list[int]] = []

    def add(box: Box, driven: list[int], read: list[int]) -> None:
        driver[driven] = len(diagram.boxes)
        diagram.add(box)
        reads.append(read)

    def add_ports(kind: str) -> None:
        shapes, wires = (
            (circuit.inputs, flat.inputs) if kind == "input" else (circuit.output_shapes, flat.outputs)
        )
        groups = {name: (shape, wires[name].tolist()) for name, shape in shapes.items()}
        if len(groups) > _MOST_PORTS:
            joined = [wire for _, word in groups.values() for wire in word]
            groups = {counted(len(groups), kind): (Shape(len(joined)), joined)}
        for name, (shape, word) in groups.items():
            driven, read = (word, []) if kind == "input" else (list[int](), word)
            add(symbols.block(name, [_size(shape)], kind), driven, read)

    add_ports("input")
    for name, members in _groups(circuit, units).items():
        group = [units[index] for index in members]
        last = "tally" if live and any(unit.fires for unit in group) else ""
        places = tuple(members) if live else None
        add(
            symbols.block(name, _notes(group), "layer", last, data_units=places),
            [wire for unit in group for wire in unit.held],
            [wire for unit in group for wire in (*unit.stage.sources.tolist(), *unit.veto_wires)],
        )
    if delays := [(item, following) for item, following in delays_of(circuit) if driver[item.wires[0]] < 0]:
        held = [wire for item, _ in delays for wire in item.wires]
        name = delays[0][0].name if len(delays) == 1 else counted(len(delays), "delay")
        box = symbols.block(name, [f"{counted(len(held), 'bit')} held"], "delay")
        add(box, held, [wire for _, following in delays for wire in following])
    add_ports("output")
    arrows = [
        (start, end)
        for end, read in enumerate(reads)
        for start in np.unique(driver[read]).tolist()
        if start not in (-1, end)
    ]
    for ends in arrows if len(arrows) <= _MOST_ARROWS else _without_shortcuts(arrows):
        start, end = (diagram.boxes[index] for index in ends)
        diagram.wires.append(Wire((start, start.pins[0]), (end, end.pins[0]), tip="arrow"))
    return diagram


def _without_shortcuts(arrows: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Leave out each arrow that has a longer way forwards beside it. Arrows are sorted by their ends."""
    behind: defaultdict[int, set[int]] = defaultdict(set)
    far_behind: defaultdict[int, set[int]] = defaultdict(set)
    for start, end in arrows:
        if start < end:
            far_behind[end] |= behind[start]
            behind[end] |= behind[start] | {start}
    return [(start, end) for start, end in arrows if start not in far_behind[end]]


def _size(shape: Shape) -> str:
    if shape.is_number:
        return f"{counted(shape.count, 'number')} of {counted(shape.bits, 'bit')}"
    return counted(shape.count, "bit")


def _groups(circuit: Circuit, units: Sequence[Unit]) -> dict[str, list[int]]:
    """By the spec's own layers and parts if they are few, else by distance from the inputs."""
    groups: dict[str, list[int]] = {}
    for index, unit in enumerate(units):
        groups.setdefault(str(unit.stage.key[-1]), []).append(index)
    if len(groups) <= _MOST_GROUPS:
        return groups
    depth_of_wire, depths = np.zeros(circuit.flat.size, int), []
    for unit in units:
        depth = depth_of_wire[[*unit.stage.sources, *unit.veto_wires]].max(initial=0)
        depth_of_wire[[*unit.stage.outputs, *unit.counts]] = depth + 1
        depths.append(int(depth))
    deepest = max(depths) + 1
    span, groups = -(-deepest // _MOST_GROUPS), {}
    for index, depth in enumerate(depths):
        first = depth // span * span + 1
        last = min(first + span - 1, deepest)
        groups.setdefault(f"layer {first}" if first == last else f"layers {first} to {last}", []).append(
            index
        )
    return groups


def _notes(group: Sequence[Unit]) -> list[str]:
    neurons = sum(unit.rows for unit in group if unit.fires)
    sums = sum(unit.rows for unit in group) - neurons
    notes = [counted(count, noun) for count, noun in ((neurons, "neuron"), (sums, "sum")) if count]
    weights = np.concatenate([unit.form.weights.ravel() for unit in group])
    weights = weights[weights != 0]
    if count := weights.size:
        lowest, highest = signed(weights.min()), signed(weights.max())
        span = f"all {lowest}" if lowest == highest else f"from {lowest} to {highest}"
        notes += [counted(count, "weight"), span]
    return notes
