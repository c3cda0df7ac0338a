"""CPU seconds to read Verilog back and prove it, on every target, beside ABC's cec.

\b
  python -m benchmarks.proofs
  python -m benchmarks.proofs --folder WORKLOADS file:mlp tfc_hidden

ABC compares the generic Verilog with the textbook's, as read back. It is run if yosys-abc is on PATH.
Exits with 1 unless every design is proved.
"""

import os
import resource
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click

from benchmarks.measure import timed
from benchmarks.mutation import STYLES
from benchmarks.pages import DOCS, publish, table
from benchmarks.workloads import chosen
from mcp2hdl import tools
from mcp2hdl.diagnostics import InputError
from mcp2hdl.gateware import export
from mcp2hdl.lower import lower
from mcp2hdl.prove import prove
from mcp2hdl.readback import MAJORITY, XOR, Gates, read_verilog

_QUICK = ("maj31", "maj255", "k4of128", "int32", "tern64x32", "bin64x32", "mlp")
_COVERS = {XOR: (0b100, 0b010, 0b001, 0b111), MAJORITY: (0b011, 0b101, 0b110, 0b111)}


def _blif(gates: Gates) -> Iterator[str]:
    outputs = gates.outputs["y"].tolist()
    yield ".model top"
    yield ".inputs " + " ".join(f"x{bit}" for bit in range(len(gates.inputs["x"])))
    yield ".outputs " + " ".join(f"y{bit}" for bit in range(len(outputs)))
    yield ".names n0"
    yield from (f".names x{bit} n{each >> 1}\n1 1" for bit, each in enumerate(gates.inputs["x"].tolist()))
    for node, (kind, (a, b, c)) in enumerate(zip(gates.kinds.tolist(), gates.operands.tolist(), strict=True)):
        if kind in _COVERS:
            yield f".names n{a >> 1} n{b >> 1} n{c >> 1} n{node}"
            yield from (f"{row ^ (4 * (a & 1) + 2 * (b & 1) + (c & 1)):03b} 1" for row in _COVERS[kind])
    yield from (f".names n{each >> 1} y{bit}\n{~each & 1} 1" for bit, each in enumerate(outputs))
    yield ".end\n"


def abc_cec(first: Gates, second: Gates, seconds: float) -> str:
    with tempfile.TemporaryDirectory() as folder:
        for name, gates in ("a.blif", first), ("b.blif", second):
            Path(folder, name).write_text("\n".join(_blif(gates)), encoding="utf-8")
        start = sum(os.times()[2:4])
        try:
            # Its own limits are lifted, so that only the time ends it.
            script = "cec -C 1000000000 -T 0 a.blif b.blif"
            said = tools.run("yosys-abc", ["-c", script], Path(folder), seconds=seconds).stdout
        except tools.ToolError as error:
            if "did not finish" not in str(error):
                raise
            return f"no answer in {sum(os.times()[2:4]) - start:.0f}"
    if "Networks are equivalent" not in said:
        raise click.ClickException(f"ABC said: {said}")
    return f"{sum(os.times()[2:4]) - start:.1f}"


def _peak_gigabytes() -> float:
    """Of this process and its largest child together."""
    peaks = (resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(peaks) / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option("--folder", type=click.Path(path_type=Path), help="More workloads, as JSON files.")
@click.option("--stages", type=int, help="Pipeline every design, and leave ABC out.")
@click.option("--seconds", default=20.0, show_default=True, help="ABC's limit for each workload.")
@click.option("--docs", is_flag=True, help="Write the results into the docs.")
def main(names: tuple[str, ...], folder: Path | None, stages: int | None, seconds: float, docs: bool) -> None:
    try:
        workloads = chosen(names or _QUICK, folder)
    except InputError as error:
        raise click.UsageError(str(error)) from None
    rows, failed = [], False
    for workload in workloads:
        circuit, read, cells = workload.circuit(), {}, []
        for style, options in STYLES.items():
            hardware = lower(circuit, replace(options, stages=stages))
            read[style], reading = timed(read_verilog, export(hardware), "top")
            proof, proving = timed(prove, circuit, read[style], hardware, 600)
            cells.append(f"{reading:.1f} + {proving:.2f}" if proof.status == "proved" else proof.status)
            failed |= proof.status != "proved"
            click.echo(f"{workload.name}, {style}: {cells[-1]}", err=True)
        peak = f"{_peak_gigabytes():.1f}"
        with_abc = not stages and tools.available("yosys-abc")
        peer = abc_cec(read["generic"], read["textbook"], seconds) if with_abc else "not run"
        rows.append([f"`{workload.name}`", f"{workload.weights:,}", *cells, peak, peer])
    text = table(["workload", "weights", *STYLES, "peak so far, GB", "ABC `cec`"], rows)
    publish({"Time": text}, DOCS / "proofs.md" if docs else None)
    raise SystemExit(int(failed))


if __name__ == "__main__":
    main()
