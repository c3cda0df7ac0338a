"""Any Verilog text through Yosys, to a netlist of one family's primitives."""

import json
import re
import tempfile
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .. import tools
from ..diagnostics import InputError

Module = dict[str, Any]
"""One module of Yosys's JSON format."""

# Wide LUTs can double the area of an adder tree. The second recipe of each family infers no carry chains.
RECIPES = {
    family: (recipe, f"{recipe} {without_carry}")
    for family, recipe, without_carry in (
        ("ice40", "synth_ice40", "-nocarry"),
        ("ecp5", "synth_ecp5 -nowidelut -nodsp", "-noccu2"),
        ("xc7", "synth_xilinx -flatten -noiopad -nowidelut -nodsp", "-nocarry"),
    )
}
_KINDS = {
    "luts": r"SB_LUT4|LUT[1-6]|LUT6_2|INV",
    "flip_flops": r"SB_DFF\w*|TRELLIS_FF|FD[RSCP]E",
    "carry_cells": r"SB_CARRY|CCU2C|CARRY4",
    "block_rams": r"SB_RAM40_4K\w*|P?DPW?16KD|RAMB\w+",
    "lut_memories": r"TRELLIS_DPR16X4|SRLC?\d+E|RAM\d+(M|X1[SD])",
    "free": r"BUFG|\$scopeinfo",
}


def kind_of(cell_type: str) -> str:
    """A key of `_KINDS`, of which "free" takes no area, or else "other"."""
    return next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, cell_type)), "other")


@dataclass(frozen=True, eq=False)
class Synthesis:
    """A flat netlist, and the Yosys command that made it. One in a shell comes as `verilog` too."""

    family: str
    recipe: str
    top: str
    module: Module
    verilog: str = ""

    @cached_property
    def primitives(self) -> dict[str, int]:
        counts = Counter(cell["type"] for cell in self.module["cells"].values())
        return {name: counts[name] for name in sorted(counts) if kind_of(name) != "free"}

    def count(self, kind: str) -> int:
        return sum(count for name, count in self.primitives.items() if kind_of(name) == kind)

    def to_json(self) -> str:
        """The text that nextpnr, and Yosys's `read_json`, take."""
        return json.dumps({"modules": {self.top: self.module}})


def synthesise(
    verilog: str,
    top: str,
    family: str,
    *,
    shell: str = "",
    infer_carry: bool = True,
    seconds: float = tools.DEFAULT_SECONDS,
    on_line: tools.OnLine | None = None,
) -> Synthesis:
    """`shell` is the RTLIL of a board's top module, which holds the design."""
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_$]*", top):
        raise InputError(f"the top module's name, {top!r}, is not a simple Verilog identifier")
    recipe = RECIPES[family][not infer_carry]
    steps = (
        "scratchpad -set abc9.verify false",  # ABC's check of its own work takes minutes on adder trees
        "read_verilog -sv design.v",
        *(["read_rtlil shell.il"] if shell else []),
        "setattr -unset keep_hierarchy",
        "setattr -mod -unset keep_hierarchy",
        f"{recipe} -top {top}",
        "write_json netlist.json",
        *(["splitnets", "write_verilog -noattr netlist.v"] if shell else []),
    )
    with tempfile.TemporaryDirectory(prefix="mcp2hdl-") as name:
        folder = Path(name)
        (folder / "design.v").write_text(verilog, encoding="utf-8")
        (folder / "shell.il").write_text(shell, encoding="utf-8")
        tools.yosys("; ".join(steps), folder, seconds=seconds, on_line=on_line)
        module = json.loads((folder / "netlist.json").read_bytes())["modules"][top]
        return Synthesis(
            family, recipe, top, module, (folder / "netlist.v").read_text("utf-8") if shell else ""
        )
