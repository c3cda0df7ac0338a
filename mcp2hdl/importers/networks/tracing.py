"""Follow the input through the graph, and make a layer of neurons at each product."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from onnx import TensorProto

from .activations import Activation, fold, split
from .graph import Graph, Node
from .inputs import Input, annotated, fixed_point, quantise
from .operators import ITEMWISE, QUANTISING, TRAINING, check_float32, steps_of
from .steps import Constant, Step, applied
from .sums import Levels, Sums
from .tensors import MAX_CONSTANT_ITEMS, MAX_TENSOR_ITEMS

INPUT = "x"
_RESHAPING = {"Reshape", "Flatten", "Transpose", "Squeeze", "Unsqueeze"}
_PASSING = {"Identity", "Dropout", "DebugMarker"}
_PRODUCTS = {"MatMul", "Gemm", "XnorPopcountMatMul"}
_RANKING = {"Softmax": 1, "LogSoftmax": 1, "ArgMax": 0, "TopK": -1}  # with the default axis of each
_ON_CONSTANTS = {"Constant", "Shape", "Gather", "Concat", "Slice"}
_ON_CONSTANTS |= {"Pow", "Sqrt", "Reciprocal", "Abs", "Round"}
_BY_CHANNEL = {"MultiThreshold", "BatchNormalization", "QuantizeLinear", "DequantizeLinear"}
OPERATORS = {*ITEMWISE, *_RESHAPING, *_PASSING, *_PRODUCTS, *_RANKING, *_ON_CONSTANTS}
_MAX_NEURONS = 20_000
_INDEX_TYPES = (TensorProto.INT32, TensorProto.INT64, TensorProto.FLOAT, TensorProto.DOUBLE)


@dataclass(frozen=True)
class Flow:
    """A tensor that depends on the input: `steps` applied to some sums, or without any to the input itself.

    `items` has the tensor's shape, and says which sum or input is at each place. The steps' constants are
    by sum or input. `ranked` is the tensor of scores, once a Softmax or the like has followed it, and
    `is_chosen` says that only the index of the highest is left.
    """

    sums: Sums | None
    items: np.ndarray
    steps: tuple[Step, ...] = ()
    ranked: str | None = None
    is_chosen: bool = False


@dataclass(frozen=True)
class Signal:
    """A signal of the circuit, and the graph's tensor that holds its values at the places in `items`."""

    name: str
    tensor: str
    items: np.ndarray
    levels: Levels
    activation: Activation | None = None


