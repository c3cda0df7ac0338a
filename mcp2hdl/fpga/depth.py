"""How many LUTs lie on the longest path of a synthesised netlist."""

import graphlib
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from .synthesis import Module, kind_of

Net = int | str


def _arcs(cell: dict[str, Any]) -> Iterator[tuple[list[Net], list[Net], int]]:
    """Inputs, the outputs that depend on them, and the LUTs in between. A carry passes for nothing."""

    def nets(*pins: str) -> list[Net]:
        return [net for pin in pins for net in cell["connections"].get(pin, ())]

    if cell["type"] == "CCU2C":
        yield nets("CIN"), nets("S0", "S1", "COUT"), 0
        yield nets("A0", "B0", "C0", "D0"), nets("S0", "S1", "COUT"), 1
        yield nets("A1", "B1", "C1", "D1"), nets("S1", "COUT"), 1
    elif cell["type"] == "CARRY4":
        totals, carries = nets("O"), nets("CO")
        yield nets("CI", "CYINIT"), totals + carries, 0
        for place, (select, data) in enumerate(zip(nets("S"), nets("DI"), strict=True)):
            yield [select], totals[place:] + carries[place:], 0
            yield [data], totals[place + 1 :] + carries[place:], 0
    elif (kind := kind_of(cell["type"])) not in ("flip_flops", "block_rams", "lut_memories"):
        directions = cell.get("port_directions", {})
        inputs, outputs = (
            nets(*(pin for pin in directions if directions[pin] == way)) for way in ("input", "output")
        )
        yield inputs, outputs, int(kind == "luts")


def logic_depth(module: Module) -> int | None:
    """The most LUTs between ports, registers and memories. None if the logic has a loop."""
    sources: dict[Net, dict[Net, int]] = defaultdict(dict)
    for cell in module["cells"].values():
        for inputs, outputs, luts in _arcs(cell):
            for output in outputs:
                sources[output].update((net, luts) for net in inputs if isinstance(net, int))
    depth: dict[Net, int] = {}
    try:
        for net in graphlib.TopologicalSorter(sources).static_order():
            depth[net] = max((depth[source] + luts for source, luts in sources[net].items()), default=0)
    except graphlib.CycleError:
        return None
    return max(depth.values(), default=0)
