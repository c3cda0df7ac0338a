"""Read an ONNX file. Nothing here runs the graph."""

import graphlib
import math
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError

from ...diagnostics import counted, suggestion
from ...files import located
from .graph import Graph, Node, fail
from .tensors import check_sizes, read_tensor

_MAX_FILE_BYTES = 256 << 20
_MAX_NODES = 5_000
MAX_INPUTS = 20_000
_OLDEST_OPSET = 7  # before it, broadcasting and the mode of a dropout had other rules
_DOMAINS = ("", "ai.onnx", "onnx.brevitas", "finn", "finn.custom_op.general", "qonnx.custom_op.general")
_PLAIN_ATTRIBUTES = ("FLOAT", "FLOATS", "INT", "INTS", "STRING", "STRINGS", "TENSOR")
_NOT_DENSE = ("conv", "pool", "im2col")


def read_graph(path: Path, outputs: Sequence[str], operators: Collection[str]) -> Graph:
    """`outputs` may name the tensor at which to stop. Any operator but `operators` is an error."""
    model = _model(path)
    nodes = _needed_nodes(path, model.graph, output := _output(path, model.graph, outputs))
    _check_operators(nodes, operators)
    opset = next((each.version for each in model.opset_import if each.domain in _DOMAINS[:2]), 11)
    if opset < _OLDEST_OPSET:
        fail(path, f"opset {opset} is too old; export the network with opset {_OLDEST_OPSET} or later")
    read = {name for node in nodes for name in node.proto.input}
    if sparse := [each.values.name for each in model.graph.sparse_initializer if each.values.name in read]:
        fail(path, f"{sparse[0]!r} is a sparse tensor; export the network with dense ones")
    stored = [each for each in model.graph.initializer if each.name in read]
    check_sizes(path, [*stored, *(each.t for node in nodes for each in node.proto.attribute)])
    for node in nodes:
        with node.blamed():
            node.attributes.update({each.name: _attribute(node, each) for each in node.proto.attribute})
    constants = {each.name: read_tensor(path, each) for each in stored}
    inputs = [each for each in model.graph.input if each.name in read and each.name not in constants]
    if len(inputs) != 1:
        fail(path, f"a network has one input, and {output!r} depends on {counted(len(inputs), 'input')}")
    known = {"", inputs[0].name, *constants, *(name for node in nodes for name in node.proto.output)}
    for node in nodes:
        if missing := [name for name in node.proto.input if name not in known]:
            node.fail(f"nothing makes its input {missing[0]!r}")
    shape, kind = _input_shape(path, inputs[0]), _input_type(path, model.graph, inputs[0])
    if (batch := inputs[0].type.tensor_type.shape.dim[0].dim_value) > shape[0]:
        _reshape_one_row(nodes, constants, inputs[0].name, batch)
    dtype = onnx.helper.tensor_dtype_to_np_dtype(inputs[0].type.tensor_type.elem_type)
    return Graph(path, nodes, constants, inputs[0].name, shape, dtype, kind, output, opset)


def _check_operators(nodes: list[Node], operators: Collection[str]) -> None:
    for node in nodes:
        if any(word in node.op.lower() for word in _NOT_DENSE):
            node.fail("convolutions and pooling cannot be imported, only fully connected layers")
    for node in nodes:
        if node.op not in operators or node.proto.domain not in _DOMAINS:
            domain = "" if node.proto.domain in _DOMAINS else f" of the domain {node.proto.domain!r}"
            hint = f"; --outputs {node.proto.input[0]} stops before it" if node.proto.input else ""
            node.fail(f"this operator{domain} is unknown to the importer{hint * (node is nodes[-1])}")


def _model(path: Path) -> onnx.ModelProto:
    with located(path):
        if path.stat().st_size > _MAX_FILE_BYTES:
            fail(path, f"the file is larger than the limit of {_MAX_FILE_BYTES >> 20} MB")
        content = path.read_bytes()
    if content.startswith(b"version https://git-lfs"):
        fail(path, "this is a Git LFS pointer, and not the network; run `git lfs pull`")
    try:
        model = onnx.ModelProto.FromString(content)
    except (DecodeError, UnicodeDecodeError):
        fail(path, "this is not an ONNX file, or it is cut short")
    if not model.graph.node:
        fail(path, "there is no graph here; is this an ONNX file?")
    if len(model.graph.node) > _MAX_NODES:
        fail(path, f"the graph has more nodes than the limit of {_MAX_NODES:,}")
    # Protobuf hands over as bytes any text that is not UTF-8.
    texts = [text for each in model.graph.node for text in (each.op_type, *each.input, *each.output)]
    if not all(isinstance(text, str) for text in [*texts, *(each.name for each in model.graph.output)]):
        fail(path, "a name in the graph is not UTF-8 text, so the file is damaged")
    return model


def _output(path: Path, graph: onnx.GraphProto, chosen: Sequence[str]) -> str:
    names = list(chosen) or [each.name for each in graph.output]
    if len(names) != 1:
        fail(path, f"a network has one output; choose it with --outputs ({', '.join(names[:8]) or 'none'})")
    made = [name for node in graph.node for name in node.output if name]
    if names[0] not in made:
        fail(path, f"no node makes {names[0]!r}{suggestion(names[0], made)}")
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


def _attribute(node: Node, attribute: onnx.AttributeProto) -> Any:
    """No other kind may reach ONNX's evaluator, which would open any file that a tensor in it names."""
    if (kind := onnx.AttributeProto.AttributeType.Name(attribute.type)) not in _PLAIN_ATTRIBUTES:
        node.fail(f"its attribute {attribute.name!r} is of the kind {kind}, which cannot be imported")
    value = onnx.helper.get_attribute_value(attribute)
    if isinstance(value, onnx.TensorProto):
        return read_tensor(node.file, value)
    return value.decode() if isinstance(value, bytes) else value


def _input_shape(path: Path, port: onnx.ValueInfoProto) -> tuple[int, ...]:
    """The shape of a batch of one row."""
    sizes = [each.dim_value for each in port.type.tensor_type.shape.dim]
    if len(sizes) > 1 and (sizes[0] < 1 or sizes[-1] > 1):
        sizes[0] = 1
    if not sizes or min(sizes) < 1:
        fail(path, f"the input {port.name!r} has no fixed size")
    if math.prod(sizes) > MAX_INPUTS or len(sizes) > 8:
        fail(path, f"the input {port.name!r} is past the limit of {MAX_INPUTS:,} numbers in 8 dimensions")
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
        fail(path, f"the input {port.name!r} is of type {kind}; export the network with float32 numbers")
    notes = [each for each in graph.quantization_annotation if each.tensor_name == port.name]
    pairs = (pair for each in notes for pair in each.quant_parameter_tensor_names)
    return next((str(pair.value) for pair in pairs if pair.key == "finn_datatype"), kind)
