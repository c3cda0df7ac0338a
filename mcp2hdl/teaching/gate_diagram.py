"""Gates wired up between their inputs and outputs."""

from collections.abc import Sequence
from dataclasses import replace

from ..circuit import Circuit
from . import symbols
from .gate_symbols import symbol
from .gates import Gate, Gates, NeuronGates
from .layout import Box, Diagram, Wire
from .units import Item, Unit, bits_of, delays_of, port_items


def circuit_gate_diagram(circuit: Circuit, units: Sequence[Unit]) -> Diagram:
    flat, gates = circuit.flat, Gates(circuit.flat.size)
    for unit in units:
        gates.add_unit(unit)
    for item, following in delays_of(circuit):
        for bit, wire in zip(bits_of(item), following, strict=True):
            gates.add("delay", (wire,), bit.wires, label=bit.name)
    inputs, outputs = (
        [
            bit
            for name in wires
            for item in port_items(name, shapes[name], wires[name].tolist())
            for bit in bits_of(item)
        ]
        for shapes, wires in ((circuit.inputs, flat.inputs), (circuit.output_shapes, flat.outputs))
    )
    sources = [symbols.terminal(bit, "input", live=False) for bit in inputs]
    drivers = {bit.wires[0]: box for bit, box in zip(inputs, sources, strict=True)}
    return _wired(f"The gates of {circuit.name}", drivers, gates.gates, outputs, live=False)


def neuron_gate_diagram(unit: Unit, row: int, gates: NeuronGates, live: bool) -> Diagram:
    """A live one serves every copy of a part, so it has the names from inside the part."""
    bits = [(bit, f"input{index}") for index, item in enumerate(unit.items()) for bit in bits_of(item)]
    bits += [(bit, "veto") for bit in unit.vetoes()]
    read = {wire for gate in gates.gates for wire in gate.inputs}
    drivers = {
        wire: symbols.terminal(replace(bit, wires=(wire,)), "input", live, data_link=link)
        for wire, (bit, link) in enumerate(bits, 2)
        if wire in read
    }
    name = replace(unit.stage, name=unit.element.name).row_name(row) if live else unit.stage.row_name(row)
    outputs = [Item(name + " next" * unit.delayed, gates.output)] if unit.fires else []
    return _wired(f"The gates of {name}", drivers, gates.gates, outputs, live)


def _wired(
    title: str, inputs: dict[int, Box], gates: Sequence[Gate], outputs: Sequence[Item], live: bool
) -> Diagram:
    diagram = Diagram(title, (14, 34))
    drivers = {wire: (diagram.add(box), box.pins[0]) for wire, box in inputs.items()}
    readers: list[tuple[int, tuple[Box, int]]] = []
    for gate in gates:
        box, ins, outs = symbol(gate, live)
        diagram.add(box)
        drivers.update((wire, (box, pin)) for wire, pin in zip(gate.outputs, outs, strict=True))
        readers += [(wire, (box, pin)) for wire, pin in zip(gate.inputs, ins, strict=True)]
    for item in outputs:
        box = diagram.add(symbols.terminal(item, "output", live))
        readers.append((item.wires[0], (box, box.pins[0])))
    for wire, end in readers:
        start = drivers.get(wire)
        if start is None:  # a constant, drawn beside each reader
            box = diagram.add(symbols.terminal(Item(str(wire), (wire,)), "tap", live=False))
            start = box, box.pins[0]
        diagram.wires.append(Wire(start, end, {"data_word": wire if live else None}))
    return diagram
