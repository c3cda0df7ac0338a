"""Yosys, nextpnr and the packer, from a board's top module to the bytes of a bitstream."""

import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from .. import tools
from ..fpga.routing import place_and_route
from ..fpga.steps import following
from ..fpga.synthesis import Synthesis, synthesise
from ..wrappers import Design
from .catalogue import Model
from .fitting import too_large, too_slow
from .shell import Shell


@dataclass(frozen=True)
class _Packing:
    """nextpnr's option for the file that the `packer` reads, and the suffix of the one that it writes."""

    option: str
    packer: str
    suffix: str
    arguments: tuple[str, ...] = ()


_PACKINGS = {
    "ice40": _Packing("--asc", "icepack", ".bin"),
    "ecp5": _Packing("--textcfg", "ecppack", ".bit", ("--compress",)),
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

Use = dict[str, tuple[int, int]]
"""For each of a chip's resources, how many are used and how many there are."""


@dataclass(frozen=True)
class Routed:
    """`files` are by their suffix, the bitstream first."""

    files: Mapping[str, str | bytes]
    use: Use
    megahertz: float | None


def check_tools(board: Model) -> None:
    for tool in "yosys", f"nextpnr-{board.device.family}", _PACKINGS[board.device.family].packer:
        tools.command(tool)


def route(design: Design, board: Model, shell: Shell, seed: int) -> Routed:
    family, packing = board.device.family, _PACKINGS[board.device.family]
    with following(f"synthesising {design.module} for the {board.name}") as on_line:
        netlist = synthesise(design.verilog, shell.module, family, shell=shell.rtlil, on_line=on_line)
    with tempfile.TemporaryDirectory(prefix="mcp2hdl-") as name:
        folder = Path(name)
        (folder / "pins").write_text(shell.pins, encoding="utf-8")
        arguments = [f"--{shell.pins_format}", "pins", packing.option, "routed"]
        use, megahertz = _fitted(design, board, netlist, folder, arguments, seed)
        if megahertz is not None and megahertz < board.megahertz:
            raise too_slow(design, board, megahertz)
        tools.run(packing.packer, [*packing.arguments, "routed", "bitstream"], folder)
        bitstream = (folder / "bitstream").read_bytes()
    texts = {f".{shell.pins_format}": shell.pins, "_netlist.v": netlist.verilog}
    return Routed({packing.suffix: bitstream, **texts}, use, megahertz)


def _fitted(
    design: Design, board: Model, netlist: Synthesis, folder: Path, arguments: list[str], seed: int
) -> tuple[Use, float | None]:
    """nextpnr is stopped as soon as it has counted more of anything than the chip has."""
    use: Use = {}
    with following("placing and routing") as show:

        def on_line(line: str) -> None:
            show(line)
            if (found := _USE.match(line)) and (kind := _RESOURCES.get(found[1])):
                use[kind] = int(found[2]), int(found[3])
            elif not found:  # the table has ended
                _check_use(design, board, use)

        try:
            return use, place_and_route(
                netlist, board.device, folder, arguments, seed=seed, aim=board.megahertz, on_line=on_line
            )
        except tools.ToolError:
            used, available = use.get("logic cells", (0, 1))
            if used <= _CROWDED * available:
                raise
    needs = f"{used:,} of the chip's {available:,} logic cells, which leaves no room to place them"
    raise too_large(design, board, needs)


def _check_use(design: Design, board: Model, use: Use) -> None:
    if over := {kind: (used, has) for kind, (used, has) in use.items() if used > has}:
        needs = " and ".join(f"{used:,} {kind}" for kind, (used, _) in over.items())
        has = " and ".join(f"{has:,}" for _, has in over.values())
        raise too_large(design, board, f"{needs}, and the chip has {has}", "block RAMs" in over)
