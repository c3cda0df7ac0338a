"""What a netlist's cells cost, by a family's own figures and without synthesis."""

from collections import Counter

from ..netlist import Adder, Chain, Hardware, Node, Operation, Register, Table
from ..targets import TARGETS, Target


def delay(target: Target, node: Node) -> float:
    """Nanoseconds through a node, with the wires that lead to it."""
    if isinstance(node, Register):
        return 0
    if isinstance(node, Chain):
        return target.chain_delay + target.carry_delay * len(node.positions)
    if isinstance(node, Operation) and node.operator in ("+", "-", "*", ">=", ">"):
        return target.lut_delay * (1.5 + max(width for width, _ in node.operands) / 16)
    return target.lut_delay


def area(hardware: Hardware) -> int:
    """Logic cells. For portable Verilog this is an estimate in LUT4s, since synthesis decides."""
    target, cells = TARGETS[hardware.options.target], 0
    luts: Counter[object] = Counter()
    nodes = hardware.logic.nodes if hardware.options.textbook else hardware.cells.nodes
    for node in nodes:
        if isinstance(node, Table):
            luts[node.inputs] += 1
        elif isinstance(node, Adder):
            cells += target.adder_area
        elif isinstance(node, Chain):
            cells += len(node.positions) + -len(node.positions) % target.places_per_cell
            cells += {"joined": 2, "lodged": node.inputs[0] > 1 and not node.guest, "direct": 0}[target.ends]
        elif isinstance(node, Operation):
            cells += len(node.outputs)
    for inputs, count in luts.items():
        cells += (count + 1) // 2 if target.paired_luts and len(inputs) < target.lut_size else count  # type: ignore[arg-type]
    return cells
