"""Arguments and options that several commands have."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ..options import DEFAULT_BAUD, GOALS, TARGET_NAMES, Options

PATH = click.Path(path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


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
    click.option("--pipeline", metavar="N|RATE", help="Stages (4) or a clock rate (200MHz)."),
    click.option("--clock-enable", is_flag=True, help="Add a port ce; while it is 0, no register changes."),
    click.option("--stream", is_flag=True, help="AXI4-Stream ports for rows and results."),
    click.option("--beat", type=int, metavar="BITS", help="The streams' width.  [default: a whole row]"),
    click.option(
        "--fold",
        metavar="NxI",
        help="Keep weights in block RAM; handle N neurons and I inputs a tick (4x16).",
    ),
    click.option(
        "--writable",
        metavar="NAME",
        multiple=True,
        help="Make this neuron's or layer's thresholds registers. Repeat it, or give 'all'.",
    ),
    click.option("--uart", is_flag=True, help="A serial link for rows and results."),
    click.option("--baud", type=int, help=f"The UART's bits a second.  [default: {DEFAULT_BAUD}]"),
    click.option(
        "--clock", metavar="RATE", help="The rate of clk (50MHz), for the UART and the constraints."
    ),
)
_KEYS = "target textbook effort goal pipeline clock_enable stream beat fold writable uart baud clock"


def hardware_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options of the hardware, and pass them to the command as `options`."""

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        options = Options.from_words({key: arguments.pop(key) for key in _KEYS.split()})
        command(options=options, **arguments)

    for option in reversed(_HARDWARE_OPTIONS):
        with_options = option(with_options)
    return with_options
