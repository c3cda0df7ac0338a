"""A network as plain nodes and arrays."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator

from ...diagnostics import InputError, Problem

_OLDEST_EVALUATED = {"QuantizeLinear": 19, "DequantizeLinear": 19}


@dataclass(frozen=True, eq=False)
class Node:
    file: Path
    proto: onnx.NodeProto
    attributes: dict[str, Any]

    @property
    def op(self) -> str:
        return self.proto.op_type

    def __str__(self) -> str:
        if self.proto.name:
            return f"node {self.proto.name!r} ({self.op})"
        return f"the {self.op} node that makes {''.join(self.proto.output[:1])!r}"

    def fail(self, reason: str) -> NoReturn:
        fail(self.file, f"{self}: {reason}")

    def on_reference_evaluator(self, opset: int) -> Callable[..., np.ndarray]:
        """A standard operator as ONNX's own NumPy code runs it. An input that is left out is None."""
        opset, names = max(opset, _OLDEST_EVALUATED.get(self.op, 0)), list(self.proto.input)
        graph = onnx.GraphProto(node=[self.proto], output=[onnx.ValueInfoProto(name=self.proto.output[0])])
        graph.node[0].domain = ""
        evaluator = ReferenceEvaluator(graph, {"": opset})
        run: Callable[..., Any] = evaluator.run
        return lambda *inputs: np.asarray(run(None, dict(zip(names, inputs, strict=True)))[0])

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """NumPy and ONNX's evaluator meet a malformed node with almost any kind of exception."""
        try:
            with np.errstate(all="ignore"):
                yield
        except InputError:
            raise
        except Exception as error:
            cause = str(error.__cause__ or error).partition("\n")[0][:200]
            self.fail(f"its inputs or attributes do not fit the operator ({cause})")


@dataclass(frozen=True)
class Graph:
    """`nodes` are those that `output` needs, in order. `input_type` is FINN's name for it, as "UINT8"."""

    file: Path
    nodes: list[Node]
    constants: dict[str, np.ndarray]
    input: str
    input_shape: tuple[int, ...]
    input_dtype: np.dtype
    input_type: str
    output: str
    opset: int

    def fail(self, reason: str) -> NoReturn:
        fail(self.file, reason)


def fail(path: Path, reason: str) -> NoReturn:
    raise InputError(Problem(reason, path))