@dataclass
class Tracer:
    graph: Graph
    input_format: str | None
    input: Input | None = None
    signals: list[Signal] = field(default_factory=list)
    _unquantised: Node | None = None

    def trace(self) -> Flow:
        """Fill in `input` and `signals`, and return the graph's output."""
        graph, made = self.graph, 0
        values: dict[str, Flow | Constant] = {
            name: Constant.of(each) for name, each in graph.constants.items()
        }
        values[graph.input] = Flow(None, np.arange(math.prod(graph.input_shape)).reshape(graph.input_shape))
        last_use = {name: node for node in graph.nodes for name in node.proto.input}
        for node in graph.nodes:
            if any(name and name not in values for name in node.proto.input):
                node.fail("it reads a second output of another node, which cannot be imported")
            with node.blamed():
                result = self._result(node, [values.get(name) for name in node.proto.input])
                values[node.proto.output[node.op == "TopK"]] = result
            made += result.rounded.size if isinstance(result, Constant) else 0
            if made > MAX_CONSTANT_ITEMS:
                node.fail(
                    f"the graph's constants come to more than the limit of {MAX_CONSTANT_ITEMS:,} numbers"
                )
            for name in node.proto.input:
                if last_use[name] is node:
                    values.pop(name, None)
        output = values.get(graph.output)
        if not isinstance(output, Flow) or output.sums is None:
            graph.fail(f"{graph.output!r} is not the result of a MatMul or a Gemm on the input")
        # This comes last, since a format would be no help to a network with any other fault.
        if self._unquantised:
            self._unquantised.fail(
                f"the graph does not quantise its input {graph.input!r}; give a fixed-point format for it, "
                "as in --input-format Q6.10 (6 bits before the point, with the sign, and 10 after it)"
            )
        return output

    def _result(self, node: Node, inputs: list[Flow | Constant | None]) -> Flow | Constant:
        flows = [(place, each) for place, each in enumerate(inputs) if isinstance(each, Flow)]
        others = [each for each in inputs if not isinstance(each, Flow)]
        if node.op == "Dropout" and any(each and each.rounded.any() for each in others[1:] if flows):
            node.fail(TRAINING)
        if node.op in _PASSING and inputs[0] is not None:
            return inputs[0]
        if not flows:
            return self._constant(node, others)
        if len(flows) > 1:
            node.fail("it joins two tensors that depend on the input; only a chain of layers can be imported")
        ((place, flow),) = flows
        if node.op == "Shape":
            return self._constant(node, [Constant.of(flow.items)])
        if flow.is_chosen and (node.op in _RESHAPING or node.attributes.get("to") in _INDEX_TYPES):
            return flow
        if flow.ranked and node.op == "Cast" and node.attributes["to"] == TensorProto.FLOAT:
            return flow
        if node.op in _RESHAPING and not place and not (flow.ranked and node.op == "Transpose"):
            return replace(flow, items=self._constant(node, [Constant.of(flow.items), *others]).rounded)
        if node.op in _RANKING and not place and not flow.is_chosen:
            return _ranked(node, flow, others, self.graph.opset)
        if flow.ranked:
            node.fail("it follows a Softmax or a choice of class, which must come last")
        if node.op in _PRODUCTS and place < 2:
            return self._product(node, place, flow, others)
        if node.op not in ITEMWISE:
            node.fail("this operator can be imported only where it works on constants")
        return _continued(node, flow, steps_of(node, place, flow.items.shape, others))

    def _constant(self, node: Node, inputs: list[Constant | None]) -> Constant:
        if node.op in _PRODUCTS or node.op in _RANKING:
            node.fail("it does not depend on the network's input")
        _check_growth(node, [each.rounded for each in inputs if each])
        if node.op in QUANTISING and (first := inputs[0]):
            return applied(steps_of(node, 0, first.rounded.shape, inputs[1:]), first)
        function = node.on_reference_evaluator(self.graph.opset)
        rounded = function(*(each and each.rounded for each in inputs))
        if rounded.dtype.kind != "f" or node.op in ("Constant", "Sign", "Round"):
            return Constant.of(rounded)
        return Constant(rounded, function(*(each and each.exact for each in inputs)).astype(np.float64))

    def _product(self, node: Node, place: int, flow: Flow, others: list[Constant | None]) -> Flow:
        weights, bias = (*others, None)[:2]
        if weights is None or weights.rounded.ndim != 2:
            node.fail("its weights are not a matrix")
        turned = [node.attributes.get(name, 0) for name in ("transA", "transB")]
        items = flow.items.T if turned[place] else flow.items
        if bool(turned[1 - place]) == bool(place):
            weights = weights.each(np.transpose)
        rows, columns = weights.rounded.shape
        if rows > _MAX_NEURONS:
            node.fail(f"it has more neurons than the limit of {_MAX_NEURONS:,}")
        if node.op != "XnorPopcountMatMul":
            check_float32(node, [weights, bias])
        axis = -2 if place and items.ndim > 1 else -1
        if items.shape[axis] != items.size or items.size != columns or not rows:
            node.fail(f"its weights take one row of {columns:,} numbers, and get the shape {items.shape}")
        weights = weights.each(lambda values: np.ascontiguousarray(values[:, np.argsort(items.ravel())]))
        steps = []
        if node.op == "XnorPopcountMatMul":  # x w + (1 - x)(1 - w) is x (2 w - 1) + (1 - w)
            steps.append(Step(np.add, (weights.each(lambda values: (1 - values).sum(axis=1)),)))
            weights = weights.each(lambda values: 2 * values - 1)
        elif (alpha := node.attributes.get("alpha", 1)) != 1:
            steps.append(Step(np.multiply, (Constant.of(alpha),)))
        signal = self._read(node, flow, node.proto.input[place])
        shape = list(items.shape)
        shape[axis] = rows
        sums = Sums.of(node, signal.name, signal.levels, weights)
        result = Flow(sums, np.arange(rows).reshape(shape), tuple(steps))
        if bias is None:
            return result
        beta = np.float32(node.attributes.get("beta", 1))
        return _continued(node, result, [Step(np.add, (bias.each(lambda values: values * beta),))])

    def _read(self, node: Node, flow: Flow, tensor: str) -> Signal:
        """The signal that holds what a product reads."""
        if flow.sums is not None:
            return self.add_layer(
                f"h{len(self.signals)}", fold(flow.sums, flow.steps, node, False), flow, tensor
            )
        parts, given = split(flow.steps), None
        if parts and self.input_format:
            self.graph.fail("the graph quantises its own input, so it takes no --input-format")
        if parts is None:
            given = fixed_point(self.input_format) if self.input_format else annotated(self.graph.input_type)
            self._unquantised = None if given else node
            parts = split([*(given or fixed_point("Q2.0")), *flow.steps])
        assert parts is not None
        self.input = quantise(parts, flow.items.size, node, given is not None)
        self.signals.append(Signal(INPUT, tensor, flow.items, self.input.levels))
        return self.signals[-1]

    def add_layer(self, name: str, activation: Activation, flow: Flow, tensor: str) -> Signal:
        self.signals.append(Signal(name, tensor, flow.items, activation.levels, activation))
        return self.signals[-1]


