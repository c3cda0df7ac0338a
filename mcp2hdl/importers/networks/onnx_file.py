"""An ONNX file as plain nodes and arrays. Nothing here runs the graph, or reads outside the file's folder."""

import graphlib
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx.reference import ReferenceEvaluator

from ...diagnostics import InputError, Problem, counted, suggestion
from ...files import located

MAX_FILE_BYTES = 256 << 20
MAX_NODES = 5_000
MAX_TENSOR_ITEMS = 20_000_000
MAX_INPUTS = 20_000
_DOMAINS = ("", "ai.onnx", "onnx.brevitas", "finn.custom_op.general", "qonnx.custom_op.general")
_OLDEST_EVALUATED = {"QuantizeLinear": 19, "DequantizeLinear": 19}
_NOT_DENSE = ("conv", "pool", "im2col")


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
        raise InputError(Problem(f"{self}: {reason}", self.file))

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
    input_type: str
    output: str
    opset: int

    def fail(self, reason: str) -> NoReturn:
        _fail(self.file, reason)


def _fail(path: Path, reason: str) -> NoReturn:
    raise InputError(Problem(reason, path))


def read_graph(path: Path, outputs: Sequence[str], operators: Collection[str]) -> Graph:
    """`outputs` may name the tensor at which to stop. Any operator but `operators` is an error."""
    model = _model(path)
    nodes = _needed_nodes(path, model.graph, output := _output(path, model.graph, outputs))
    for node in nodes:
        if any(word in node.op.lower() for word in _NOT_DENSE):
            node.fail("convolutions and pooling cannot be imported, only fully connected layers")
    for node in nodes:
        if node.op not in operators or node.proto.domain not in _DOMAINS:
            domain = "" if node.proto.domain in _DOMAINS else f" of the domain {node.proto.domain!r}"
            hint = f"; --outputs {node.proto.input[0]} stops before it" if node.proto.input else ""
            node.fail(f"this operator{domain} is unknown to the importer{hint * (node is nodes[-1])}")
        with node.blamed():
            node.attributes.update({each.name: _attribute(path, each) for each in node.proto.attribute})
    read = {name for node in nodes for name in node.proto.input}
    constants = {each.name: _array(path, each) for each in model.graph.initializer if each.name in read}
    inputs = [each for each in model.graph.input if each.name in read and each.name not in constants]
    if len(inputs) != 1:
        _fail(path, f"a network has one input, and {output!r} depends on {counted(len(inputs), 'input')}")
    known = {"", inputs[0].name, *constants, *(name for node in nodes for name in node.proto.output)}
    for node in nodes:
        if missing := [name for name in node.proto.input if name not in known]:
            node.fail(f"nothing makes its input {missing[0]!r}")
    opset = next((each.version for each in model.opset_import if each.domain in _DOMAINS[:2]), 11)
    shape, kind = _input_shape(path, inputs[0]), _input_type(path, model.graph, inputs[0])
    if (batch := inputs[0].type.tensor_type.shape.dim[0].dim_value) > shape[0]:
        _reshape_one_row(nodes, constants, inputs[0].name, batch)
    return Graph(path, nodes, constants, inputs[0].name, shape, kind, output, opset)


