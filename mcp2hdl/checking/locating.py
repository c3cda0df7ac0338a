"""Names the first neuron that goes wrong in a failing run, among those that have a wire in the Verilog.

A wire is known by the neuron's name. The compiler's own wires have numbers, which move with any change to
the spec, so there a neuron is wrong if no gate at all behaves like it, over many runs beside the failing one.
"""

from collections.abc import Iterator

import numpy as np

from ..circuit.flat import Fires, Scores, Stage
from ..names import legal
from ..netlist import Hardware, net_of
from ..trace import Bits
from .coverage import thresholds_per_sum
from .dice import Dice
from .engine import Packed, pack
from .machine import Machine
from .model import Model, with_controls
from .subject import Subject
from .vectors import sample

_LANES, _MOST_VALUES = (256, 2048), 1 << 27
_MOST_SUSPECTS = 64


def _bit_name(stage: Stage, bit: int) -> str:
    if isinstance(stage.reader, Scores):
        return stage.row_name(bit // stage.reader.shape.bits)
    return stage.row_name(bit // thresholds_per_sum(stage)) if isinstance(stage.reader, Fires) else stage.name


def _built(hardware: Hardware) -> Iterator[int]:
    """The model's wires that the compiler does not merge into a later cell."""
    nets = {net_of(literal) for node in hardware.cells.nodes for literal in node.outputs}
    for stage in hardware.circuit.flat.stages:
        literals = hardware.logic.results.get((stage.name, type(stage.reader).__name__.lower()), ())
        for wire, literal in zip(stage.outputs.tolist(), literals, strict=False):
            if literal is not None and (hardware.options.textbook or net_of(literal) in nets):
                yield wire


def _named(subject: Subject) -> Iterator[tuple[int, int]]:
    """The model's wires that have a namesake in the Verilog, each with its literal."""
    flat = subject.circuit.flat
    for stage in flat.stages:
        wires = flat.signals[stage.name]
        found = subject.gates.wire(".".join(map(legal, stage.name.split("."))))
        if found is not None and len(found) == len(wires) == len(stage.outputs):
            yield from (
                (w, each) for w, each in zip(wires.tolist(), found.tolist(), strict=True) if each >= 0
            )


def _patterns(values: Bits) -> Packed:
    """The same for a wire and its inverse."""
    return pack(values ^ values[:, :1])


def _unmatched(wires: Bits, gates: Bits) -> list[int]:
    """The rows of `wires` that no gate equals: if it can be told, those that are wrong in the first lane."""
    wanted, present = _patterns(wires), _patterns(gates)
    known = set(map(bytes, present))
    missing = [row for row, pattern in enumerate(wanted) if bytes(pattern) not in known]

    def nearest_differs_first(row: int) -> bool:
        distances = np.bitwise_count(present ^ wanted[row]).sum(axis=1)
        return bool(wires.shape[1] - distances.max() <= distances.min())

    return list(filter(nearest_differs_first, missing[:_MOST_SUSPECTS])) or missing


def first_wrong_neuron(subject: Subject, run: Bits) -> str | None:
    circuit, gates = subject.circuit, subject.gates
    if subject.latency and circuit.clocked:
        return None
    names = {w: _bit_name(s, bit) for s in circuit.flat.stages for bit, w in enumerate(s.outputs.tolist())}
    named = dict(_named(subject))
    nameless = [wire for wire in _built(subject.hardware) if wire not in named] if subject.is_ours else []
    dice, lanes = Dice(0), int(np.clip(_MOST_VALUES // len(gates), *_LANES)) if nameless else 1
    others = with_controls(sample(circuit, lanes, dice))
    model, machine = Model(circuit), Machine(subject, 2 * np.arange(len(gates)))
    model_state, state = model.start(lanes), machine.start(lanes)
    for row in run:
        stimulus = np.column_stack([row, others[:, dice.order(lanes)[1:]]])
        tick = model.step(model_state, stimulus)
        for _ in range(subject.latency + 1):  # a pipeline's inputs are held until every stage has them
            seen, state = machine.step(state, stimulus)
        model_state = tick.state
        wrong = {wire for wire, each in named.items() if seen[each >> 1, 0] ^ each & 1 != tick.wires[wire, 0]}
        wrong.update(nameless[index] for index in _unmatched(tick.wires[nameless], seen))
        if wrong:
            return next(name for wire, name in names.items() if wire in wrong)
    return None
