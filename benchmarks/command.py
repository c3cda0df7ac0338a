"""What the command lines of the FPGA benchmarks share."""

import functools
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from benchmarks.workloads import chosen
from mcp2hdl.diagnostics import InputError, import_extra, log


def benchmark(help_text: str, quick: tuple[str, ...], full: tuple[str, ...]) -> Callable[..., click.Command]:
    """Make a command of a function that takes `workloads` and `docs`, and any options of its own."""

    def decorate(measure: Callable[..., None]) -> click.Command:
        @click.command(help=help_text)
        @click.argument("names", nargs=-1)
        @click.option("--all", "everything", is_flag=True, help=f"Also {', '.join(full)}.")
        @click.option("--folder", type=click.Path(path_type=Path), help="More workloads, as JSON files.")
        @click.option("--docs", is_flag=True, help="Write the results into the docs.")
        @functools.wraps(measure)
        def command(names: tuple[str, ...], everything: bool, folder: Path | None, **options: Any) -> None:
            log.addHandler(logging.StreamHandler())
            log.setLevel(logging.INFO)
            names = tuple(dict.fromkeys((*(full if everything else ()), *names)))
            try:
                workloads = chosen(names or (() if folder else quick), folder)
                for module in "alkaid.codegen", "alkaid.trace", "da4ml.codegen", "da4ml.trace":
                    import_extra(module, "benchmarks")  # now, so that importing is not timed
                measure(workloads=workloads, **options)
            except InputError as error:
                click.echo(f"error: {error}", err=True)
                raise SystemExit(2) from None

        return command

    return decorate
