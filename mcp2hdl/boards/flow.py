"""Yosys, nextpnr and the packer, from a board's top module to the bytes of a bitstream."""

import json
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import tools
from ..diagnostics import log
from ..fpga.synthesis import RECIPES
from ..progress import progress
from ..wrappers import Design
from .catalogue import Model
from .fitting import too_large, too_slow

# The kind of file that has the pins, nextpnr's option for its result, the packer, and the bitstream's suffix.
_FLOWS = {
    "ice40": ("pcf", "--asc", ("icepack",), "bin"),
    "ecp5": ("lpf", "--textcfg", ("ecppack", "--compress"), "bit"),
}
_RESOURCES = {
    "ICESTORM_LC": "logic cells",
    "TRELLIS_COMB": "logic cells",
    "TRELLIS_FF": "flip-flops",
    "ICESTORM_RAM": "block RAMs",
    "DP16KD": "block RAMs",
}
_USE = re.compile(r"Info:\s+(\w+): +(\d+)/ *(\d+) ")
_CROWDED = 0.85


@dataclass(frozen=True)
class Routed:
    """`files` are by their suffix, the bitstream first. `use` has (used, available) for each resource."""

    files: Mapping[str, str | bytes]
    use: Mapping[str, tuple[int, int]]
    megahertz: float | None


def check_tools(board: Model) -> None:
    for tool in "yosys", f"nextpnr-{board.device.family}", _FLOWS[board.device.family][2][0]:
        tools.command(tool)


def route(design: Design, board: Model, shell: Mapping[str, Any], top: str, seed: int) -> Routed:
    """`shell` has Amaranth's files for the module `top`."""
    family, use = board.device.family, {}
    pins, result, (packer, *packing), suffix = _FLOWS[family]
    script = (
        "scratchpad -set abc9.verify false; read_verilog design.v; read_rtlil shell.il; "
        f"{RECIPES[family][0]} -top {top}; write_json netlist.json; splitnets; "
        "write_verilog -noattr netlist.v"
    )
    with tempfile.TemporaryDirectory(prefix="mcp2hdl-") as name, progress("making the bitstream") as bar:

        def follow(line: str) -> None:
            bar.update()
            if (found := _USE.match(line)) and (kind := _RESOURCES.get(found[1])):
                use[kind] = used, available = int(found[2]), int(found[3])
                if used > available:
                    raise too_large(design, board, f"{used:,} {kind}, and the chip has {available:,}")

        folder = Path(name)
        given = {"design.v": design.verilog, "shell.il": shell[f"{top}.il"], "pins": shell[f"{top}.{pins}"]}
        for file, text in given.items():
            (folder / file).write_text(text, encoding="utf-8")
        log.info(f"synthesising {design.module} for the {board.name}")
        tools.yosys(script, folder, on_line=follow)
        log.info("placing and routing")
        arguments = [*board.device.arguments, "--json", "netlist.json", f"--{pins}", "pins", result, "routed"]
        arguments += ["--report", "report.json", "--freq", str(board.megahertz), "--seed", str(seed)]
        try:
            tools.run(f"nextpnr-{family}", [*arguments, "--timing-allow-fail"], folder, on_line=follow)
        except tools.ToolError:
            used, available = use.get("logic cells", (0, 1))
            if used > _CROWDED * available:
                needs = (
                    f"{used:,} of the chip's {available:,} logic cells, which leaves no room to place them"
                )
                raise too_large(design, board, needs) from None
            raise
        clocks = json.loads((folder / "report.json").read_bytes())["fmax"].values()
        megahertz = min((each["achieved"] for each in clocks), default=None)
        if megahertz is not None and megahertz < board.megahertz:
            raise too_slow(design, board, megahertz)
        tools.run(packer, [*packing, "routed", "bitstream"], folder)
        made = {f".{suffix}": "bitstream", f".{pins}": "pins", "_netlist.v": "netlist.v"}
        return Routed({key: (folder / file).read_bytes() for key, file in made.items()}, use, megahertz)
