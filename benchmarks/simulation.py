"""Vectors per second, array in and array out: mcp2hdl's engine beside alkaid's emulator and its Verilator flow.

    python -m benchmarks.simulation mlp
    python -m benchmarks.simulation --folder WORKLOADS file:mlp tfc_hidden

Needs `pip install alkaid`, Verilator, make and a C++ compiler. Everything runs on one thread and is timed in
CPU seconds, with those of child processes. Every result is compared with the reference model's.
"""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks import peers
from benchmarks.workloads import Workload, chosen
from mcp2hdl import Trace, evaluate, to_verilog
from mcp2hdl.checking import Simulation

ALKAID_SETTINGS = {"shared": {"binary_lut": False}, "lut4": {"binary_lut_width": 4}, "default": {}}
Run = Callable[[np.ndarray], np.ndarray]


def timed(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[Any, float]:
    def now() -> float:
        return time.process_time() + os.times().children_user + os.times().children_system

    start = now()
    return work(*arguments, **keywords), now() - start


def contenders(workload: Workload, folder: Path, settings: list[str]) -> Iterator[tuple[str, Run, float, float]]:
    """Each with the seconds that it takes to generate the design, and then to be ready to run it."""
    from alkaid.codegen import RTLModel
    from alkaid.trace import FVArray, trace

    circuit, file = workload.circuit(), folder / "top.v"
    verilog, generating = timed(to_verilog, circuit)
    file.write_text(verilog, encoding="utf-8")
    for name in "builtin", "verilator":
        simulation, preparing = timed(Simulation, circuit, simulator=name, verilog=file)
        yield f"mcp2hdl {name}", simulation.run, generating, preparing
    for name in settings:
        options = ALKAID_SETTINGS[name]
        logic, generating = timed(lambda o=options: trace(*peers._forward(workload, FVArray, solver_options=o)))
        yield f"alkaid {name}, emulator", lambda x, logic=logic: logic.predict(x, n_threads=1), generating, 0
        model = RTLModel(logic, str(folder / name), "peer")
        _, preparing = timed(model.compile, o3=True, nproc=1)
        yield f"alkaid {name}, Verilator", lambda x, m=model: m.predict(x, n_threads=1), generating, preparing


def rate(run: Run, inputs: np.ndarray, expected: np.ndarray) -> float:
    """The best of three, on as many rows as take about a second."""
    rows = int(np.clip(4096 / timed(run, inputs[:4096])[1], 4096, len(inputs)))
    results = [timed(run, inputs[:rows]) for _ in range(3)]
    if not np.array_equal(results[0][0].reshape(rows, -1), expected[:rows]):
        raise click.ClickException("a simulator disagrees with the reference model")
    return rows / min(seconds for _, seconds in results)


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option("--folder", type=click.Path(path_type=Path), help="A folder of workloads as JSON.")
@click.option("--alkaid", "settings", type=click.Choice(list(ALKAID_SETTINGS)), multiple=True)
def main(names: tuple[str, ...], folder: Path | None, settings: tuple[str, ...]) -> None:
    for workload in chosen(names or ("mlp",), folder):
        circuit = workload.circuit()
        bits = np.random.default_rng(0).integers(0, 2, (64_000_000 // workload.inputs, workload.inputs), np.uint8)
        expected = evaluate(circuit, Trace.from_matrix(circuit.inputs, bits)).matrix()
        print(f"\n{workload.name}: {workload.description}\n")
        print("| simulator | generate, s | get ready, s | uint8 in, vectors/s | float64 in, vectors/s |")
        print("|---|---|---|---|---|")
        rates = {}
        with tempfile.TemporaryDirectory() as scratch:
            for name, run, generating, preparing in contenders(workload, Path(scratch), [*settings] or [*ALKAID_SETTINGS]):
                rates[name] = [rate(run, each, expected) for each in (bits, bits.astype(np.float64))]
                shown = " | ".join(f"{each:,.0f}" for each in rates[name])
                print(f"| {name} | {generating:.1f} | {preparing:.1f} | {shown} |", flush=True)
        best = max(max(each) for name, each in rates.items() if name.startswith("alkaid"))
        small, wide = (each / best for each in rates["mcp2hdl builtin"])
        print(f"\nThe built-in engine gives {small:.1f} times alkaid's best rate, and {wide:.1f} from float64.")


if __name__ == "__main__":
    main()
