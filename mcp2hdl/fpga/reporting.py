"""Area and clock rate from real synthesis and place-and-route."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from .. import tools
from ..circuit import Circuit
from ..diagnostics import InputError, counted, log
from ..gateware import export
from ..loading import load
from ..lower import lower
from ..options import Options
from ..progress import progress
from ..spec import Spec
from .depth import logic_depth
from .devices import FAMILIES, Device, device_named, roomy_device
from .routing import logic_cells, place_and_route
from .synthesis import Synthesis, synthesise

_AREA_UNITS = {
    "ice40": "logic cells",
    "ecp5": "LUT4 places, carry cells included",
    "xc7": "LUT6 sites, an estimate with no vendor tool behind it",
}


@dataclass(frozen=True)
class Report:
    """What a design takes on one family. docs/report.md explains each figure.

    Where `megahertz` is None, `no_clock_rate` says why.
    """

    name: str
    family: str
    area: int
    luts: int
    flip_flops: int
    carry_cells: int
    block_rams: int
    logic_depth: int | None
    primitives: Mapping[str, int]
    recipe: str
    tools: Mapping[str, str]
    latency: int = 0
    ticks_per_result: int = 1
    device: str | None = None
    device_cells: int | None = None
    fits: bool | None = None
    seed: int | None = None
    megahertz: float | None = None
    no_clock_rate: str | None = None

    @property
    def results_per_second(self) -> float | None:
        return None if self.megahertz is None else self.megahertz * 1e6 / self.ticks_per_result

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {"results_per_second": self.results_per_second}

    def __str__(self) -> str:
        share = f" ({self.area / self.device_cells:.1%} of the {self.device})" if self.device_cells else ""
        rows = {
            "design": self.name,
            "family": self.family,
            "area": f"{self.area:,} {_AREA_UNITS[self.family]}{share}",
            "LUTs": f"{self.luts:,}",
            "flip-flops": f"{self.flip_flops:,}",
            "carry cells": f"{self.carry_cells:,}",
            "block RAMs": f"{self.block_rams:,}" if self.block_rams else None,
            "logic depth": "none: a loop" if self.logic_depth is None else counted(self.logic_depth, "LUT"),
            "latency": counted(self.latency, "tick"),
            "clock rate": f"none: {self.no_clock_rate}",
        }
        if self.results_per_second is not None:
            rows["clock rate"] = f"{self.megahertz:.1f} MHz, with a register on each port (seed {self.seed})"
            every = "tick" if self.ticks_per_result == 1 else counted(self.ticks_per_result, "tick")
            rows["results"] = f"{self.results_per_second:,.0f} per second, one every {every}"
        return "\n".join(f"{label:<13}{value}" for label, value in rows.items() if value is not None)


def report(
    source: Path | str | Spec | Circuit,
    options: Options | None = None,
    *,
    family: str | None = None,
    device: str | None = None,
    route: bool = True,
    seed: int = 1,
    seconds: float = tools.DEFAULT_SECONDS,
) -> Report:
    """Compile a spec, and measure its Verilog with Yosys and nextpnr (the `fpga` extra).

    The family is the target's. Portable Verilog is measured on `family` or on that of `device`, and on
    ECP5 if neither is given. `seconds` limits each run of a tool.
    """
    options = options or Options()
    chip = device_named(device) if device else None
    family = _family(options.target, family, chip)
    if not 0 <= seed < 2**31 or not 0 < seconds <= 1e6:
        raise InputError(
            "the seed is from 0 to 2,147,483,647, and the time limit from 1 to 1,000,000 seconds"
        )
    circuit = load(source).circuit
    versions = _versions(family)
    log.info(f"compiling {circuit.name}")
    hardware = lower(circuit, options)
    verilog, top = export(hardware), hardware.ports.module
    netlist, area = _smallest(verilog, top, family, options.target == "generic", seconds)
    counts = {kind: netlist.count(kind) for kind in ("luts", "flip_flops", "carry_cells", "block_rams")}
    figures = Report(
        top,
        family,
        area,
        logic_depth=logic_depth(netlist.module),
        primitives=netlist.primitives,
        recipe=netlist.recipe,
        tools=versions,
        latency=hardware.latency,
        **counts,  # type: ignore[arg-type]
    )
    if family == "xc7":
        return replace(figures, no_clock_rate="these tools cannot place a 7-series design")
    demand = max(area, figures.flip_flops)
    chip = chip or roomy_device(family, demand, figures.block_rams)
    figures = replace(figures, device=chip.name, device_cells=chip.cells, fits=True)
    for needed, has, what in (
        (demand, chip.cells, "cells"),
        (figures.block_rams, chip.block_rams, "block RAMs"),
    ):
        if needed > has:
            reason = f"it needs {needed:,} {what}, and the {chip.name} has {has:,}"
            return replace(figures, fits=False, no_clock_rate=reason)
    if not route:
        return replace(figures, no_clock_rate="routing was not asked for")
    return _routed(figures, netlist, chip, "clk" in hardware.ports.controls, options.megahertz, seed, seconds)


def _family(target: str, family: str | None, chip: Device | None) -> str:
    if family not in (None, *FAMILIES):
        raise InputError(f"there is no family {family!r}; choose from {', '.join(FAMILIES)}")
    named = {
        f"the target {target}": None if target == "generic" else target,
        f"the family {family}": family,
        f"the device {chip and chip.name}": chip and chip.family,
    }
    given = {what: each for what, each in named.items() if each}
    if len(set(given.values())) > 1:
        raise InputError(f"{' and '.join(given)} do not agree; name one family")
    return next(iter(given.values()), "ecp5")


def _versions(family: str) -> dict[str, str]:
    """Asked first, so that a missing tool is known before any long work."""
    needed = ["yosys"] if family == "xc7" else ["yosys", f"nextpnr-{family}"]
    for tool in needed:
        tools.command(tool)
    numbers = {tool: re.search(r"\d+\.\d[\w.+-]*", tools.version(tool)) for tool in needed}
    return {tool: number[0] if number else "unknown" for tool, number in numbers.items()}


@contextmanager
def _steps(what: str) -> Iterator[Callable[[str], None]]:
    log.info(what)
    with progress(what.split()[0]) as bar:

        def on_step(name: str) -> None:
            bar.set_postfix_str(name, refresh=False)
            bar.update()

        yield on_step


def _smallest(verilog: str, top: str, family: str, portable: bool, seconds: float) -> tuple[Synthesis, int]:
    """Where Yosys put portable Verilog on carry chains, it may do better without."""
    results = []
    for infer_carry in True, False:
        with _steps(
            f"synthesising for {family}" + ("" if infer_carry else " again, without carry chains")
        ) as on_step:
            netlist = synthesise(
                verilog, top, family, infer_carry=infer_carry, seconds=seconds, on_step=on_step
            )
        results.append((netlist, logic_cells(netlist, seconds=seconds)))
        if not (portable and netlist.count("carry_cells")):
            break
    return min(results, key=lambda result: result[1])


def _routed(
    figures: Report,
    netlist: Synthesis,
    chip: Device,
    clocked: bool,
    aim: float | None,
    seed: int,
    seconds: float,
) -> Report:
    """The area stands even if routing fails."""
    try:
        with _steps(f"placing and routing on the {chip.name}") as on_step:
            clock = "clk" if clocked else None
            rate = place_and_route(
                netlist, chip, clock=clock, seed=seed, megahertz=aim, seconds=seconds, on_step=on_step
            ).megahertz
    except tools.ToolError as error:
        return replace(figures, seed=seed, no_clock_rate=" ".join(str(error).split()))
    if rate is None:
        return replace(
            figures, seed=seed, no_clock_rate="no path leads from an input or a register to a register"
        )
    if aim and rate < aim:
        log.warning(
            f"{rate:.0f} MHz is short of the {aim:g} asked for; try {figures.latency + 1} stages or more"
        )
    return replace(figures, seed=seed, megahertz=round(rate, 2))
