"""Evaluate a flat netlist in plain Python, a bit of an integer per vector, to test passes without export."""

import numpy as np

from mcp2hdl import Trace
from mcp2hdl.netlist import Adder, Chain, Table


def run_netlist(netlist, circuit, inputs):
    """For circuits without state."""
    everywhere = (1 << len(inputs)) - 1
    values = {0: 0}

    def read(literal):
        return values[literal >> 1] ^ everywhere * (literal & 1)

    def write(literal, value):
        values[literal >> 1] = value ^ everywhere * (literal & 1)

    def look_up(table, literals):
        if not literals:
            return everywhere * table
        half = 1 << len(literals) - 1
        low, high = (look_up(part, literals[:-1]) for part in (table & (1 << half) - 1, table >> half))
        return low & ~read(literals[-1]) | high & read(literals[-1])

    for name, word in netlist.inputs.items():
        for literal, column in zip(word, inputs.bits[name].T, strict=True):
            write(literal, int.from_bytes(np.packbits(column, bitorder="little").tobytes(), "little"))
    for node in netlist.nodes:
        if isinstance(node, Table):
            write(node.outputs[0], look_up(node.truth, node.inputs))
        elif isinstance(node, Adder):
            write(node.outputs[0], look_up(0x96, node.inputs))
            write(node.outputs[1], look_up(0xE8, node.inputs))
        else:
            assert isinstance(node, Chain)
            carry = read(node.inputs[0])
            for position, pins, total in node.places():
                passes = look_up(position.propagate, pins)
                if total is not None:
                    write(total, passes ^ carry)
                carry = passes & carry | ~passes & look_up(position.generate, pins)
            if node.has_carry_out:
                write(node.outputs[-1], carry)
    size = (len(inputs) + 7) // 8
    packed = b"".join(
        read(literal).to_bytes(size, "little") for word in netlist.outputs.values() for literal in word
    )
    bits = np.unpackbits(np.frombuffer(packed, np.uint8).reshape(-1, size), axis=1, bitorder="little")
    return Trace.from_matrix(circuit.output_shapes, bits[:, : len(inputs)].T)
