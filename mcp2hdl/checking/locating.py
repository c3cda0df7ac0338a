"""Names the first neuron that goes wrong in a failing run, where the Verilog has a wire for it."""

from collections.abc import Iterator

import numpy as np

from ..circuit.flat import Fires, Scores, Stage
from ..names import legal
from ..netlist import Hardware, net_of
from ..readback import Gates
from ..trace import Bits
from .coverage import thresholds_per_sum
from .dice import Dice
from .machine import Machine
from .model import Model, input_width, with_controls
from .subject import Subject
from .vectors import random_vectors

Probe = tuple[str, int, int]
"""A neuron's name, its wire in the model and its literal in the Verilog."""


def _bit_name(stage: Stage, bit: int) -> str:
    if isinstance(stage.reader, Scores):
        return stage.row_name(bit // stage.reader.shape.bits)
    return stage.row_name(bit // thresholds_per_sum(stage)) if isinstance(stage.reader, Fires) else stage.name


def _from_hints(hardware: Hardware, gates: Gates) -> Iterator[Probe]:
    named = {
        net_of(bit): (name, at) for name, word in hardware.logic.wires.items() for at, bit in enumerate(word)
    }
    for stage in hardware.circuit.flat.stages:
        literals = hardware.logic.results.get((stage.name, type(stage.reader).__name__.lower()), ())
        for bit, (wire, literal) in enumerate(zip(stage.outputs.tolist(), literals, strict=False)):
            if literal is not None:
                name, at = named.get(net_of(literal), (hardware.wire_name(net_of(literal)), 0))
                if (found := gates.wire(name)) is not None and at < len(found):
                    yield _bit_name(stage, bit), wire, int(found[at])


def _from_names(subject: Subject) -> Iterator[Probe]:
    flat = subject.circuit.flat
    for stage in flat.stages:
        wires = flat.signals[stage.name]
        found = subject.gates.wire(".".join(map(legal, stage.name.split("."))))
        if found is not None and len(found) == len(wires) == len(stage.outputs):
            for bit, (wire, literal) in enumerate(zip(wires.tolist(), found.tolist(), strict=True)):
                yield _bit_name(stage, bit), wire, literal


def first_wrong_neuron(subject: Subject, run: Bits) -> str | None:
    latency, hints = subject.latency, subject.hints
    if latency and subject.circuit.clocked:
        return None
    probes = list(_from_hints(hints, subject.gates)) if hints else []
    from_hints = bool(probes)
    probes = [probe for probe in probes or _from_names(subject) if probe[2] >= 0]
    if not probes:
        return None
    names, wires, literals = zip(*probes, strict=True)
    model, machine = Model(subject.circuit), Machine(subject, np.array(literals))

    def differences(stimuli: Bits) -> Iterator[Bits]:
        """A pipeline's inputs are held until every stage has them."""
        model_state, state = model.start(stimuli.shape[2]), machine.start(stimuli.shape[2])
        for stimulus in stimuli:
            tick = model.step(model_state, stimulus)
            for _ in range(latency + 1):
                seen, state = machine.step(state, stimulus)
            model_state = tick.state
            yield seen ^ tick.wires[list(wires)]

    inverted = np.zeros(len(names), bool)
    if from_hints:  # the compiler may hold a neuron inverted, which shows on most inputs
        vectors = with_controls(random_vectors(input_width(subject.circuit), 255, Dice(0)))
        inverted = next(differences(vectors[None])).mean(axis=1) > 0.5
    for differs in differences(run[:, :, None]):
        if (wrong := differs[:, 0] != inverted).any():
            return names[wrong.argmax()]
    return None