def _model(path: Path) -> onnx.ModelProto:
    with located(path):
        if path.stat().st_size > MAX_FILE_BYTES:
            _fail(path, f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        content = path.read_bytes()
    if content.startswith(b"version https://git-lfs"):
        _fail(path, "this is a Git LFS pointer, and not the network; run `git lfs pull`")
    try:
        model = onnx.ModelProto.FromString(content)
    except (DecodeError, UnicodeDecodeError):
        _fail(path, "this is not an ONNX file, or it is cut short")
    if not model.graph.node:
        _fail(path, "there is no graph here; is this an ONNX file?")
    if len(model.graph.node) > MAX_NODES:
        _fail(path, f"the graph has more nodes than the limit of {MAX_NODES:,}")
    # Protobuf hands over as bytes any text that is not UTF-8.
    texts = [text for each in model.graph.node for text in (each.op_type, *each.input, *each.output)]
    if not all(isinstance(text, str) for text in [*texts, *(each.name for each in model.graph.output)]):
        _fail(path, "a name in the graph is not UTF-8 text, so the file is damaged")
    return model


def _output(path: Path, graph: onnx.GraphProto, chosen: Sequence[str]) -> str:
    names = list(chosen) or [each.name for each in graph.output]
    if len(names) != 1:
        _fail(path, f"a network has one output; choose it with --outputs ({', '.join(names[:8]) or 'none'})")
    made = [name for node in graph.node for name in node.output if name]
    if names[0] not in made:
        _fail(path, f"no node makes {names[0]!r}{suggestion(names[0], made)}")
    return names[0]


def _needed_nodes(path: Path, graph: onnx.GraphProto, output: str) -> list[Node]:
    makers: dict[str, Node] = {}
    given = {each.name for each in (*graph.input, *graph.initializer)}
    for node in (Node(path, each, {}) for each in graph.node):
        for name in filter(None, node.proto.output):
            if name in makers or name in given:
                node.fail(f"{name!r} is made twice")
            makers[name] = node
    reads: dict[Node, list[Node]] = {}
    waiting = [makers[output]]
    for node in waiting:
        if node not in reads:
            reads[node] = [makers[name] for name in node.proto.input if name in makers]
            waiting += reads[node]
    try:
        return list(graphlib.TopologicalSorter(reads).static_order())
    except graphlib.CycleError as error:
        looped: Node = error.args[1][0]
        looped.fail("it depends on its own result")


def _attribute(path: Path, attribute: onnx.AttributeProto) -> Any:
    if (
        attribute.tensors
        or attribute.sparse_tensors
        or attribute.HasField("sparse_tensor")
        or attribute.HasField("g")
    ):
        raise ValueError(f"{attribute.name!r} holds a graph, a sparse tensor or several tensors")
    value = onnx.helper.get_attribute_value(attribute)
    if isinstance(value, onnx.TensorProto):
        return _array(path, value)
    return value.decode() if isinstance(value, bytes) else value


def _array(path: Path, tensor: onnx.TensorProto) -> np.ndarray:
    if math.prod(max(1, abs(size)) for size in tensor.dims) > MAX_TENSOR_ITEMS:
        _fail(path, f"{tensor.name!r} has more numbers than the limit of {MAX_TENSOR_ITEMS:,}")
    try:
        if tensor.data_location == onnx.TensorProto.EXTERNAL:
            tensor.raw_data = _external_bytes(path, tensor)
            tensor.data_location = onnx.TensorProto.DEFAULT
        return onnx.numpy_helper.to_array(tensor)
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, OverflowError, AssertionError) as error:
        _fail(path, f"the tensor {tensor.name!r} is damaged ({error})")


def _external_bytes(path: Path, tensor: onnx.TensorProto) -> bytes:
    entries = {each.key: each.value for each in tensor.external_data}
    beside = (path.parent / entries["location"]).resolve()
    if not beside.is_relative_to(path.parent.resolve()):
        _fail(path, f"{tensor.name!r} is kept in {entries['location']!r}, outside this file's folder")
    with located(beside):
        if not beside.is_file():
            _fail(path, f"{tensor.name!r} is kept in {entries['location']!r}, and there is no such file")
        item = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize
        with beside.open("rb") as file:
            file.seek(int(entries.get("offset", 0)))
            return file.read(abs(math.prod(tensor.dims)) * item)


def _input_shape(path: Path, port: onnx.ValueInfoProto) -> tuple[int, ...]:
    """The shape of a batch of one row."""
    sizes = [each.dim_value for each in port.type.tensor_type.shape.dim]
    if len(sizes) > 1 and (sizes[0] < 1 or sizes[-1] > 1):
        sizes[0] = 1
    if not sizes or min(sizes) < 1:
        _fail(path, f"the input {port.name!r} has no fixed size")
    if math.prod(sizes) > MAX_INPUTS or len(sizes) > 8:
        _fail(path, f"the input {port.name!r} is past the limit of {MAX_INPUTS:,} numbers in 8 dimensions")
    return tuple(sizes)


def _reshape_one_row(nodes: list[Node], constants: dict[str, np.ndarray], start: str, batch: int) -> None:
    """A graph that was exported for a fixed batch has that number in its reshapes too."""
    batched = {start}
    for node in nodes:
        if batched.intersection(node.proto.input) and node.op != "Shape":
            batched.update(node.proto.output)
            target = node.proto.input[-1]
            if (
                node.op == "Reshape"
                and target in constants
                and constants[target].ravel()[:1].tolist() == [batch]
            ):
                node.proto.input[-1] = f"{target} for one row"
                constants[node.proto.input[-1]] = np.append(1, constants[target].ravel()[1:])


def _input_type(path: Path, graph: onnx.GraphProto, port: onnx.ValueInfoProto) -> str:
    types = {number: name for name, number in onnx.TensorProto.DataType.items()}
    kind = types.get(port.type.tensor_type.elem_type, "unknown")
    if kind not in ("FLOAT", "INT8", "UINT8", "INT16", "UINT16"):
        _fail(path, f"the input {port.name!r} is of type {kind}; export the network with float32 numbers")
    notes = [each for each in graph.quantization_annotation if each.tensor_name == port.name]
    pairs = (pair for each in notes for pair in each.quant_parameter_tensor_names)
    return next((str(pair.value) for pair in pairs if pair.key == "finn_datatype"), kind)
