import json
from pathlib import Path

import click

from ..options import Options
from ._shared import PATH, hardware_options, json_option
from ._simulators import simulator_option, verilog_option
from ._tables import header_option, port_option, running, timeout_option


@click.command()
@click.argument("spec", type=PATH)
@click.argument("data", type=PATH)
@click.option("--label", metavar="COLUMN", help="The right answers; by default the column that was learned.")
@header_option
@simulator_option
@verilog_option
@port_option
@timeout_option
@json_option
@hardware_options
def command(
    spec: Path,
    data: Path,
    label: str | None,
    header: bool | None,
    simulator: str,
    verilog: Path | None,
    port: str | None,
    timeout: float,
    as_json: bool,
    options: Options,
) -> None:
    """Run raw data through the Verilog, and print the hardware's accuracy.

    Example: mcp2hdl score diagnosis.toml patients.csv --simulator icarus
    """
    from ..prediction import in_verilog, score

    with running(
        port, options.baud, timeout, in_verilog(options, simulator=simulator, verilog=verilog)
    ) as run:
        result = score(spec, data, label, header=header, run=run)
    click.echo(json.dumps(result.as_dict(), indent=2) if as_json else f"Hardware: {result}")
