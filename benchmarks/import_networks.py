"""Import the TFC networks, build them, and compare their answers on MNIST with the qonnx executor's.

\b
  python -m benchmarks.import_networks FOLDER
  python -m benchmarks.import_networks FOLDER TFC_1W1A TFC_1W2A --docs

FOLDER holds, at any depth, the networks and MNIST's t10k-*-ubyte.gz. Needs `pip install qonnx`.
Times are CPU seconds, with those of child processes.
"""

import gzip
import os
import tempfile
import warnings
from pathlib import Path

import click
import numpy as np

from benchmarks.pages import DOCS, publish, table
from mcp2hdl import Simulation, build, import_file, predict


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def graph_classes(path: Path, images: np.ndarray) -> np.ndarray:
    from qonnx.core.modelwrapper import ModelWrapper
    from qonnx.core.onnx_exec import execute_onnx
    from qonnx.util.cleanup import cleanup_model

    model = ModelWrapper(str(path))
    for port in model.graph.input[0], model.graph.output[0]:
        port.type.tensor_type.shape.dim[0].dim_value = len(images)
    del model.graph.value_info[:]
    with warnings.catch_warnings(action="ignore"):
        model = cleanup_model(model)
        return execute_onnx(model, {model.graph.input[0].name: images})[model.graph.output[0].name].argmax(
            axis=1
        )


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1)
@click.option("--docs", is_flag=True, help="Write the results into the docs.")
def main(folder: Path, names: tuple[str, ...], docs: bool) -> None:
    def find(name: str) -> Path:
        if (path := next(folder.rglob(name), None)) is None:
            raise click.ClickException(f"there is no {name} under {folder}")
        return path

    pixels, labels = (
        np.frombuffer(gzip.decompress(find(f"t10k-{part}-ubyte.gz").read_bytes()), np.uint8)[header:]
        for part, header in (("images-idx3", 16), ("labels-idx1", 8))
    )
    images = pixels.reshape(-1, 1, 28, 28) / np.float32(255)
    results = []
    for name in names or ("TFC_1W1A",):
        expected = graph_classes(path := find(f"{name}.onnx"), images)
        with tempfile.TemporaryDirectory() as scratch:
            times = [cpu_seconds()]
            spec = import_file(path, Path(scratch, "tfc.toml")).path
            times.append(cpu_seconds())
            built = build(spec, scratch)
            times.append(cpu_seconds())
            if not built.passed:
                raise click.ClickException(str(built.verdict))
            hardware = Simulation(spec, verilog=built.files[0])
            answers = (
                predict(spec, images),
                predict(spec, images, run=lambda _, rows, at=hardware: at.run(rows)),
            )
        counts = [(answers[1] == labels).sum(), *((each == expected).sum() for each in answers)]
        results.append([name, *(f"{each:,}" for each in counts), *(f"{each:.0f}" for each in np.diff(times))])
        click.echo(built.verdict, err=True)
    header = ["network", "right", "reference equals graph", "Verilog equals graph"]
    text = table([*header, "import, s", "build and check, s"], results)
    publish({"Measured": text}, DOCS / "import-networks.md" if docs else None)


if __name__ == "__main__":
    main()
