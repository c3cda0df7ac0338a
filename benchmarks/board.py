"""A folded network as an iCEBreaker bitstream, and its netlist run by `predict --port` on a pseudo-terminal.

\b
    python -m benchmarks.board
    python -m benchmarks.board --onnx TFC_1W1A.onnx --mnist FOLDER --fold 1x8 --fold 4x16 --rows 200

The first takes a seeded network and random rows. FOLDER has MNIST's two files of test data, t10k-*-ubyte.gz.
The last --fold is simulated. This needs the 'fpga' extra, Verilator and a system with pseudo-terminals.
"""

import gzip
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import numpy as np

from benchmarks.pages import DOCS, publish, table
from benchmarks.virtual_board import PTY_BAUD, Wire, netlist_wire, serial_port
from benchmarks.workloads import seeded
from mcp2hdl import Options, Spec, bitstream, import_file, predict, save
from mcp2hdl.encoder import Cuts, Encoder
from mcp2hdl.prediction import format_labels

_COLUMNS = (
    "--fold",
    "logic cells",
    "block RAMs",
    "highest MHz",
    "ticks a result",
    "results/s at 12 MHz",
    "rows/s on the UART",
)
_BYTES_BETWEEN_LOSSES = 2500


def _idx(folder: Path, name: str, header: int) -> np.ndarray:
    return np.frombuffer(gzip.decompress((folder / name).read_bytes()), np.uint8, offset=header)


def _losing_bytes(wire: Wire) -> Wire:
    count = 0

    def lossy(sent: bytes) -> bytes:
        nonlocal count
        kept = bytes(byte for at, byte in enumerate(sent, count + 1) if at % _BYTES_BETWEEN_LOSSES)
        count += len(sent)
        return wire(kept)

    return lossy


@click.command(help=__doc__)
@click.option("--onnx", type=click.Path(exists=True, path_type=Path), help="A network that reads MNIST.")
@click.option("--mnist", type=click.Path(exists=True, path_type=Path))
@click.option("--fold", "folds", multiple=True, default=["4x16"], show_default=True)
@click.option("--rows", default=200, show_default=True)
@click.option("--docs", is_flag=True, help="Write the table into docs/boards.md.")
def main(onnx: Path | None, mnist: Path | None, folds: tuple[str, ...], rows: int, docs: bool) -> None:
    if (onnx is None) != (mnist is None):
        raise click.UsageError("--onnx and --mnist go together")
    if onnx and mnist:
        spec = import_file(onnx).spec
        data = _idx(mnist, "t10k-images-idx3-ubyte.gz", 16).reshape(-1, 784)[:rows] / 255
    else:
        spec = Spec(seeded()["mlp"].circuit("mlp"), Encoder({"x": Cuts(None, "above", ((0,),))}))
        data = np.random.default_rng(0).integers(0, 2, (rows, 64))
    with tempfile.TemporaryDirectory() as name:
        folder, lines = Path(name), []
        for fold in folds:
            made = bitstream(spec, "icebreaker", folder, Options.from_words({"fold": fold}))
            assert made.design.schedule and made.megahertz, made
            ticks, use = made.design.schedule.ticks_per_result, (made.use[each][0] for each in _COLUMNS[1:3])
            figures = *use, made.megahertz, ticks, 12e6 / ticks, 12e6 / made.design.ticks_per_result
            lines.append([fold, *(f"{each:,.0f}" for each in figures)])
        publish({"Measured": table(_COLUMNS, lines)}, DOCS / "boards.md" if docs else None)
        save(spec, folder / "spec.toml")
        np.save(folder / "rows.npy", data)
        with netlist_wire(made, folder, "verilator") as wire, serial_port(_losing_bytes(wire)) as port:
            words = [
                "predict",
                "spec.toml",
                "rows.npy",
                "--port",
                port,
                f"--baud={PTY_BAUD}",
                "--timeout=120",
            ]
            said = subprocess.check_output([sys.executable, "-m", "mcp2hdl", *words], cwd=folder, text=True)
    labels = np.array(said.splitlines())
    agreed = (labels == format_labels(predict(spec, data)).splitlines()).sum()
    print(f"{agreed:,} of {len(data):,} labels from the netlist are the model's")
    if mnist:
        digits = _idx(mnist, "t10k-labels-idx1-ubyte.gz", 8)[:rows]
        print(f"{(labels.astype(int) == digits).sum():,} are the right digit")


if __name__ == "__main__":
    main()
