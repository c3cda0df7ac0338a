"""Cut a very large netlist into modules, since Amaranth takes some 28 kB a cell while it converts one."""

from dataclasses import replace
from itertools import chain

from ..names import Namespace, PortNames
from ..netlist import Hardware, Instance, Literal, Netlist, Node, Register

_MOST_IN_ONE_MODULE = 32_000
_PER_BLOCK = 12_000


def in_blocks(hardware: Hardware) -> Netlist:
    """State stays at the top, so each block reads only earlier ones. Every net keeps its number and name."""
    cells, ports = hardware.cells, hardware.ports
    if len(cells.nodes) <= _MOST_IN_ONE_MODULE or cells.wires:
        return cells
    state = [node for node in cells.nodes if _is_state(node)]
    logic = [node for node in cells.nodes if not _is_state(node)]
    blocks = [logic[start : start + _PER_BLOCK] for start in range(0, len(logic), _PER_BLOCK)]
    given = [_read(block) - _driven(block) for block in blocks]
    wanted = _read(state).union(*given, (each & ~1 for each in chain(*cells.outputs.values())))
    labels = Namespace([ports.module, *ports.inputs.values(), *ports.outputs.values()])
    instances = []
    for index, block in enumerate(blocks):
        inputs, outputs = tuple(sorted(given[index])), tuple(sorted(_driven(block) & wanted))
        controls = ports.controls if any(isinstance(node, Register) for node in block) else ()
        names = PortNames(f"{ports.module}_block{index}", controls, {"given": "given"}, {"made": "made"})
        inner = Netlist(
            names.module, cells.size, {"given": inputs}, {"made": outputs}, (*block,), ports=names
        )
        instances.append(Instance(inputs, outputs, names.module, inner, labels.claim(f"block{index}")))
    return replace(cells, nodes=(*instances, *state))


def _is_state(node: Node) -> bool:
    return isinstance(node, Register) and not node.pipeline


def _read(nodes: list[Node]) -> set[Literal]:
    return {literal & ~1 for node in nodes for literal in node.inputs} - {0}


def _driven(nodes: list[Node]) -> set[Literal]:
    return {literal & ~1 for node in nodes for literal in node.outputs}
