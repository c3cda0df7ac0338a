"""Gates wired up between their inputs and outputs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..circuit import Circuit
from . import symbols
from .gate_symbols import symbol
from .gates import Gate, Gates, NeuronGates
from .layout import Box, Diagram, Wire
from .units import Item, Unit, bits_of, delays_of, port_items_of


def circuit_gate_diagram(circuit: Circuit, units: Sequence[Unit]) -> Diagram:
    flat, gates = circuit.flat, Gates(circuit.flat.size)
    for unit in units:
        gates.add_unit(unit)
    for item, following in delays_of(circuit):
        for bit, wire in zip(bits_of(item), following, strict=True):
            gates.add("delay", (wire,), bit.wires, label=bit.name)
    inputs = [bit for item in port_items_of(circuit.inputs, flat.inputs) for bit in bits_of(item)]
    outputs = [bit for item in port_items_of(circuit.output_shapes, flat.outputs) for bit in bits_of(item)]
    sources = [symbols.terminal(bit, "input", False, inputs) for bit in inputs]
    drivers = {bit.wires[0]: box for bit, box in zip(inputs, sources, strict=True)}
    return _wired(f"The gates of {circuit.name}", drivers, gates.gates, outputs, live=False)


def neuron_gate_diagram(unit: Unit, row: int, gates: NeuronGates, live: bool) -> Diagram:
    """A live one serves every copy of a part, so it has the names from inside the part."""
    bits = [(bit, f"input{index}") for index, item in enumerate(unit.items()) for bit in bits_of(item)]
    bits += [(bit, "veto") for bit in unit.vetoes()]
    read = {wire for gate in gates.gates for wire in gate.inputs}
    links = {replace(bit, wires=(wire,)): link for wire, (bit, link) in enumerate(bits, 2) if wire in read}
    drivers = {
        bit.wires[0]: symbols.terminal(bit, "input", live, links, data_link=link)
        for bit, link in links.items()
    }
    name = replace(unit.stage, name=unit.element.name).row_name(row) if live else unit.stage.row_name(row)
    outputs = [Item(name + " next" * unit.delayed, gates.output)] if unit.fires else []
    return _wired(f"The gates of {name}", drivers, gates.gates, outputs, live)


def _looping(gates: Sequence[Gate]) -> Iterator[Gate]:
    """The flip-flops whose next value depends on their own."""
    behind = {wire: gate.inputs for gate in gates for wire in gate.outputs}
    for gate in gates:
        if gate.kind == "delay":
            seen, edge = set[int](), set(gate.inputs)
            while edge:
                seen |= edge
                edge = {source for wire in edge for source in behind.get(wire, ())} - seen
            if gate.outputs[0] in seen:
                yield gate


def _wired(
    title: str, inputs: dict[int, Box], gates: Sequence[Gate], outputs: Sequence[Item], live: bool
) -> Diagram:
    diagram = Diagram(title, (14, 34 if len(gates) < 6 else 56))
    drivers = {wire: (diagram.add(box), box.pins[0]) for wire, box in inputs.items()}
    readers: list[tuple[int, tuple[Box, int]]] = []
    for gate in gates:
        box, ins, outs = symbol(gate, live)
        diagram.add(box)
        drivers.update((wire, (box, pin)) for wire, pin in zip(gate.outputs, outs, strict=True))
        readers += [(wire, (box, pin)) for wire, pin in zip(gate.inputs, ins, strict=True)]
    # A wire that ran back from a flip-flop would cross the gates, so its name stands for it.
    names = {
        gate.outputs[0]: diagram.add(symbols.terminal(Item(gate.label, gate.outputs), "delay", live))
        for gate in _looping(gates)
    }
    starts = [
        (names[wire], names[wire].pins[0]) if wire in names else drivers.get(wire) for wire, _ in readers
    ]
    for item in outputs:
        box = diagram.add(symbols.terminal(item, "output", live, outputs))
        readers.append((item.wires[0], (box, box.pins[0])))
        starts.append(drivers.get(item.wires[0]))
    for (wire, end), start in zip(readers, starts, strict=True):
        if start is None:  # a constant, drawn beside each reader
            box = diagram.add(symbols.terminal(Item(str(wire), (wire,)), "tap", live=False))
            start = box, box.pins[0]
        diagram.wires.append(Wire(start, end, {"data_word": wire if live else None}))
    return diagram
