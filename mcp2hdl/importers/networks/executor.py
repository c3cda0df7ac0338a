"""Run a graph as it is written, a row at a time, on ONNX's own reference evaluator.

This is what an import is checked against, so it spells QONNX's operators out afresh from their definitions.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .graph import Graph, Node

Tensors = dict[str, np.ndarray]


def _signs(x: np.ndarray) -> np.ndarray:
    return np.where(x >= 0, np.float32(1), np.float32(-1))


def _quant(node: Node, x: np.ndarray, *constants: np.ndarray) -> np.ndarray:
    scale, zero, bits = (each.astype(np.float32) for each in constants)
    y = x.astype(np.float32) / scale + zero
    is_bipolar = node.attributes.get("signed", 1) and bits == 1
    return (
        (_signs(y) if is_bipolar else _rounded(node, _saturated(node, y, bits, 1), "ROUND")) - zero
    ) * scale


def _trunc(node: Node, x: np.ndarray, *constants: np.ndarray) -> np.ndarray:
    scale, zero, old_bits, *new_scale, bits = (each.astype(np.float32) for each in constants)
    y = np.rint(x / scale + zero)
    if not new_scale:
        return (_rounded(node, y / 2 ** (old_bits - bits), "FLOOR") - zero) * scale
    ratio = 2 ** np.rint(np.log2(new_scale[0] / scale))
    return (_rounded(node, _saturated(node, y / ratio, bits, 0), "FLOOR") - zero / ratio) * new_scale[0]


def _saturated(node: Node, y: np.ndarray, bits: np.ndarray, narrow_by_default: int) -> np.ndarray:
    count, narrow = 2 ** int(bits.item()), bool(node.attributes.get("narrow", narrow_by_default))
    if node.attributes.get("signed", 1):
        return y.clip(narrow - count // 2, count // 2 - 1)
    return y.clip(0, count - 1 - narrow)


def _rounded(node: Node, y: np.ndarray, default: str) -> np.ndarray:
    mode = node.attributes.get("rounding_mode", default).upper()
    if mode in ("FLOOR", "CEIL"):
        return getattr(np, mode.lower())(y)
    away = np.floor(abs(y) + 0.5 * (mode == "HALF_UP")) if mode in ("DOWN", "HALF_UP") else np.rint(abs(y))
    away = np.ceil(abs(y) - 0.5 * (mode == "HALF_DOWN")) if mode in ("UP", "HALF_DOWN") else away
    return np.sign(y) * away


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
    "Trunc": _trunc,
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
