"""The time of the check by vectors, and how many thresholds they reach from both sides.

\b
  python -m benchmarks.checking
  python -m benchmarks.checking --folder WORKLOADS tfc_hidden
  python -m benchmarks.checking --million

Times are CPU seconds, with those of child processes.
"""

from pathlib import Path

import click
import numpy as np

from benchmarks.measure import timed
from benchmarks.pages import DOCS, publish, table
from benchmarks.workloads import chosen, random_network
from mcp2hdl import Circuit, load, to_verilog
from mcp2hdl.checking import check_gates
from mcp2hdl.checking.coverage import Tally
from mcp2hdl.readback import read_verilog
from mcp2hdl.reference import Reference


def reached_by_chance(circuit: Circuit, vectors: int) -> int:
    reference, rng = Reference(circuit), np.random.default_rng(0)
    tally = Tally(reference)
    for start in range(0, vectors, 1024):
        bits = rng.integers(0, 2, (circuit.inputs["x"].width, min(1024, vectors - start)), np.uint8)
        tally.add(reference.settle(bits, np.zeros((0, 1), np.uint8)))
    return tally.coverage().at_edge


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option("--folder", type=click.Path(path_type=Path), help="A folder of workloads as JSON.")
@click.option("--million", is_flag=True, help="Add a layer of a million weights, which takes minutes.")
@click.option("--docs", is_flag=True, help="Write the results into the docs.")
def main(names: tuple[str, ...], folder: Path | None, million: bool, docs: bool) -> None:
    workloads = chosen(names or ("k4of128", "mlp"), folder)
    workloads += [random_network("million", (1000, 1000))] if million else []
    header = (
        "workload",
        "weights",
        "read back, s",
        "compare, s",
        "vectors",
        "edges reached",
        "by uniform vectors",
    )
    rows = []
    for workload in workloads:
        circuit = workload.circuit()
        gates, reading = timed(read_verilog, to_verilog(circuit), "top")
        verdict, comparing = timed(check_gates, load(circuit), gates, None, prove=False)
        if not verdict.passed or verdict.coverage is None:
            raise click.ClickException(str(verdict))
        edges = f"{verdict.coverage.at_edge:,} of {verdict.coverage.thresholds:,}"
        cells = f"{workload.weights:,}", f"{reading:.1f}", f"{comparing:.1f}", f"{verdict.vectors:,}", edges
        by_chance = reached_by_chance(circuit, verdict.vectors)
        rows.append([workload.name, *cells, f"{by_chance:,}"])
    publish({"Speed and reach": table(header, rows)}, DOCS / "checking.md" if docs else None)


if __name__ == "__main__":
    main()
