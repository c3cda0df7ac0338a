"""CPU time and peak memory of each command and of its Python function, on a small, a usual and a large input.

\b
  python -m benchmarks.speed --docs
  python -m benchmarks.speed build sim
  python -m benchmarks.speed --million --docs
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import click
import psutil

from benchmarks.pages import DOCS, publish, table
from benchmarks.speed_cases import CASES, Case

COMMAND = sys.executable, "-m", "mcp2hdl"
# The function is imported before the clock starts; what it imports as it runs is timed.
TIMED_CALL = """
import os
from mcp2hdl import {names}
start = sum(os.times()[:4])
{call}
print(sum(os.times()[:4]) - start)
"""


def measured(words: list[str], folder: Path) -> tuple[float, float, str]:
    """CPU seconds, the most megabytes that it and its children held at once, and the end of its output."""
    with tempfile.TemporaryFile() as output:
        start, used, peak = time.perf_counter(), sum(os.times()[2:4]), 0
        process = subprocess.Popen(words, cwd=folder, stdout=output, stderr=subprocess.STDOUT)
        watched = psutil.Process(process.pid)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (watched, *watched.children(True))))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.02 + (time.perf_counter() - start) / 1000)
        seconds = sum(os.times()[2:4]) - used
        output.seek(max(0, output.seek(0, 2) - 2000))
        printed = output.read().decode(errors="replace")
    if process.returncode:
        raise click.ClickException(f"{' '.join(words)} failed:\n{printed}")
    return seconds, peak / 1e6, printed


def run(case: Case, size: int) -> tuple[float, float, float]:
    """The command's seconds and megabytes, and the call's seconds."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        case.prepare(folder, size)
        seconds, megabytes, _ = measured([*COMMAND, *case.command.split()], folder)
        code = TIMED_CALL.format(names=", ".join(re.findall(r"(\w+)\(", case.call)), call=case.call)
        call = float(measured([sys.executable, "-c", code], folder)[2].split()[-1])
    click.echo(f"{case.command}, {size:,} {case.unit}: {seconds:.1f} s, {megabytes:.0f} MB", err=True)
    return seconds, megabytes, call


def row(name: str, case: Case) -> list[str]:
    small, usual, large = (run(case, size) for size in case.sizes)
    cells = [
        f"{seconds:.1f} / {call:.1f} s, {megabytes:,.0f} MB"
        for seconds, megabytes, call in (small, usual, large)
    ]
    sizes = f"{', '.join(f'{size:,}' for size in case.sizes)} {case.unit}"
    return [f"`{name}`", sizes, *cells, f"{large[2] / max(usual[2], 0.01):.1f}", f"{large[1] / usual[1]:.1f}"]


def very_large(weights: int) -> list[str]:
    with tempfile.TemporaryDirectory() as name:
        CASES["build"].prepare(Path(name), weights)
        seconds, megabytes, printed = measured([*COMMAND, "build", "net.toml"], Path(name))
    row = [f"{weights:,}", f"{seconds:.0f}", f"{megabytes:,.0f}"]
    click.echo(f"{row} {printed}", err=True)
    return [*row, re.findall(r"top: (\w+)", printed)[0]]


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--million", is_flag=True, help="Only build 100,000 and a million weights.")
@click.option("--docs", is_flag=True, help="Write the results into the docs.")
def main(names: tuple[str, ...], million: bool, docs: bool) -> None:
    if million:
        rows = [very_large(weights) for weights in (100_000, 1_000_000)]
        tables = {"Very large networks": table(["weights", "CPU seconds", "MB", "verdict"], rows)}
    else:
        header = [
            "command",
            "inputs",
            "small",
            "usual",
            "large",
            "time, large / usual",
            "memory, large / usual",
        ]
        starts = [
            [f"`{words}`", f"{min(measured([*COMMAND, words], Path.cwd())[0] for _ in range(5)):.2f}"]
            for words in ("--help", "examples", "schema")
        ]
        tables = {
            "Each command": table(header, [row(name, CASES[name]) for name in names or CASES]),
            "Commands with no input": table(["command", "seconds"], starts),
        }
    publish(tables, DOCS / "speed.md" if docs else None)


if __name__ == "__main__":
    main()
