"""Area and clock rate of any generator's Verilog, by one method, remembered between runs.

Results are kept under a hash of the Verilog, the tools' versions and the settings, in the folder that
MCP2HDL_BENCHMARK_CACHE names (~/.cache/mcp2hdl-benchmarks by default). Delete it to measure everything again.
"""

import gzip
import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcp2hdl import tools
from mcp2hdl.files import write_files
from mcp2hdl.fpga.devices import roomy_device
from mcp2hdl.fpga.routing import logic_cells, place_and_route
from mcp2hdl.fpga.synthesis import RECIPES, Synthesis, kind_of, synthesise

ROUTING_SECONDS = 1800


def remembered(work: Callable[[], Any], *key: object) -> Any:
    folder = Path(os.environ.get("MCP2HDL_BENCHMARK_CACHE") or Path.home() / ".cache" / "mcp2hdl-benchmarks")
    path = folder / f"{hashlib.sha256(repr(key).encode()).hexdigest()}.json.gz"
    if path.exists():
        return json.loads(gzip.decompress(path.read_bytes()))
    result = work()
    write_files({path: gzip.compress(json.dumps(result).encode(), 1)})
    return result


@dataclass(frozen=True)
class Build:
    """A Verilog text, whose top module is `top`, under one of a family's two recipes."""

    verilog: str
    family: str
    infer_carry: bool = True

    def _key(self, *more: object) -> tuple[object, ...]:
        placer = "" if self.family == "xc7" else tools.version(f"nextpnr-{self.family}")
        return self.verilog, RECIPES[self.family][not self.infer_carry], tools.version("yosys"), placer, *more

    def netlist(self) -> Synthesis:
        def work() -> Any:
            return vars(synthesise(self.verilog, "top", self.family, infer_carry=self.infer_carry))

        return Synthesis(**remembered(work, *self._key("netlist")))

    def size(self) -> dict[str, int]:
        """The "cells" and "flip_flops". A cell that is not counted could hide logic, and is an error."""

        def work() -> dict[str, int]:
            netlist = self.netlist()
            if hidden := [name for name in netlist.primitives if kind_of(name) in ("other", "block_rams")]:
                raise tools.ToolError(f"these cells would not be counted: {', '.join(hidden)}")
            return {"cells": logic_cells(netlist), "flip_flops": netlist.count("flip_flops")}

        return remembered(work, *self._key("size"))

    def cells(self) -> int:
        return self.size()["cells"]

    def megahertz(self, seed: int = 1) -> float | None:
        """The clock rate with a register on every port. None if it does not fit or does not route."""
        device = roomy_device(self.family, self.cells())

        def work() -> float | None:
            try:
                return place_and_route(self.netlist(), device, seed=seed, seconds=ROUTING_SECONDS).megahertz
            except tools.ToolError:
                return None

        return remembered(work, *self._key("rate", device.name, seed))


def builds(verilog: str, family: str) -> list[Build]:
    """Under both recipes, the smaller first, so that no generator loses to a flag."""
    return sorted((Build(verilog, family, infer) for infer in (True, False)), key=Build.cells)
