"""Vectors per second, array in and array out: mcp2hdl beside alkaid's emulator and its Verilator flow.

\b
  python -m benchmarks.simulation mlp
  python -m benchmarks.simulation --folder WORKLOADS file:mlp tfc_hidden

Needs `pip install alkaid`, make, a C++ compiler, and Verilator 5.048 or later, which conda-forge has.
Everything runs on one thread and is timed in CPU seconds, with those of child processes. Every result is
compared with the reference model's.
"""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks import peers
from benchmarks.measure import timed
from benchmarks.workloads import Workload, chosen
from mcp2hdl import Simulation, Trace, evaluate, to_verilog

ALKAID_SETTINGS = {"shared": {"binary_lut": False}, "lut4": {"binary_lut_width": 4}, "default": {}}
_INPUT_VALUES = 64_000_000
Run = Callable[[np.ndarray], np.ndarray]


def alkaid_logic(workload: Workload, setting: str) -> Any:
    from alkaid.trace import FVArray, trace

    return trace(*peers._forward(workload, FVArray, solver_options=ALKAID_SETTINGS[setting]))


def alkaid_verilated(logic: Any, folder: Path) -> Any:
    from alkaid.codegen import RTLModel

    model = RTLModel(logic, str(folder), "peer")
    try:
        model.compile(o3=True, nproc=1)
    except RuntimeError as error:
        raise click.ClickException("alkaid needs Verilator 5.048 or later; or give --no-verilator") from error
    return model


def contenders(
    workload: Workload, folder: Path, settings: tuple[str, ...], verilator: bool
) -> Iterator[tuple[str, Run, float, float]]:
    """Each with the seconds that it takes to generate the design, and then to be ready to run it."""
    circuit, file = workload.circuit(), folder / "top.v"
    verilog, generating = timed(to_verilog, circuit)
    file.write_text(verilog, encoding="utf-8")
    simulation, preparing = timed(Simulation, circuit, verilog=file)
    yield "mcp2hdl", simulation.run, generating, preparing
    for name in settings:
        logic, generating = timed(alkaid_logic, workload, name)
        yield f"alkaid {name}, emulator", partial(logic.predict, n_threads=1), generating, 0
        if verilator:
            model, preparing = timed(alkaid_verilated, logic, folder / name)
            yield f"alkaid {name}, Verilator", partial(model.predict, n_threads=1), generating, preparing


def rate(run: Run, inputs: np.ndarray, expected: np.ndarray) -> float:
    """The best of three, on as many rows as take about a second."""
    rows = int(np.clip(4096 / max(1e-6, timed(run, inputs[:4096])[1]), 4096, len(inputs)))
    results = [timed(run, inputs[:rows]) for _ in range(3)]
    if not np.array_equal(results[0][0].reshape(rows, -1), expected[:rows]):
        raise click.ClickException("a simulator disagrees with the reference model")
    return rows / min(seconds for _, seconds in results)


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option("--folder", type=click.Path(path_type=Path), help="A folder of workloads as JSON.")
@click.option(
    "--alkaid",
    "settings",
    type=click.Choice(list(ALKAID_SETTINGS)),
    multiple=True,
    default=list(ALKAID_SETTINGS),
    help="alkaid's settings to try.  [default: all]",
)
@click.option("--verilator/--no-verilator", default=True, help="Its builds take minutes for a large network.")
def main(names: tuple[str, ...], folder: Path | None, settings: tuple[str, ...], verilator: bool) -> None:
    for workload in chosen(names or ("mlp",), folder):
        circuit, shape = workload.circuit(), (_INPUT_VALUES // workload.inputs, workload.inputs)
        bits = np.random.default_rng(0).integers(0, 2, shape, np.uint8)
        expected = evaluate(circuit, Trace.from_matrix(circuit.inputs, bits)).matrix()
        arrays, rates = (bits, bits.astype(np.float64)), {}
        print(f"\n{workload.name}: {workload.description}\n")
        print("| simulator | generate, s | get ready, s | uint8 in, vectors/s | float64 in, vectors/s |")
        print("|---|---|---|---|---|")
        with tempfile.TemporaryDirectory() as scratch:
            for name, run, generating, preparing in contenders(workload, Path(scratch), settings, verilator):
                rates[name] = [rate(run, each, expected) for each in arrays]
                shown = " | ".join(f"{each:,.0f}" for each in rates[name])
                print(f"| {name} | {generating:.1f} | {preparing:.1f} | {shown} |", flush=True)
        best = max(max(each) for name, each in rates.items() if name.startswith("alkaid"))
        small, wide = (each / best for each in rates["mcp2hdl"])
        print(
            f"\nThe built-in engine gives {small:.1f} times alkaid's best rate, and {wide:.1f} from float64."
        )


if __name__ == "__main__":
    main()
