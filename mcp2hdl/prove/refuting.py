"""Inputs on which the Verilog differs from the spec."""

from collections.abc import Collection, Sequence

import numpy as np

from ..circuit import Circuit
from ..readback import FALSE
from ..reference import evaluate
from ..trace import Trace
from .deciding import Deadline, settle
from .graph import Graph, Word
from .plain import plain_gates
from .timing import Machine

MOST_TICKS = 32


def _input_bits(circuit: Circuit, machine: Machine) -> list[int]:
    return [literal >> 1 for name in circuit.inputs for literal in machine.inputs[name]]


def _trace(circuit: Circuit, ticks: Sequence[Word], ones: Collection[int]) -> Trace:
    """Each tick has the nodes of the input bits, and last that of the reset."""
    matrix = np.array([[node in ones for node in tick] for tick in ticks], np.uint8)
    return Trace.from_matrix(circuit.inputs, matrix[:, :-1], matrix[:, -1] if circuit.clocked else None)


def failing_row(circuit: Circuit, machine: Machine, ones: Collection[int]) -> Trace | None:
    """The inputs among `ones`, if the outputs differ on them in the first tick."""
    inputs = [*_input_bits(circuit, machine), machine.reset >> 1]
    known = {node: stored.initial for node, stored in machine.registers.items()}
    known |= {node: int(node in ones) for node in inputs}
    row = _trace(circuit, [inputs], ones)
    shown = [literal for name in circuit.outputs for literal in machine.outputs[name]]
    seen = zip(
        machine.graph.constants(shown, known), evaluate(circuit, row).matrix()[0].tolist(), strict=True
    )
    return row if any(value not in (None, wanted) for value, wanted in seen) else None


def failing_run(circuit: Circuit, machine: Machine, deadline: Deadline) -> Trace | None:
    """The shortest run from the start in whose last tick the outputs differ, up to `MOST_TICKS`."""
    flat, spec, graph = circuit.flat, plain_gates(circuit.flat, deadline), Graph()
    given = [bit >> 1 for word in (*spec.inputs.values(), spec.state) for bit in word]
    wanted = [literal for name in circuit.outputs for literal in spec.outputs[name]]
    shown = [literal for name in circuit.outputs for literal in machine.outputs[name]]
    ports, registers = [*_input_bits(circuit, machine), machine.reset >> 1], machine.registers
    state = initial = flat.initial_state.tolist()
    held, ticks = [stored.initial for stored in registers.values()], []
    for _ in range(MOST_TICKS):
        *inputs, reset = tick = [graph.free() if node else FALSE for node in ports]
        ticks.append([literal >> 1 for literal in tick])
        ours = graph.copy(spec.graph, wanted + spec.next_state, dict(zip(given, inputs + state, strict=True)))
        theirs = graph.copy(
            machine.graph,
            shown + [stored.following for stored in registers.values()],
            dict(zip([*ports, *registers], tick + held, strict=True)),
        )
        if (ones := settle(graph, list(zip(ours[: len(shown)], theirs, strict=False)), deadline)) is not None:
            return _trace(circuit, ticks, ones)
        state = [graph.choose(reset, *pair) for pair in zip(initial, ours[len(shown) :], strict=True)]
        held = theirs[len(shown) :]
    return None