def _check_growth(node: Node, arrays: list[np.ndarray]) -> None:
    """A few small tensors can ask for a vast one."""
    size = sum(each.size for each in arrays)
    if node.op == "Gather":
        size = arrays[0].size // max(1, arrays[0].shape[node.attributes.get("axis", 0)]) * arrays[1].size
    elif node.op == "Pow" or (node.op in ITEMWISE and node.op not in _BY_CHANNEL):
        size = math.prod(np.broadcast_shapes(*(each.shape for each in arrays)))
    if size > MAX_TENSOR_ITEMS + 100:
        node.fail(f"its result has more numbers than the limit of {MAX_TENSOR_ITEMS:,}")


def _continued(node: Node, flow: Flow, steps: list[Step]) -> Flow:
    shapes = (constant.rounded.shape for step in steps for constant in step.constants)
    shape = np.broadcast_shapes(flow.items.shape, *shapes)
    if math.prod(shape) != flow.items.size:
        node.fail(f"it spreads a tensor of the shape {flow.items.shape} to {shape}")
    order = np.argsort(flow.items.ravel())

    def by_item(values: np.ndarray) -> np.ndarray:
        return values.reshape(1) if values.size == 1 else np.broadcast_to(values, shape).ravel()[order]

    steps = [step.each(by_item) for step in steps]
    return replace(flow, items=flow.items.reshape(shape), steps=(*flow.steps, *steps))


def _ranked(node: Node, flow: Flow, others: list[Constant | None], opset: int) -> Flow:
    """These keep the order of the scores, so the winner is known before them."""
    is_softmax, shape = "Softmax" in node.op, flow.items.shape
    axis = node.attributes.get("axis", -1 if is_softmax and opset >= 13 else _RANKING[node.op])
    if (math.prod(shape[axis:]) if is_softmax and opset < 13 else shape[axis]) != flow.items.size:
        node.fail("it does not run over all of the scores")
    count = others[0].rounded.item() if others and others[0] else node.attributes.get("k", 1)
    if count != 1 or node.attributes.get("select_last_index") or not node.attributes.get("largest", 1):
        node.fail("only the choice of the first highest score can be imported")
    return replace(flow, ranked=flow.ranked or node.proto.input[0], is_chosen=not is_softmax)
