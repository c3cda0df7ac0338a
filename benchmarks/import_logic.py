"""Import every PLA, BLIF and .bench file under a folder, and have ABC judge the Verilog built from it.

\b
  python -m benchmarks.import_logic FOLDER --docs
  python -m benchmarks.import_logic FOLDER --no-verilog

Needs yosys and yosys-abc on PATH. Times are CPU seconds.
"""

import re
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import click

from benchmarks.pages import DOCS, publish, table
from mcp2hdl import Circuit, build, import_file

SUFFIXES = (".pla", ".blif", ".bench")


def abc(script: str, folder: Path) -> str:
    return subprocess.run(["yosys-abc", "-c", script], cwd=folder, capture_output=True, text=True).stdout


def and_nodes(source: Path) -> int:
    return int(re.findall(r"and = *(\d+)", abc(f"read {source.name}; strash; print_stats", source.parent))[0])


def _as_blif(circuit: Circuit, folder: Path) -> None:
    """Build the Verilog, and write it out as built.blif without clk and rst."""
    verilog = build(circuit, folder, verify=False).files[0]
    controls = "delete -port w:clk w:rst; connect -nounset -set rst 1'b0; " if circuit.clocked else ""
    script = f"read_verilog {verilog.name}; hierarchy -auto-top; proc; flatten; {controls}"
    script += "techmap; opt_clean -purge; write_blif built.blif"
    subprocess.run(["yosys", "-q", "-p", script], cwd=folder, check=True, capture_output=True)


def _bounds(source: Path, folder: Path) -> None:
    """A PLA of type fd as least.pla and most.pla, whose don't-cares are 0 and 1. ABC needs a row a line."""
    text = re.sub(r"#.*", "", source.read_text(encoding="utf-8"))
    inputs, outputs = (int(re.findall(rf"(?m)^\.{key}\s+(\d+)", text)[0]) for key in "io")
    marks = re.sub(r"[\s|]", "", re.sub(r"(?m)^\s*[.a-zA-Z].*", "", text)).replace("2", "-").replace("~", "0")
    rows = re.findall(f"(.{{{inputs}}})(.{{{outputs}}})", marks)
    for name, free in ("least", "0"), ("most", "1"):
        lines = [f".i {inputs}", f".o {outputs}", *(f"{a} {b.replace('-', free)}" for a, b in rows), ".e\n"]
        (folder / f"{name}.pla").write_text("\n".join(lines), encoding="utf-8")


def judge(source: Path, circuit: Circuit, folder: Path, seconds: int = 20) -> str:
    """ABC's verdict, with ports matched by order: "proved", "simulated" where it gives up, or "DIFFERENT"."""
    _as_blif(circuit, folder)
    if source.suffix == ".pla":
        _bounds(source, folder)
        pairs = ("least.pla built.blif", "built.blif most.pla")
        texts = [abc(f"miter -i -n {pair}; iprove", folder) for pair in pairs]
        return "proved" if all("UNSATISFIABLE" in text for text in texts) else "DIFFERENT"
    name = Path(shutil.copy(source, folder / f"source{source.suffix}")).name
    if circuit.clocked and source.suffix == ".bench":  # ABC leaves a DFF's first value open
        abc(f"read {name}; init -z; write_blif zero.blif", folder)
        name = "zero.blif"
    pair = f"{name} built.blif"
    text = abc(f"{'dsec' if circuit.clocked else 'cec'} -n -T {seconds} {pair}", folder)
    if "Networks are equivalent" in text:
        return "proved"
    if "NOT EQUIVALENT" not in text.upper() and "did not assert" in abc(
        f"miter -n {pair}; sim -W 1000", folder
    ):
        return "simulated"
    return "DIFFERENT"


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--verilog/--no-verilog", default=True, help="Build each result and give it to ABC.")
@click.option("--docs", is_flag=True, help="Write the results into the docs.")
def main(folder: Path, verilog: bool, docs: bool) -> None:
    rows, ratios = [], []
    for source in sorted(each for each in folder.rglob("*") if each.suffix in SUFFIXES):
        start = time.process_time()
        result = import_file(source)
        seconds, figures = time.process_time() - start, result.figures
        ands = None if source.suffix == ".pla" else and_nodes(source)
        if ands:
            ratios.append(max(1, figures["neurons"]) / ands)
        with tempfile.TemporaryDirectory() as scratch:
            verdict = judge(source, result.spec.circuit, Path(scratch)) if verilog else ""
        counts = figures["gates"], figures["gate_levels"], ands, figures["neurons"], figures["neuron_levels"]
        cells = ("" if each is None else f"{each:,}" for each in counts)
        rows.append([source.name, *cells, f"{seconds:.1f}", result.check.strength, verdict])
        click.echo(" ".join(rows[-1]), err=True)
    header = ["file", "gates", "levels", "ABC's ANDs", "neurons", "levels", "seconds", "own check", "ABC"]
    publish({"Public netlists": table(header, rows)}, DOCS / "import-logic.md" if docs else None)
    if ratios:
        mean = statistics.geometric_mean(ratios)
        print(f"Neurons per AND node, geometric mean of {len(ratios)} netlists: {mean:.2f}")
    if {"failed", "DIFFERENT"} & {cell for row in rows for cell in row[-2:]}:
        raise click.ClickException("a result differs from its source")


if __name__ == "__main__":
    main()
