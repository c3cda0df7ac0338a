from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click

from ..diagnostics import InputError, Problem
from ..files import replacing
from ..options import Options
from ._shared import PATH, hardware_options
from ._simulators import simulator_option, verilog_option


@click.command("sim")
@click.argument("spec", type=PATH)
@click.option(
    "--inputs",
    type=PATH,
    required=True,
    metavar="FILE",
    help="CSV with a header of names and a row per tick.",
)
@click.option("-o", "--output", type=PATH, metavar="FILE", help="Write the CSV here instead of printing it.")
@click.option("--vcd", type=PATH, metavar="FILE", help="Also write a waveform.")
@simulator_option
@verilog_option
@hardware_options
def command(
    spec: Path,
    inputs: Path,
    output: Path | None,
    vcd: Path | None,
    simulator: str,
    verilog: Path | None,
    options: Options,
) -> None:
    """Run a table of inputs through the Verilog, and print a CSV of outputs.

    \b
    Example:
      mcp2hdl sim latch --inputs presses.csv --vcd latch.vcd
    """
    from ..checking import HardwareError, simulate_table
    from ..loading import load

    loaded = load(spec)
    taken = {path.resolve() for path in (*loaded.files, inputs, verilog) if path}
    for path in filter(None, (output, vcd)):
        if path.resolve() in taken:
            raise InputError(Problem("this run already uses this file; write to another", path))
        taken.add(path.resolve())
    try:
        with ExitStack() as stack:
            draft = output and stack.enter_context(replacing(output))
            file = stack.enter_context(draft.open("w", encoding="utf-8", newline="")) if draft else None
            write = partial(click.echo, file=file, nl=False)
            simulate_table(loaded, inputs, write, options, vcd=vcd, simulator=simulator, verilog=verilog)
    except HardwareError as error:
        click.echo(f"error: {error}", err=True)
        raise SystemExit(1) from None
