import sys
from pathlib import Path

import click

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
    from ..checking import simulate_table

    simulate_table(spec, inputs, output or sys.stdout, options, vcd=vcd, simulator=simulator, verilog=verilog)
