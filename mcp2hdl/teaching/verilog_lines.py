"""The lines of the textbook Verilog that belong to each neuron, with what the page needs to evaluate them."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from ..circuit import Circuit, Sum
from ..lower import lower
from ..netlist import Instance, Netlist, Operation, Register
from ..options import Options
from .units import Unit

_MODULE = re.compile(r"^module (\w+)\(.*?^endmodule", re.MULTILINE | re.DOTALL)
_ASSIGNMENT = re.compile(r"^  (assign (\w+) = .*;|always @\(posedge clk\)\n +(\w+) <= .*;)$", re.MULTILINE)
_ALIAS = re.compile(r"assign \w+ = (\w+);")


def verilog_lines(circuit: Circuit, units: Sequence[Unit]) -> dict[str, Any]:
    """`wires` pairs literals of the netlist with the flat circuit's wires. `units` has each unit's lines."""
    from ..gateware import export  # a picture need not wait for Amaranth

    hardware = lower(circuit, Options(textbook=True))
    text, logic, flat = export(hardware), hardware.logic, circuit.flat
    modules = {module[1]: _statements(module[0]) for module in _MODULE.finditer(text)}
    statements = _by_flat_name(hardware.cells, modules, "")
    # A part may hand a wire on under other names, which have no statement.
    names = {word: name for name, word in logic.wires.items() if name in statements}
    rows = {unit.stage.row_name(row): (unit, row) for unit in units for row in range(unit.rows)}
    places: dict[str, tuple[Unit, int | None]] = {unit.stage.name: (unit, None) for unit in units}
    places.update(rows)
    lines: dict[Unit, list[dict[str, Any]]] = {unit: [] for unit in units}
    for node in logic.nodes:
        if isinstance(node, Operation):
            unit, row = places[node.source]
            lines[unit].append({"text": statements[names[node.outputs]], "row": row, **_operation(node)})
    for node in logic.nodes:
        if isinstance(node, Register) and node.source in places:
            unit = places[node.source][0]
            row = logic.stored[node.source].index(node.outputs[0]) * unit.rows // len(unit.held)
            held = names[node.outputs]
            found = statements.get(f"{held.removesuffix('_q')}_next"), statements[held]
            shown = zip(found, (node.inputs[0], node.outputs[0]), strict=True)
            lines[unit] += [{"text": line, "row": row, "shows": literal} for line, literal in shown if line]

    pairs = [(logic.inputs[name], wires.tolist()) for name, wires in flat.inputs.items()]
    wires = {literal: wire for word, each in pairs for literal, wire in zip(word, each, strict=True)}
    for name, word in logic.stored.items():
        wires.update(zip(word, flat.stored[name].tolist(), strict=True))  # type: ignore[arg-type]
    results = [_results(logic, unit) for unit in units]
    return {
        "text": text,
        "size": logic.size,
        "wires": [*wires.items(), *(pair for each in results for pair in each if pair[0] and pair[0] > 1)],
        "units": list(lines.values()),
    }


def _statements(module: str) -> dict[str, str]:
    """The statement that computes each wire. A wire that only repeats another gets that one's, if any."""
    found = {line[2] or line[3]: line[1].replace("\n  ", "\n") for line in _ASSIGNMENT.finditer(module)}

    def origin(statement: str) -> str:
        alias = _ALIAS.fullmatch(statement)
        return origin(found[alias[1]]) if alias and alias[1] in found else statement

    return {wire: line for wire, each in found.items() if not _ALIAS.fullmatch(line := origin(each))}


def _results(logic: Netlist, unit: Unit) -> list[tuple[int | None, int]]:
    name = unit.stage.name
    if unit.counts:
        return list(zip(logic.results[name, "scores"], unit.counts, strict=True))
    reader = "fires" if unit.fires else "scores" if isinstance(unit.element, Sum) else "wins"
    return list(zip(logic.results[name, reader], unit.stage.outputs.tolist(), strict=True))


def _by_flat_name(netlist: Netlist, modules: Mapping[str, Mapping[str, str]], scope: str) -> dict[str, str]:
    assert netlist.ports is not None
    found = {scope + wire: line for wire, line in modules[netlist.ports.module].items()}
    for node in netlist.nodes:
        if isinstance(node, Instance):
            found |= _by_flat_name(node.netlist, modules, f"{scope}{node.label}.")
    return found


def _operation(node: Operation) -> dict[str, Any]:
    literals = iter(node.inputs)
    operands = [{"wires": list(islice(literals, width)), "signed": signed} for width, signed in node.operands]
    return {"operator": node.operator, "operands": operands, "outputs": node.outputs}
