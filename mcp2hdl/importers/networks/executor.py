"""Run a graph as it is written, a row at a time, on ONNX's own reference evaluator.

This is what an import is checked against, so it spells QONNX's operators out afresh from their definitions.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .onnx_file import Graph, Node

Tensors = dict[str, np.ndarray]


def _signs(x: np.ndarray) -> np.ndarray:
    return np.where(x >= 0, np.float32(1), np.float32(-1))


def _quant(node: Node, x: np.ndarray, *constants: np.ndarray) -> np.ndarray:
    scale, zero, bits = (each.astype(np.float32) for each in constants)
    signed, narrow = (bool(node.attributes.get(name, 1)) for name in ("signed", "narrow"))
    y, count = x.astype(np.float32) / scale + zero, 2 ** int(bits.item())
    if signed and count == 2:
        return (_signs(y) - zero) * scale
    y = y.clip(narrow - count // 2, count // 2 - 1) if signed else y.clip(0, count - 1 - narrow)
    mode = node.attributes.get("rounding_mode", "ROUND").upper()
    if mode in ("FLOOR", "CEIL"):
        return (getattr(np, mode.lower())(y) - zero) * scale
    away = np.floor(abs(y) + 0.5 * (mode == "HALF_UP")) if mode in ("DOWN", "HALF_UP") else np.rint(abs(y))
    away = np.ceil(abs(y) - 0.5 * (mode == "HALF_DOWN")) if mode in ("UP", "HALF_DOWN") else away
    return (np.sign(y) * away - zero) * scale


def _multi_threshold(node: Node, x: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    layout = node.attributes.get("data_layout")
    axis = layout.index("C") if layout else 2 if x.ndim == 3 else min(1, x.ndim - 1)
    met = (x.swapaxes(axis, -1)[..., None] >= thresholds).sum(axis=-1).swapaxes(axis, -1)
    return met.astype(np.float32) * node.attributes.get("out_scale", 1) + node.attributes.get("out_bias", 0)


def _batch_normalisation(node: Node, x: np.ndarray, *constants: np.ndarray) -> np.ndarray:
    """The reference evaluator rounds in another order than ONNX Runtime, on which networks are judged."""
    gain, bias, mean, variance = (each.reshape(-1, *[1] * (x.ndim - 2)) for each in constants)
    factor = np.reciprocal(np.sqrt(variance + node.attributes.get("epsilon", 1e-5))) * gain
    return x * factor + (bias - mean * factor)


_OWN: dict[str, Callable[..., np.ndarray]] = {
    "Quant": _quant,
    "IntQuant": _quant,
    "BipolarQuant": lambda node, x, scale: _signs(x) * scale.astype(np.float32),
    "MultiThreshold": _multi_threshold,
    "XnorPopcountMatMul": lambda node, a, b: a @ b + (1 - a) @ (1 - b),
    "BatchNormalization": _batch_normalisation,
    "DebugMarker": lambda node, x: x,
    "Dropout": lambda node, x, *_: x,
}


class Executor:
    """Runs the nodes up to the one that makes `last`. Those that need no input run once."""

    def __init__(self, graph: Graph, last: str) -> None:
        self._graph, self._constants = graph, dict(graph.constants)
        self._nodes: list[tuple[Node, list[str], str, Callable[..., Any]]] = []
        for node in graph.nodes:
            inputs, output = list(node.proto.input), node.proto.output[0]
            with node.blamed():
                function = (
                    partial(_OWN[node.op], node)
                    if node.op in _OWN
                    else node.on_reference_evaluator(graph.opset)
                )
                if all(name in self._constants for name in inputs if name):
                    self._constants[output] = np.asarray(function(*map(self._constants.get, inputs)))
                else:
                    self._nodes.append((node, inputs, output, function))
            if output == last:
                break

    def run(self, row: np.ndarray, change: Callable[[str, np.ndarray], np.ndarray] | None = None) -> Tensors:
        """Every tensor. `change` sees each as it is made, and gives what later nodes read instead."""
        tensors = self._constants | {self._graph.input: row.reshape(self._graph.input_shape)}
        for node, inputs, output, function in self._nodes:
            with node.blamed():
                result = np.asarray(function(*map(tensors.get, inputs)))
            tensors[output] = change(output, result) if change else result
        return tensors
