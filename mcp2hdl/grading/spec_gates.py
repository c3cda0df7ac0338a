"""A student's circuit as gates, so that it is checked just as Verilog is, and without waiting for Yosys."""

from ..circuit import Circuit
from ..names import PortNames
from ..prove import plain_gates
from ..readback import XOR, Gates
from ..readback.simplify import simplify
from ..readback.template import REGISTER, Draft, Template


def gates_of(circuit: Circuit, ports: PortNames) -> Gates:
    plain = plain_gates(circuit.flat)
    graph = plain.graph
    inputs = {ports.inputs[name]: word for name, word in plain.inputs.items()}
    inputs |= {name: [graph.free()] for name in ports.controls}
    draft = Draft(len(graph))  # with a net for each node of the graph
    for node, (kind, *operands) in enumerate(graph.nodes):
        if kind >= XOR:
            draft.drive(2 * node, draft.node(kind, *operands))
    registers = zip(plain.state, plain.next_state, circuit.flat.initial_state.tolist(), strict=True)
    for net, following, initial in registers:
        following = draft.choose(inputs["rst"][0], initial, following)
        draft.drive(net, draft.node(REGISTER, following, inputs["clk"][0], initial))
    outputs = {ports.outputs[name]: word for name, word in plain.outputs.items()}
    return simplify(ports.module, Template(*draft.arrays(), inputs, outputs, [*inputs, *outputs]))
