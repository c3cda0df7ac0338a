"""Fully connected networks with quantised weights and activations, from ONNX and QONNX files."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from ...circuit import Shape
from ...diagnostics import counted
from ...encoder import Encoder
from ...spec import Spec
from ..result import Imported
from .check import check_network
from .ending import OUTPUT, Network, build
from .inputs import fixed_point
from .onnx_file import read_graph
from .tracing import INPUT, OPERATORS, Tracer


@np.errstate(all="ignore")  # infinities and NaNs are looked for where they matter
def import_network(
    path: Path, name: str, outputs: Sequence[str], input_format: str | None, scores: bool
) -> Imported:
    if input_format is not None:
        fixed_point(input_format)
    graph = read_graph(path, outputs, OPERATORS)
    network = build(Tracer(graph, input_format), name, scores)
    circuit, last = network.circuit, network.scores
    labels = tuple(range(len(last.biases))) if last and network.is_winner else None
    encoder = Encoder({INPUT: network.input.rule}, labels)
    sums = [each.activation.sums for each in network.signals if each.activation]
    sums += [last.sums] if last and last.sums.tensor else []
    sizes, weights = [len(each.weights) for each in sums], sum(each.weights.size for each in sums)
    figures = {
        "inputs": network.input.shape.count,
        "layers": sizes,
        "weights": weights,
        "rounding": [f"{name}[{index}]" for name, index in network.doubtful],
    }
    listed = ", ".join(map(str, sizes))
    lines = [
        f"{counted(len(sizes), 'layer')} of {listed} neurons, with {counted(weights, 'weight')}",
        f"input {INPUT}: {_words(network.input.shape)}",
        f"output {OUTPUT}: {_output_words(network)}",
    ]
    if last and not network.is_winner and last.ranks is None:
        figures |= {"scale": last.scale, "offset": last.offset}
    if network.doubtful:
        note = "exact arithmetic decides, where the graph's rounding may give one sum two results, in: "
        lines += textwrap.wrap(note + ", ".join(_in_ranges(network.doubtful)), 100, subsequent_indent="  ")
    return Imported(Spec(circuit, encoder), check_network(graph, network, encoder), "\n".join(lines), figures)


def _in_ranges(items: list[tuple[str, int]]) -> Iterator[str]:
    for (name, _), run in groupby(enumerate(items), lambda each: (each[1][0], each[1][1] - each[0])):
        first, *rest = (index for _, (_, index) in run)
        yield f"{name}[{first}..{rest[-1]}]" if rest else f"{name}[{first}]"


def _words(shape: Shape, noun: str = "number") -> str:
    if not shape.is_number:
        return counted(shape.count, "bit")
    return f"{counted(shape.count, 'signed ' * shape.signed + noun)} of {counted(shape.bits, 'bit')}"


def _output_words(network: Network) -> str:
    shape, scores = network.circuit.shapes[OUTPUT], network.scores
    if scores is None:
        return f"the last activation, {_words(shape)}"
    if network.is_winner:
        return f"the winning class, from 0 to {len(scores.biases) - 1}"
    if scores.ranks is not None:
        return f"{_words(shape, 'score')}, in the order of the graph's"
    within = f", to within {scores.error:.2g}" if scores.error > 1e-6 * scores.scale else ""
    return (
        f"{_words(shape, 'score')}; the graph's are {scores.scale:.7g} * score {scores.offset:+.7g}{within}"
    )
