"""Area and clock rate of any generator's Verilog, by one method, remembered between runs.

Results are kept in build/benchmarks, under a hash of the Verilog, the tools' versions and the settings.
Delete that folder to measure everything again.
"""

import gzip
import hashlib
import importlib.metadata
import json
import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.workloads import Workload
from mcp2hdl import Options, tools, verify
from mcp2hdl.diagnostics import log
from mcp2hdl.files import write_files
from mcp2hdl.fpga.devices import roomy_device
from mcp2hdl.fpga.routing import between_registers, clock_rate, logic_cells
from mcp2hdl.fpga.synthesis import RECIPES, Synthesis, kind_of, synthesise
from mcp2hdl.gateware import export
from mcp2hdl.lower import lower

CACHE = Path(__file__).parent.parent / "build" / "benchmarks"
_ROUTING_SECONDS = 600


def remembered(work: Callable[[], Any], *key: object) -> Any:
    path = CACHE / f"{hashlib.sha256(repr(key).encode()).hexdigest()}.json.gz"
    if path.exists():
        return json.loads(gzip.decompress(path.read_bytes()))
    result = work()
    write_files({path: gzip.compress(json.dumps(result).encode(), 1)})
    return result


def timed(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[Any, float]:
    """The result, and the CPU seconds of this process and its children."""

    def now() -> float:
        return time.process_time() + os.times().children_user + os.times().children_system

    start = now()
    return work(*arguments, **keywords), now() - start


def _numbers(workload: Workload) -> list[Any]:
    return [(weights.tolist(), thresholds.tolist()) for weights, thresholds in workload.layers]


@dataclass(frozen=True)
class Design:
    """One generator's Verilog for a workload, with the top module `top`."""

    workload: Workload
    name: str
    verilog: str
    latency: int = 0
    is_ours: bool = False

    def is_right(self) -> bool:
        """Whether it matches the reference model on random vectors, and on those at each threshold."""

        def work() -> bool:
            # Our own files state their options in the header.
            options = Options(stages=self.latency) if self.latency and not self.is_ours else None
            with tempfile.TemporaryDirectory() as folder:
                file = Path(folder, "top.v")
                file.write_text(self.verilog, encoding="utf-8")
                return verify(self.workload.circuit(), options, verilog=file).passed

        return remembered(work, self.verilog, _numbers(self.workload), self.latency, "check")


def our_design(workload: Workload, options: Options) -> Design:
    hardware = lower(workload.circuit(), options)
    return Design(workload, f"mcp2hdl {options}", export(hardware), hardware.latency, True)


def peer_design(
    workload: Workload, name: str, generate: Callable[[Workload], str], latency: int = 0
) -> Design:
    """`name` stands for the peer and all its settings, since it is the key under which the text is kept."""
    versions = [importlib.metadata.version(package) for package in ("alkaid", "da4ml", "xls-python")]
    verilog = remembered(lambda: generate(workload), _numbers(workload), versions, name, "verilog")
    return Design(workload, name, verilog, latency)


@dataclass(frozen=True)
class Build:
    """A design under one of a family's two recipes."""

    design: Design
    family: str
    infer_carry: bool = True

    def _key(self, *more: object) -> tuple[object, ...]:
        placer = "" if self.family == "xc7" else tools.version(f"nextpnr-{self.family}")
        recipe = RECIPES[self.family][not self.infer_carry]
        return self.design.verilog, recipe, tools.version("yosys"), placer, *more

    def _say(self, step: str) -> None:
        log.info(f"{self.design.workload.name}, {self.design.name}: {step} for {self.family}")

    def netlist(self) -> Synthesis:
        def work() -> Any:
            self._say("synthesising")
            return vars(synthesise(self.design.verilog, "top", self.family, infer_carry=self.infer_carry))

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
        device = roomy_device(self.family, max(self.size().values()))

        def work() -> float | None:
            self._say("routing")
            return clock_rate(between_registers(self.netlist()), device, seed=seed, seconds=_ROUTING_SECONDS)

        try:
            return remembered(work, *self._key("rate", device.name, seed))
        except tools.ToolError as error:  # not remembered, since a busy machine can be the cause
            self._say(f"{error}: no clock rate")
            return None

    def counts(self) -> bool:
        """A design counts once it is checked and, where the tools can do that, routed."""
        if not self.design.is_right():
            self._say("does not match the reference model, and is left out")
            return False
        return self.family == "xc7" or self.megahertz() is not None


def builds(design: Design, family: str) -> list[Build]:
    """A peer gets both recipes, so that it never loses to a flag. Our primitives leave Yosys no choice."""
    return [Build(design, family, infer) for infer in ((True,) if design.is_ours else (True, False))]


def smallest(candidates: list[Build]) -> Build | None:
    return next(filter(Build.counts, sorted(candidates, key=Build.cells)), None)
