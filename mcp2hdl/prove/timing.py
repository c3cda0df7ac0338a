"""Take the clock enable and the pipeline out of Verilog that has been read back.

What is left has only the registers of state, and gives at once the outputs that the Verilog gives
`latency` ticks later. A node of stage s is seen s ticks late. So a pipeline register of stage s is its
own input in stage s - 1, and a register of state starts with the value that it has after s ticks.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..names import PortNames
from ..readback import FALSE, INPUT, STATE, TRUE, Gates
from .deciding import Deadline, settle
from .graph import Graph


class Obstacle(Exception):
    """Its argument says why there is no proof."""


@dataclass(frozen=True)
class Stored:
    literal: int
    following: int
    initial: int


@dataclass(frozen=True, eq=False)
class Machine:
    """Ports have the spec's names. `literals` has what the nodes of the `Gates` became."""

    graph: Graph
    inputs: Mapping[str, list[int]]
    outputs: Mapping[str, list[int]]
    reset: int
    registers: Mapping[int, Stored]
    """By node."""
    literals: Mapping[int, int]

    def translated(self, literal: int) -> int | None:
        known = self.literals.get(literal >> 1)
        return None if known is None else known ^ literal & 1


def machine_of(gates: Gates, ports: PortNames, latency: int, deadline: Deadline) -> Machine:
    read = Graph()
    read.nodes = list(zip(gates.kinds.tolist(), *gates.operands.T.tolist(), strict=True))
    rows = zip(gates.state.tolist(), gates.next_state.tolist(), gates.initial.tolist(), strict=True)
    registers = [Stored(*row) for row in rows]
    outputs = {name: gates.outputs[port].tolist() for name, port in ports.outputs.items()}
    shown = [literal for word in outputs.values() for literal in word]
    controls = {name: int(gates.inputs[name][0]) >> 1 for name in ports.controls}
    tied = {controls["ce"]: TRUE} if "ce" in controls else {}
    sources = np.flatnonzero(np.isin(gates.kinds, (INPUT, STATE))).tolist()
    if tied:
        _check_enable(read, controls["ce"], shown, registers, deadline)
    while True:
        graph = Graph()
        known = {node: graph.free() for node in sources if node not in tied} | tied
        following = graph.copy(read, [*(each.following for each in registers), *shown], known)
        stuck = {
            r.literal >> 1: r.initial
            for r, after in zip(registers, following, strict=False)
            if after == r.initial
        }
        if not stuck:
            break
        tied |= stuck
        registers = [each for each in registers if each.literal >> 1 not in stuck]

    def moved(word: list[int]) -> list[int]:
        return [known[literal >> 1] ^ literal & 1 for literal in word]

    machine = Machine(
        graph,
        {name: moved(gates.inputs[port].tolist()) for name, port in ports.inputs.items()},
        {name: moved(word) for name, word in outputs.items()},
        known[controls["rst"]] if controls else FALSE,
        {
            known[r.literal >> 1] >> 1: Stored(known[r.literal >> 1], moved([r.following])[0], r.initial)
            for r in registers
        },
        known,
    )
    if not latency:
        return machine
    named = (gates.wire(f"rst_late{stage}") for stage in range(1, latency + 1))
    late_resets = {known.get(int(wire[0]) >> 1, FALSE) >> 1 for wire in named if wire is not None}
    return _without_pipeline(machine, latency, late_resets & machine.registers.keys())


def _check_enable(
    read: Graph, enable: int, shown: list[int], registers: list[Stored], deadline: Deadline
) -> None:
    """Ticks with ce at 0 can be left out, if no register changes in them and no output reads ce."""
    graph = Graph()
    sources = {node: graph.free() for node in range(1, len(read)) if not read.is_gate(node)}
    held = graph.copy(read, [*shown, *(each.following for each in registers)], sources | {enable: FALSE})
    wanted = graph.copy(read, [*shown, *(each.literal for each in registers)], sources | {enable: TRUE})
    if settle(graph, list(zip(held, wanted, strict=True)), deadline) is not None:
        raise Obstacle("a register or an output changes while ce is 0")


def _without_pipeline(machine: Machine, latency: int, late_resets: set[int]) -> Machine:
    """The proof holds whichever registers are taken for state; the reset only makes the choice a good one."""
    read, registers = machine.graph, machine.registers
    following = [each.following for each in registers.values()]
    in_reset = read.constants(following, dict.fromkeys({*late_resets, machine.reset >> 1}, TRUE))
    state = {
        node
        for (node, each), value in zip(registers.items(), in_reset, strict=True)
        if value == each.initial and node not in late_resets
    }
    stages = _stages(machine, latency, state)
    graph, known = Graph(), {0: FALSE}
    # `before` is the tick before the first, in which stage 0 has not started and nothing of it is known.
    before, earlier = Graph(), {0: FALSE}
    for node in range(1, len(read)):
        if not read.is_gate(node) and (node in state or node not in registers):
            known[node] = graph.free()
    for node in sorted(stages.keys() & registers.keys() - state, key=stages.__getitem__):
        stored = registers[node]
        known[node] = graph.copy(read, [stored.following], known)[0]
        if state:
            earlier[node] = (
                stored.initial if stages[node] == 1 else before.copy(read, [stored.following], earlier)[0]
            )
    kept = {}
    for node in sorted(state & stages.keys()):
        stored = registers[node]
        if stages[node] and before.copy(read, [stored.following], earlier) != [stored.initial]:
            raise Obstacle("a register of state may change before the first inputs reach its stage")
        kept[known[node] >> 1] = Stored(
            known[node], graph.copy(read, [stored.following], known)[0], stored.initial
        )
    outputs = {name: graph.copy(read, word, known) for name, word in machine.outputs.items()}
    inputs = {name: graph.copy(read, word, known) for name, word in machine.inputs.items()}
    literals = {
        node: known[old >> 1] ^ old & 1 for node, old in machine.literals.items() if old >> 1 in known
    }
    return Machine(graph, inputs, outputs, known[machine.reset >> 1], kept, literals)


def _stages(machine: Machine, latency: int, state: set[int]) -> dict[int, int]:
    """The stage of each node that is needed. Every path from an input must take `latency` ticks."""
    graph, stages = machine.graph, dict[int, int]()
    waiting = [(literal >> 1, latency) for word in machine.outputs.values() for literal in word]
    while waiting:
        node, stage = waiting.pop()
        if not node or stages.get(node) == stage:
            continue
        is_source = not graph.is_gate(node) and node not in machine.registers
        is_late = node in machine.registers and node not in state
        if node in stages or (is_source and stage) or (is_late and not stage):
            raise Obstacle(f"not every path from an input to an output takes the latency of {latency}")
        stages[node] = stage
        if node in machine.registers:
            waiting.append((machine.registers[node].following >> 1, stage - is_late))
        else:
            waiting += [(operand >> 1, stage) for operand in graph.nodes[node][1:]]
    return stages
