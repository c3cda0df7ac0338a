"""A synthesised netlist through nextpnr: packed for its area, or placed and routed for its clock rate."""

import itertools
import json
import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import tools
from ..diagnostics import InputError
from .devices import Device, roomy_device
from .sites import lut6_sites
from .synthesis import Synthesis

_LOGIC_CELL = {"ice40": "ICESTORM_LC", "ecp5": "TRELLIS_COMB"}
_FLIP_FLOP = {"ice40": ("SB_DFF", "C", "D"), "ecp5": ("TRELLIS_FF", "CLK", "DI")}
_WITHOUT_PINS = {"ice40": (), "ecp5": ("--out-of-context",)}


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**31:
        raise InputError("the seed is from 0 to 2,147,483,647")


def _nextpnr(
    netlist: Synthesis, device: Device, folder: Path, arguments: Sequence[str], **options: Any
) -> str:
    (folder / "netlist.json").write_text(netlist.to_json(), encoding="utf-8")
    words = [*device.arguments, "--json", "netlist.json", *arguments]
    return tools.run(f"nextpnr-{device.family}", words, folder, **options).stdout


def logic_cells(netlist: Synthesis, *, seconds: float = tools.DEFAULT_SECONDS) -> int:
    """The area: logic cells on iCE40 and LUT4 places on ECP5, once packed; estimated LUT6 sites on 7-series.

    Carry cells are included. Flip-flops take area on iCE40 alone. The design need not fit a chip.
    """
    if netlist.family == "xc7":
        return lut6_sites(netlist.module)
    device, arguments = roomy_device(netlist.family, 0), ["--pack-only", *_WITHOUT_PINS[netlist.family]]
    with tempfile.TemporaryDirectory(prefix="mcp2hdl-") as folder:
        log = _nextpnr(netlist, device, Path(folder), arguments, seconds=seconds)
    return int(re.findall(rf"{_LOGIC_CELL[netlist.family]}: +(\d+)/", log)[-1])


def between_registers(netlist: Synthesis, clock: str | None = "clk") -> Synthesis:
    """The netlist with a flip-flop in place of each port bit, so that its only pin is the clock.

    `clock` is the design's own clock port, if it has one. Nothing feeds the flip-flops of the inputs
    or reads those of the outputs, so the placer may put them anywhere.
    """
    module, (cell_type, clock_pin, data_pin) = netlist.module, _FLIP_FLOP[netlist.family]
    cells = dict(module["cells"])
    groups = [bits for cell in cells.values() for bits in cell["connections"].values()]
    used = {bit for bits in groups for bit in bits if isinstance(bit, int)}
    named = (each["bits"] for each in (*module["ports"].values(), *module["netnames"].values()))
    fresh = itertools.count(max([1, *used, *(b for bits in named for b in bits if isinstance(b, int))]) + 1)
    ports = dict(module["ports"])
    clock_port = ports.pop(clock, None) or {"direction": "input", "bits": [next(fresh)]}
    outputs = {bit for port in ports.values() if port["direction"] == "output" for bit in port["bits"]}
    for name, port in ports.items():
        for index, bit in enumerate(port["bits"]):
            if not isinstance(bit, int) or (bit not in used and bit not in outputs):
                continue
            data, held = (next(fresh), bit) if port["direction"] == "input" else (bit, next(fresh))
            cells[f"{name}[{index}]$port"] = {
                "type": cell_type,
                "parameters": {"CEMUX": "1 ", "GSR": "DISABLED"} if netlist.family == "ecp5" else {},
                "port_directions": {clock_pin: "input", data_pin: "input", "Q": "output"},
                "connections": {clock_pin: clock_port["bits"], data_pin: [data], "Q": [held]},
            }
    return replace(netlist, module={**module, "cells": cells, "ports": {clock or "$clock": clock_port}})


def clock_rate(netlist: Synthesis, device: Device, **options: Any) -> float | None:
    """`place_and_route` for a netlist `between_registers`, which needs no pins and leaves no files."""
    with tempfile.TemporaryDirectory(prefix="mcp2hdl-") as folder:
        return place_and_route(netlist, device, Path(folder), _WITHOUT_PINS[device.family], **options)


def place_and_route(
    netlist: Synthesis,
    device: Device,
    folder: Path,
    arguments: Sequence[str],
    *,
    seed: int = 1,
    aim: float | None = None,
    seconds: float = tools.DEFAULT_SECONDS,
    on_line: tools.OnLine | None = None,
) -> float | None:
    """The highest MHz after nextpnr's default placer and router, which run in `folder`.

    None if no path leads from a register to a register. Missing the `aim` is no error, but a design
    that does not route raises `ToolError`.
    """
    arguments = [*arguments, "--report", "report.json", "--seed", str(seed), "--timing-allow-fail"]
    arguments += ["--freq", str(aim)] if aim else []
    _nextpnr(netlist, device, folder, arguments, seconds=seconds, on_line=on_line)
    clocks = json.loads((folder / "report.json").read_bytes())["fmax"].values()
    return min((each["achieved"] for each in clocks), default=None)
