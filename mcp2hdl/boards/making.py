"""A spec to a file that is ready to load on a board."""

import os
import shlex
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..building import check_folder, contents, examine
from ..checking import Verdict
from ..circuit import Circuit
from ..diagnostics import InputError, log
from ..fpga.routing import check_seed
from ..loading import Source, load
from ..options import DEFAULT_BAUD, Options
from ..publishing import publish
from ..wrappers import Design
from .catalogue import Model, board_named
from .fitting import check_estimates
from .flow import check_tools, route
from .pins import Places, joints
from .shell import shell_of

_LINK_PINS = {"uart_rx", "uart_tx", "rst"}


@dataclass(frozen=True)
class Bitstream:
    """`file` is None, and nothing was written, if the `verdict` on the Verilog did not pass.

    pins: the place of each port bit.
    use: how many of each of the chip's resources are used, and how many there are.
    megahertz: the highest clock rate that nextpnr allows; None for a design without a clock.
    """

    board: Model
    design: Design
    verdict: Verdict
    pins: Mapping[str, str]
    file: Path | None = None
    use: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    megahertz: float | None = None

    @property
    def load_command(self) -> str | None:
        quoted = subprocess.list2cmdline if os.name == "nt" else shlex.join
        return quoted([*self.board.loader.split(), str(self.file)]) if self.file else None

    def __str__(self) -> str:
        if self.file is None:
            return f"{self.verdict}\n  nothing was built"
        design, rows = self.design, {"bitstream": str(self.file)}
        rows |= {kind: f"{used:,} of {available:,}" for kind, (used, available) in self.use.items()}
        if self.megahertz is not None:
            rows["clock"] = f"{self.board.megahertz} MHz; timing is met up to {self.megahertz:.1f} MHz"
        if places := [f"{signal} on {place}" for signal, place in self.pins.items() if signal != place]:
            rows["pins"] = ", ".join(places)
        rows["load it with"] = str(self.load_command)
        if design.options.uart:
            baud = f" --baud {design.baud}" * (design.baud != DEFAULT_BAUD)
            rate = self.board.megahertz * 1e6 / design.ticks_per_result
            rows["UART"] = f"{design.baud:,} baud, up to {rate:,.0f} rows a second"
            rows["send it rows"] = f"mcp2hdl predict SPEC DATA --port DEVICE{baud}"
        return "\n".join([str(self.verdict), *(f"{label:<14}{value}" for label, value in rows.items())])

    def as_dict(self) -> dict[str, Any]:
        return {
            "design": self.design.circuit.name,
            "board": self.board.name,
            "passed": self.verdict.passed,
            "bitstream": self.file and str(self.file),
            "load": self.load_command,
            "options": str(self.design.options),
            "pins": dict(self.pins),
            "baud": self.design.baud if self.design.options.uart else None,
            "use": {kind: {"used": used, "available": has} for kind, (used, has) in self.use.items()},
            "clock_megahertz": self.board.megahertz,
            "highest_megahertz": self.megahertz,
            "check": self.verdict.as_dict(),
        }


def bitstream(
    source: Source,
    board: str,
    folder: Path | str | None = None,
    options: Options | None = None,
    *,
    pins: Places | None = None,
    step_rate: float | None = None,
    seed: int = 1,
) -> Bitstream:
    """Place and route the Verilog, check it, and write it all into `folder`: build/NAME/BOARD by default.

    A circuit goes on the `pins` and the board's buttons and LEDs, or behind the UART if those are too few.
    One with state takes `step_rate` ticks a second, or else runs at the board's clock rate.
    Raises `InputError` for a design that does not fit or misses timing.
    """
    model, spec, pins = board_named(board), load(source), pins or {}
    check_seed(seed)
    design = Design(spec.circuit, _options(spec.circuit, model, options or Options(), pins, step_rate))
    place = Path("build", design.module, model.name) if folder is None else Path(folder)
    check_folder(place)
    check_tools(model)
    joined = joints(design, model, pins)
    shell = shell_of(design, model, joined, step_rate)
    check_estimates(design, model)
    routed = route(design, model, shell, seed)  # first, since it is far likelier to fail than the check
    verdict = examine(spec, design, place, verify=True)
    assert verdict is not None
    result = Bitstream(model, design, verdict, {joint.label: joint.place for joint in joined})
    if not verdict.passed:
        return result
    made = {design.module + suffix: content for suffix, content in routed.files.items()}
    publish(place, design, contents(spec, design) | made)
    return replace(result, file=place / next(iter(made)), use=routed.use, megahertz=routed.megahertz)


def _options(
    circuit: Circuit, board: Model, given: Options, pins: Places, step_rate: float | None
) -> Options:
    family = board.device.family
    if given.target not in ("generic", family):
        raise InputError(f"the {board.name} has an {family} chip; leave out --target {given.target}")
    if given.clock not in (None, board.megahertz):
        raise InputError(f"the {board.name} runs on its {board.megahertz} MHz oscillator; leave out --clock")
    options = replace(given, target="generic" if given.textbook else family, clock=board.megahertz)
    inputs, outputs = (
        sum(each.width for each in side.values()) for side in (circuit.inputs, circuit.output_shapes)
    )
    too_wide = inputs > len(board.buttons) or outputs > len(board.leds)
    on_pins = pins.keys() - _LINK_PINS | pins.keys() & {*circuit.inputs, *circuit.outputs}
    steps = step_rate is not None or ("clk" in pins and "clk" not in circuit.inputs)
    if options.wrapped or (too_wide and not on_pins and not steps):
        if steps:
            raise InputError("behind a UART each row is one tick; leave out --step-rate and --pin clk")
        if not options.wrapped:
            log.info(
                f"the {board.name} has too few buttons or LEDs for {circuit.name}, so it goes behind the UART"
            )
        return replace(options, uart=True)
    if steps and not (circuit.clocked or options.pipelined):
        raise InputError(f"{circuit.name} has no state, so it has no ticks to step through")
    if step_rate is not None and ("clk" in pins or not 0.001 <= step_rate <= board.megahertz * 1e6):
        raise InputError(
            f"--step-rate is from 0.001 to {board.megahertz * 10**6:,}, and does not go with --pin clk"
        )
    if circuit.clocked and not steps and not on_pins:
        log.info(
            f"{circuit.name} will take {board.megahertz} million ticks a second; "
            "to watch it, add --step-rate 2, or --pin clk= and a button"
        )
    return replace(options, clock_enable=steps)
