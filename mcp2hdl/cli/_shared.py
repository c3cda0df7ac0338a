"""Arguments and options that several commands have."""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ..options import GOALS, TARGET_NAMES, Options

PATH = click.Path(path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def _pipeline(context: click.Context, parameter: click.Parameter, text: str | None) -> dict[str, Any]:
    if text is None:
        return {}
    if re.fullmatch(r"[0-9]+", text):
        return {"stages": int(text)}
    if rate := re.fullmatch(r"([0-9]+(?:\.[0-9]+)?)\s*MHz", text, re.IGNORECASE):
        return {"megahertz": float(rate[1])}
    raise click.BadParameter("give a number of stages, such as 4, or a clock rate, such as 200MHz")


_HARDWARE_OPTIONS = (
    click.option(
        "--target",
        type=click.Choice(TARGET_NAMES, case_sensitive=False),
        default="generic",
        show_default=True,
        help="Use this FPGA family's LUTs and carry chains.",
    ),
    click.option(
        "--textbook", is_flag=True, help="An adder and a comparator per neuron, written to be read."
    ),
    click.option(
        "--effort",
        type=float,
        default=1,
        show_default=True,
        help="Steps of the search for shared sums, as a multiple of the default.",
    ),
    click.option(
        "--goal",
        type=click.Choice(GOALS),
        default="balanced",
        show_default=True,
        help="Trade area against logic depth.",
    ),
    click.option(
        "--pipeline", metavar="N|RATE", callback=_pipeline, help="Stages (4) or a clock rate (200MHz)."
    ),
    click.option("--clock-enable", is_flag=True, help="Add a port ce; while it is 0, no register changes."),
)


def hardware_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options of the hardware, and pass them to the command as `options`."""

    @functools.wraps(command)
    def with_options(pipeline: dict[str, Any], **arguments: Any) -> None:
        chosen = {
            name: arguments.pop(name) for name in ("target", "textbook", "effort", "goal", "clock_enable")
        }
        command(options=Options(**chosen, **pipeline), **arguments)

    for option in reversed(_HARDWARE_OPTIONS):
        with_options = option(with_options)
    return with_options
