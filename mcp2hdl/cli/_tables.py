"""Options of the commands that read tables of data."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from ..options import DEFAULT_BAUD

header_option = click.option(
    "--header/--no-header", default=None, help="Whether the first row names the columns; by default, judged."
)
port_option = click.option("--port", metavar="DEVICE", help="Run the rows on the board at this serial port.")
timeout_option = click.option(
    "--timeout", default=10.0, show_default=True, metavar="SECONDS", help="How long to wait for the board."
)


@contextmanager
def running(
    port: str | None, baud: int | None, timeout: float, otherwise: Callable[..., Any]
) -> Iterator[Any]:
    """Yield what runs the rows."""
    if port is None:
        yield otherwise
        return
    from ..boards import Board

    with Board(port, baud=baud or DEFAULT_BAUD, timeout=timeout) as board:
        yield board.run
