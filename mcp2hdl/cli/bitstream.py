import json
from pathlib import Path

import click

from ..options import Options
from ._shared import PATH, hardware_options, json_option


@click.command("bitstream")
@click.argument("spec", type=PATH)
@click.option("--board", required=True, help="icebreaker, icestick, or ulx3s-12f, -25f, -45f or -85f.")
@click.option(
    "-o", "--output", "folder", type=PATH, metavar="DIR", help="Where to write.  [default: build/NAME/BOARD]"
)
@click.option(
    "--pin",
    "pins",
    metavar="SIGNAL=PLACE",
    multiple=True,
    help="Put a signal on a button, LED or pin: a=button1, y[0]=pmod0:1, rst=47. Repeat it.",
)
@click.option(
    "--step-rate", type=float, metavar="HZ", help="Ticks a second of a circuit on buttons and LEDs."
)
@click.option("--seed", type=int, default=1, show_default=True, help="Seed of placement.")
@json_option
@hardware_options
def command(
    spec: Path,
    board: str,
    folder: Path | None,
    pins: tuple[str, ...],
    step_rate: float | None,
    seed: int,
    as_json: bool,
    options: Options,
) -> None:
    """Make a file to load on a board: on its buttons and LEDs, or behind its UART.

    \b
    Example:
      mcp2hdl bitstream movie --board icebreaker
    """
    from ..boards import bitstream
    from ..boards.pins import named_places

    result = bitstream(spec, board, folder, options, pins=named_places(pins), step_rate=step_rate, seed=seed)
    click.echo(json.dumps(result.as_dict()) if as_json else str(result))
    if not result.verdict.passed:
        raise SystemExit(1)
