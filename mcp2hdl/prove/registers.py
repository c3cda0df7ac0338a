"""Pair the spec's state with the Verilog's registers, for induction.

The paired bits start equal. If that makes the outputs and the next values equal, they stay so for ever.
A bit without a partner is free on either side, so no pairing can prove what is false.
"""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from ..circuit import Circuit
from ..circuit.flat import FlatCircuit
from ..readback import FALSE, Gates
from ..reference import Reference
from .deciding import Deadline
from .graph import lanes_of
from .guessing import named_bits
from .sweeping import LANES, packed, random_rows
from .timing import Machine, Stored

_TICKS = 40


def paired(flat: FlatCircuit, machine: Machine, nodes: Mapping[int, int | None]) -> dict[int, Stored]:
    """By the spec's wire, each register that `nodes` proposes, inverted if it starts with the other value."""
    pairs, registers = {}, {0: Stored(FALSE, FALSE, 0), **machine.registers}
    for wire, initial in zip(flat.state.tolist(), flat.initial_state.tolist(), strict=True):
        if (node := nodes.get(wire)) is not None and (stored := registers.get(node)):
            inverted = initial ^ stored.initial
            pairs[wire] = Stored(stored.literal ^ inverted, stored.following ^ inverted, initial)
    return pairs


def alike_registers(circuit: Circuit, gates: Gates, machine: Machine, deadline: Deadline) -> dict[int, int]:
    """For each wire of state, a register that changes with it in random runs; its namesake first."""
    flat, alike = circuit.flat, defaultdict(list)
    if not len(flat.state):
        return {}
    wanted, seen = _histories(circuit, machine, deadline)
    for node, history in seen.items():
        alike[history].append(node)
    namesakes: dict[int, list[int]] = defaultdict(list)
    for name, wires in flat.stored.items():
        for suffix in "_q", "":
            for wire, literal in zip(
                wires.tolist(), named_bits(gates, machine, name, len(wires), suffix), strict=True
            ):
                namesakes[wire] += [] if literal is None else [literal >> 1]
    found: dict[int, int] = {}
    for wire, history in wanted.items():
        if nodes := alike[history]:
            found[wire] = next((node for node in namesakes[wire] if node in nodes), nodes[0])
            nodes.append(nodes.pop(nodes.index(found[wire])))  # the next wire tries another
    return found


def _histories(
    circuit: Circuit, machine: Machine, deadline: Deadline
) -> tuple[dict[int, int], dict[int, int]]:
    """A digest of when each of the spec's wires and each register differs from its initial value."""
    flat, graph, rng, model = circuit.flat, machine.graph, np.random.default_rng(0), Reference(circuit)
    inputs = [literal >> 1 for name in flat.inputs for literal in machine.inputs[name]]
    stored = {**machine.registers, 0: Stored(FALSE, FALSE, 0)}
    gates = graph.cone(each.following for each in stored.values())[0]
    state = initial = np.repeat(flat.initial_state[:, None], LANES, axis=1)
    values = [0] * len(graph)
    changed, wanted, seen = (
        dict.fromkeys(stored, 0),
        dict.fromkeys(flat.state.tolist(), 0),
        dict.fromkeys(stored, 0),
    )
    for _ in range(_TICKS):
        deadline.check()
        rows = random_rows(len(inputs), rng)
        state = model.settle(rows, state)[flat.next_state]
        for node, lanes in (
            *zip(inputs, packed(rows), strict=True),
            *((n, changed[n] ^ -stored[n].initial) for n in stored),
        ):
            values[node] = lanes
        graph.evaluate(gates, values)
        changed = {n: (lanes_of(values, r.following) ^ -r.initial) % (1 << LANES) for n, r in stored.items()}
        seen = {node: hash((digest, changed[node])) for node, digest in seen.items()}
        wanted = {
            wire: hash((wanted[wire], lanes))
            for wire, lanes in zip(wanted, packed(state ^ initial), strict=True)
        }
    return wanted, seen
