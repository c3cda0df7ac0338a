import json
from typing import Any

import click

from ..options import TARGET_NAMES, Options
from ._shared import hardware_options, json_option


@click.command("report")
@click.argument("spec")
@hardware_options
@click.option(
    "--family",
    type=click.Choice(TARGET_NAMES[1:], case_sensitive=False),
    help="Where to measure portable Verilog.  [default: the target's family, or ecp5]",
)
@click.option(
    "--device", metavar="NAME", help="The chip: hx1k, up5k, hx8k, 25f, 45f or 85f.  [default: one with room]"
)
@click.option(
    "--route/--no-route", default=True, help="Without routing there is no clock rate, and less to wait."
)
@click.option("--seed", type=int, default=1, show_default=True, help="The placer's seed.")
@click.option(
    "--time-limit", "seconds", type=float, default=3600, show_default=True, help="Seconds for each tool."
)
@json_option
def command(spec: str, options: Options, as_json: bool, **settings: Any) -> None:
    """Give area and clock rate, from Yosys and nextpnr.

    This needs the 'fpga' extra. The 7-series area is an estimate, and comes with no clock rate.

    \b
    Example:
      mcp2hdl report majority --target ecp5 --pipeline 2
    """
    from ..fpga import report

    figures = report(spec, options, **settings)
    click.echo(json.dumps(figures.as_dict(), indent=2) if as_json else figures)
