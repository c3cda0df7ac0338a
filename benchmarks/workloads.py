"""Networks to measure: made from seeds, or read from a folder of JSON files.

A file holds a list of layers, each {"W": a row of weights per neuron, "T": thresholds}. A layer computes
W @ x >= T on bits.
"""

import itertools
import json
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mcp2hdl.circuit import Circuit, Layer
from mcp2hdl.diagnostics import InputError, Problem
from mcp2hdl.files import read_text

Matrix = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Workload:
    """`layers` holds (weights, thresholds). Every design of it has the input `x` and the output `y`."""

    name: str
    layers: tuple[tuple[Matrix, Matrix], ...]
    description: str = ""

    @property
    def inputs(self) -> int:
        return self.layers[0][0].shape[1]

    @property
    def outputs(self) -> int:
        return len(self.layers[-1][0])

    @property
    def weights(self) -> int:
        """How many are not 0."""
        return sum(int(np.count_nonzero(weights)) for weights, _ in self.layers)

    @property
    def is_one_neuron(self) -> bool:
        return len(self.layers) == 1 and self.outputs == 1

    def circuit(self, name: str = "top") -> Circuit:
        signals = ["x", *(f"h{index}" for index in range(1, len(self.layers))), "y"]
        pairs = zip(itertools.pairwise(signals), self.layers, strict=True)
        layers = [Layer(made, source, *layer) for (source, made), layer in pairs]
        return Circuit(name, {"x": self.inputs}, ["y"], layers)


def at_least(name: str, count: int, inputs: int) -> Workload:
    return Workload(name, ((np.ones((1, inputs), np.int64), np.array([count])),), f"{count} of {inputs}")


def random_network(
    name: str, sizes: tuple[int, ...], density: float | tuple[float, ...] = 1, largest: int = 1
) -> Workload:
    """Weights from -largest to largest, of which the share `density` is not 0. The name is the seed.

    Thresholds lie near the middle of each sum, so that no neuron is nearly constant.
    """
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    layers = []
    densities = np.broadcast_to(density, len(sizes) - 1)
    for (columns, rows), share in zip(itertools.pairwise(sizes), densities, strict=True):
        shape = rows, columns
        weights = rng.integers(1, largest + 1, shape) * rng.choice([-1, 1], shape)
        weights *= rng.random(shape) < share
        deviation = np.sqrt((weights**2).sum(axis=1)) / 2
        thresholds = np.ceil(weights.sum(axis=1) / 2 + 0.4 * deviation * rng.normal(size=rows))
        layers.append((weights, thresholds.astype(np.int64)))
    return Workload(name, tuple(layers), _described(layers))


def _described(layers: list[tuple[Matrix, Matrix]]) -> str:
    sizes = [layers[0][0].shape[1], *(len(weights) for weights, _ in layers)]
    every = np.concatenate([weights.ravel() for weights, _ in layers])
    return f"{'-'.join(map(str, sizes))}, weights up to {abs(every).max()}, {(every == 0).mean():.0%} zeros"


def seeded() -> dict[str, Workload]:
    workloads = (
        at_least("maj31", 16, 31),
        at_least("maj255", 128, 255),
        at_least("k4of128", 4, 128),
        random_network("int32", (32, 1), largest=15),
        random_network("tern64x32", (64, 32), 0.5),
        random_network("bin64x32", (64, 32)),
        random_network("mlp", (64, 32, 16, 4), (0.4, 0.6, 0.8)),
        random_network("sparse128x24", (128, 24), 0.2),
        random_network("dense24x48", (24, 48), 0.8),
        random_network("int3_40x16", (40, 16), 0.85, largest=3),
    )
    return {workload.name: workload for workload in workloads}


def read_workload(path: Path) -> Workload:
    try:
        layers = [
            (np.array(layer["W"], np.int64), np.array(layer["T"], np.int64))
            for layer in json.loads(read_text(path))
        ]
        workload = Workload(path.stem, tuple(layers), _described(layers))
        workload.circuit()
    except (ValueError, TypeError, LookupError) as error:
        message = f'this is not a list of layers, each {{"W": weights, "T": thresholds}}: {error}'
        raise InputError(Problem(message, path)) from error
    return workload


def from_folder(folder: Path) -> dict[str, Workload]:
    if not (paths := sorted(folder.glob("*.json"))):
        raise InputError(Problem("there are no .json files here", folder))
    return {path.stem: read_workload(path) for path in paths}


def chosen(names: tuple[str, ...], folder: Path | None = None) -> list[Workload]:
    """The named workloads, or all in the folder. A seeded one wins a name; "file:NAME" is the folder's."""
    files = from_folder(folder) if folder else {}
    known = files | seeded() | {f"file:{name}": workload for name, workload in files.items()}
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"there is no workload {unknown[0]!r}; choose from {', '.join(known)}")
    return [known[name] for name in names] or list(files.values())
