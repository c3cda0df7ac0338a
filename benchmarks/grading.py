"""How long `mcp2hdl grade` takes on classes of thirty: python -m benchmarks.grading"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from benchmarks.pages import DOCS, publish, table
from mcp2hdl import Circuit, Neuron, save

WIDTH = 8
STUDENTS = 30
ENDLESS = "integer i; reg r; always @* for (i = 0; i < 2; i = i) r = a[0]; assign greater = r;"


def comparator(is_right: bool, scale: int = 1) -> Circuit:
    places = [scale << bit for bit in range(WIDTH)]
    neuron = Neuron("greater", {"a": places, "b": [-each for each in places]}, threshold=int(is_right))
    return Circuit("compare", {"a": WIDTH, "b": WIDTH}, ["greater"], [neuron])


def module(body: str) -> str:
    return f"module compare (input [{WIDTH - 1}:0] a, b, output greater);\n{body}\nendmodule\n"


def hand_in(folder: Path, kinds: list[str]) -> list[bool]:
    """Every third answer has >= for >. Returns which should pass."""
    folder.mkdir()
    for number, kind in enumerate(kinds):
        path, is_right = folder / f"{number:03}.{'toml' if kind == 'spec' else 'v'}", number % 3 > 0
        if kind == "spec":
            save(comparator(is_right, number + 1), path)
        else:
            working = f"assign greater = a {'>' if is_right else '>='} b;"
            path.write_text(module({"verilog": working, "broken": "assign", "endless": ENDLESS}[kind]))
    return [number % 3 > 0 and kind in ("spec", "verilog") for number, kind in enumerate(kinds)]


@click.command(help=__doc__)
@click.option("--docs", is_flag=True, help="Write the results into the docs.")
def main(docs: bool) -> None:
    classes = {
        "30 specs": ["spec"] * STUDENTS,
        "30 Verilog files": ["verilog"] * STUDENTS,
        "14 of each, a broken one and an endless one": ["endless", "broken", *["spec", "verilog"] * 14],
        "300 specs": ["spec"] * STUDENTS * 10,
    }
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        solution = save(comparator(True), Path(scratch, "compare.toml"))
        for index, (name, kinds) in enumerate(classes.items()):
            folder = Path(scratch, str(index))
            wanted = hand_in(folder, kinds)
            start, used = time.perf_counter(), sum(os.times()[2:4])
            command = [sys.executable, "-m", "mcp2hdl", "grade", solution, folder, "--json"]
            marks = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
            seconds, used = time.perf_counter() - start, sum(os.times()[2:4]) - used
            if [mark["passed"] for mark in marks] != wanted:
                raise SystemExit(f"wrong marks for {name}: {marks}")
            rows.append([name, f"{seconds:.1f}", f"{used:.1f}"])
    publish(
        {"Speed": table(["submissions", "seconds", "CPU seconds"], rows)},
        DOCS / "grading.md" if docs else None,
    )


if __name__ == "__main__":
    main()
