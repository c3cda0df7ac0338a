"""Area and clock rate from real synthesis and place-and-route."""

import math
from dataclasses import replace

from .. import tools
from ..diagnostics import InputError, log
from ..loading import Source, load
from ..options import Options
from ..wrappers import Design
from .depth import logic_depth
from .devices import FAMILIES, Device, device_named, roomy_device
from .figures import Report
from .routing import between_registers, check_seed, clock_rate, logic_cells
from .steps import following
from .synthesis import Synthesis, synthesise


def report(
    source: Source,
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
    check_seed(seed)
    if not 0 < seconds <= 1e6:
        raise InputError("the time limit is above 0, and at most 1,000,000 seconds")
    design = Design(load(source).circuit, options)
    needed = ["yosys"] if family == "xc7" else ["yosys", f"nextpnr-{family}"]
    versions = {tool: tools.version_number(tool) for tool in needed}  # finds a missing tool early
    log.info(f"compiling {design.module}")
    netlist, area = _smallest(design.verilog, design.module, family, options.target == "generic", seconds)
    figures = Report(
        design.module,
        family,
        area,
        luts=netlist.count("luts"),
        flip_flops=netlist.count("flip_flops"),
        carry_cells=netlist.count("carry_cells"),
        block_rams=netlist.count("block_rams"),
        logic_depth=logic_depth(netlist.module),
        primitives=netlist.primitives,
        recipe=netlist.recipe,
        tools=versions,
        latency=design.latency,
        ticks_per_result=design.ticks_per_result,
        clock=options.clock,
    )
    if family == "xc7":
        return replace(figures, no_clock_rate="these tools cannot place a 7-series design")
    registered = between_registers(netlist, "clk" if design.clocked else None)
    port_registers = registered.count("flip_flops") - figures.flip_flops
    # An iCE40 flip-flop that stands for a port may need a cell to itself.
    demand = area + port_registers if family == "ice40" else max(area, registered.count("flip_flops"))
    chip = chip or roomy_device(family, demand, figures.block_rams)
    shortage = _shortage(figures, chip)
    figures = replace(figures, device=chip.name, device_cells=chip.cells, fits=not shortage)
    if shortage or not route:
        return replace(figures, no_clock_rate=shortage or "routing was not asked for")
    figures = _routed(figures, registered, chip, options.megahertz or options.clock, seed, seconds)
    if figures.megahertz is None and demand > chip.cells:
        reason = f"the {chip.name} has no room for the {port_registers:,} registers that stand for the ports"
        return replace(figures, no_clock_rate=reason)
    _note_a_miss(figures, options)
    return figures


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


def _smallest(verilog: str, top: str, family: str, portable: bool, seconds: float) -> tuple[Synthesis, int]:
    """Where Yosys put portable Verilog on carry chains, it may do better without."""
    results = []
    for infer_carry in True, False:
        again = "" if infer_carry else " again, without carry chains"
        with following(f"synthesising for {family}{again}") as on_line:
            netlist = synthesise(
                verilog, top, family, infer_carry=infer_carry, seconds=seconds, on_line=on_line
            )
        results.append((netlist, logic_cells(netlist, seconds=seconds)))
        if not (portable and netlist.count("carry_cells")):
            break
    return min(results, key=lambda result: result[1])


def _shortage(figures: Report, chip: Device) -> str | None:
    needs = (
        (figures.area, chip.cells, "cells"),
        (figures.flip_flops, chip.cells, "flip-flops"),
        (figures.block_rams, chip.block_rams, "block RAMs"),
    )
    for needed, has, what in needs:
        if needed > has:
            return f"it needs {needed:,} {what}, and the {chip.name} has {has:,}"
    return None


def _routed(
    figures: Report, netlist: Synthesis, chip: Device, aim: float | None, seed: int, seconds: float
) -> Report:
    """The area stands even if routing fails."""
    figures = replace(figures, seed=seed)
    try:
        with following(f"placing and routing on the {chip.name}") as on_line:
            rate = clock_rate(netlist, chip, seed=seed, aim=aim, seconds=seconds, on_line=on_line)
    except tools.ToolError as error:
        return replace(figures, no_clock_rate=" ".join(str(error).split()))
    if rate is None:
        return replace(figures, no_clock_rate="no path leads from an input or a register to a register")
    return replace(figures, megahertz=round(rate, 2))


def _note_a_miss(figures: Report, options: Options) -> None:
    aim = max(options.megahertz or 0, options.clock or 0)
    if figures.megahertz is None or figures.megahertz >= aim:
        return
    if options.fold:
        remedy = "fewer inputs a tick in --fold"
    elif options.megahertz:
        remedy = f"--pipeline {math.ceil(options.megahertz * aim / figures.megahertz)}MHz"
    else:
        remedy = f"--pipeline {aim:g}MHz"
    log.warning(f"{figures.megahertz:.1f} MHz is short of the {aim:g} asked for; try {remedy}")
