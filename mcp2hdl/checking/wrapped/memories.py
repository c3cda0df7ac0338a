"""Read Verilog back with its memories kept as arrays, since a million weights are too many for gates.

Each port of a memory becomes ports of the top module.
"""

import itertools
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...readback import Gates, read_verilog
from ...readback.yosys import Json
from ...trace import Bits

_DECLARATION = re.compile(r"^(?= *reg \[\d+:0\] \w+ \[\d+:0\];)", re.MULTILINE)
_PINS = {
    "$memrd": {"ADDR": "output", "DATA": "input"},
    "$memwr_v2": {"ADDR": "output", "DATA": "output", "EN": "output", "CLK": "output"},
}


@dataclass(eq=False)
class Memory:
    """`contents` has a row a word. Each of `reads` and `writes` has the top module's port for each pin."""

    contents: Bits
    reads: list[dict[str, str]] = field(default_factory=list)
    writes: list[dict[str, str]] = field(default_factory=list)

    @property
    def words(self) -> list[int]:
        return [
            int.from_bytes(row, "little") for row in np.packbits(self.contents, axis=1, bitorder="little")
        ]


def read_with_memories(verilog: str, top: str, file: Path | str) -> tuple[Gates, list[Memory]]:
    memories: list[Memory] = []

    def edit(modules: dict[str, Json], name: str) -> None:
        memories[:] = _lifted(modules, name, set())

    return read_verilog(_DECLARATION.sub("(* nomem2reg *)", verilog), top, file, edit=edit), memories


def _lifted(modules: dict[str, Json], name: str, seen: set[str]) -> list[Memory]:
    """The memories in and below a module, which gets a port for each of their pins."""
    module, memories = modules[name], []
    seen.add(name)
    for cell in list(module["cells"].values()):
        if cell["type"] in modules and cell["type"] not in seen:
            inner = _lifted(modules, cell["type"], seen)
            for port in (
                port for each in inner for pins in (*each.reads, *each.writes) for port in pins.values()
            ):
                below = modules[cell["type"]]["ports"][port]
                nets = (
                    bit
                    for wire in module["netnames"].values()
                    for bit in wire["bits"]
                    if isinstance(bit, int)
                )
                fresh = itertools.count(max(nets, default=1) + 1)
                cell["connections"][port] = [next(fresh) for _ in below["bits"]]
                _add_port(module, port, below["direction"], cell["connections"][port])
            memories += inner
    return memories + (_own(module, name) if module.get("memories") else [])


def _own(module: Json, name: str) -> list[Memory]:
    sizes = module.pop("memories")
    found = {key: Memory(np.ones((each["size"], each["width"]), np.uint8)) for key, each in sizes.items()}
    for label, cell in list(module["cells"].items()):
        kind, pins = cell["type"], cell["connections"]
        if kind not in (*_PINS, "$meminit_v2"):
            continue
        memory = found[module["cells"].pop(label)["parameters"]["MEMID"].removeprefix("\\")]
        if kind in _PINS:
            ports = {pin: f"{name} {label} {pin}" for pin in _PINS[kind]}
            (memory.reads if kind == "$memrd" else memory.writes).append(ports)
            for pin, direction in _PINS[kind].items():
                _add_port(module, ports[pin], direction, pins[pin])
        else:
            start = sum(1 << place for place, bit in enumerate(pins["ADDR"]) if bit == "1")
            span = memory.contents[start:].reshape(-1)[: len(pins["DATA"])]
            span[:] = [bit != "0" for bit in pins["DATA"][: len(span)]]
    _start_at_ones(module)
    return list(found.values())


def _start_at_ones(module: Json) -> None:
    """The register behind a block RAM has no initial value, and a sound design does not need one."""
    wires = module["netnames"].values()
    known = {bit for wire in wires if "init" in wire["attributes"] for bit in wire["bits"]}
    stored = [
        bit for cell in module["cells"].values() if cell["type"] == "$dff" for bit in cell["connections"]["Q"]
    ]
    unset = [bit for bit in stored if bit not in known]
    module["netnames"]["read data"] = {
        "hide_name": 1,
        "bits": unset,
        "attributes": {"init": "1" * len(unset)},
    }


def _add_port(module: Json, name: str, direction: str, bits: list[int | str]) -> None:
    module["ports"][name] = {"direction": direction, "bits": bits}
    module["netnames"][name] = {"hide_name": 1, "bits": bits, "attributes": {}}
