import json
from pathlib import Path

import click

from ..options import Options
from ._shared import PATH, hardware_options, json_option
from ._simulators import simulator_option, verilog_option


@click.command("verify")
@click.argument("spec", type=PATH)
@verilog_option
@click.option("--prove", is_flag=True, help="Pass only with a proof for all inputs.")
@click.option(
    "--seconds", "--timeout", type=float, default=120, show_default=True, help="Time limit of the proof."
)
@simulator_option
@click.option(
    "-o",
    "--output",
    "folder",
    type=PATH,
    metavar="DIR",
    help="Where a counterexample goes.  [default: build/NAME]",
)
@json_option
@hardware_options
def command(
    spec: Path,
    verilog: Path | None,
    prove: bool,
    seconds: float,
    simulator: str,
    folder: Path | None,
    as_json: bool,
    options: Options,
) -> None:
    """Check Verilog against a spec, and say how strongly: proved, exhaustive or sampled.

    \b
    Example:
      mcp2hdl verify movie --verilog my_movie.v --prove
    """
    from ..checking import save_counterexample, verify

    verdict = verify(spec, options, verilog=verilog, prove=prove, seconds=seconds, simulator=simulator)
    click.echo(json.dumps(verdict.as_dict()) if as_json else str(verdict))
    if verdict.counterexample is not None:
        save_counterexample(verdict, folder or Path("build", verdict.counterexample.module))
    if not verdict.passed:
        raise SystemExit(1)
