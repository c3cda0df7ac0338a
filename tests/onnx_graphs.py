"""Small ONNX graphs, and the `qonnx` package's executor to judge them by."""

import itertools
import warnings

import numpy as np

QONNX = "qonnx.custom_op.general"
_CUSTOM = ("Quant", "IntQuant", "Trunc", "BipolarQuant", "MultiThreshold", "XnorPopcountMatMul")


class Chain:
    """Each call adds a node that reads the one before: Chain(4).bipolar().op("MatMul", weights)."""

    def __init__(self, *shape, opset=13, qonnx_opset=1):
        self.shape, self.opset, self.qonnx_opset = shape, opset, qonnx_opset
        self.nodes, self.constants, self.last = [], {}, "input"

    def constant(self, value):
        """The name of a tensor. A NumPy array of integers stays one; other numbers become float32."""
        if isinstance(value, str):
            return value
        name = f"c{len(self.constants)}"
        is_whole = isinstance(value, np.ndarray | np.integer) and value.dtype.kind in "iu"
        self.constants[name] = np.asarray(value, None if is_whole else np.float32)
        return name

    def node(self, op, *inputs, **attributes):
        """A node beside the chain, such as a weight's quantiser."""
        from onnx import helper

        name, domain = f"{op}_{len(self.nodes)}", QONNX if op in _CUSTOM else ""
        reads = list(map(self.constant, inputs))
        self.nodes.append(helper.make_node(op, reads, [f"{name}_out"], name, domain=domain, **attributes))
        return f"{name}_out"

    def op(self, op, *inputs, **attributes):
        self.last = self.node(op, self.last, *inputs, **attributes)
        return self

    def bipolar(self, scale=1.0):
        return self.op("BipolarQuant", scale)

    def quant(self, bits, scale=1.0, zero=0.0, signed=1, narrow=0, mode="ROUND"):
        return self.op("Quant", scale, zero, float(bits), signed=signed, narrow=narrow, rounding_mode=mode)

    def dense(self, weights, bits=None, scale=1.0):
        """`weights` has a column per neuron. They are quantised to `bits`, or else are as they stand."""
        weights = np.asarray(weights, np.float32)
        if bits == 1:
            weights = self.node("BipolarQuant", weights, scale)
        elif bits:
            weights = self.node(
                "Quant", weights, scale, 0.0, float(bits), signed=1, narrow=1, rounding_mode="ROUND"
            )
        return self.op("MatMul", weights)

    def normalise(self, generator, size, spread):
        """Batch normalisation, with scales of both signs."""
        gain, bias, mean = generator.normal(size=(3, size))
        return self.op(
            "BatchNormalization",
            gain,
            bias / 2,
            mean * spread / 2,
            generator.uniform(0.5, 2, size) * spread**2,
        )

    def model(self, batch=1):
        from onnx import TensorProto, helper, numpy_helper

        graph = helper.make_graph(
            self.nodes,
            "test",
            [helper.make_tensor_value_info("input", TensorProto.FLOAT, (batch, *self.shape))],
            [helper.make_tensor_value_info(self.last, TensorProto.FLOAT, None)],
            [numpy_helper.from_array(value, name) for name, value in self.constants.items()],
        )
        opsets = [helper.make_opsetid("", self.opset), helper.make_opsetid(QONNX, self.qonnx_opset)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)

    def save(self, folder):
        (path := folder / "net.onnx").write_bytes(self.model().SerializeToString())
        return path

    def judge(self, rows):
        return judge(self.model(len(rows)), rows)


def judge(model, rows):
    """What qonnx makes of a batch of rows."""
    from qonnx.core.modelwrapper import ModelWrapper
    from qonnx.core.onnx_exec import execute_onnx
    from qonnx.transformation.infer_shapes import InferShapes

    with warnings.catch_warnings(action="ignore"):
        wrapped = ModelWrapper(model).transform(InferShapes())
        return execute_onnx(wrapped, {"input": np.asarray(rows, np.float32)})[model.graph.output[0].name]


def every_row(values, size):
    return np.array(list(itertools.product(values, repeat=size)), np.float32)


def random_network(seed):
    """Up to three layers in mixed styles, with scales that are powers of two, so that no sum is rounded."""
    generator = np.random.default_rng(seed)
    sizes = generator.integers(2, 12, generator.integers(2, 5)).tolist()
    chain = Chain(sizes[0])
    if generator.random() < 0.5:
        chain.op("Mul", generator.normal(size=sizes[0] ** generator.integers(2))).op(
            "Sub", generator.normal() / 4
        )
    for inputs, neurons in itertools.pairwise(sizes):
        _random_activation(chain, generator, inputs)
        bits = int(generator.integers(1, 6))
        scale = 2.0 ** (generator.integers(-1, 2, neurons ** generator.integers(2)) - bits + 1)
        weights = generator.normal(size=(inputs, neurons))
        chain.dense(weights, bits, scale)
        if generator.random() < 0.3:
            chain.nodes.pop()
            chain.last, quantised = chain.nodes[-2].output[0], chain.nodes[-1].output[0]
            turned = chain.node("Transpose", quantised)
            chain.op("Gemm", turned, generator.integers(-8, 8, neurons) / 8, transB=1, alpha=0.5, beta=2.0)
        style = generator.integers(4)
        if style == 0:
            chain.normalise(generator, neurons, inputs**0.5)
        elif style == 1:
            chain.op("Add", generator.normal(size=neurons))
        elif style == 2:
            chain.op("Div", generator.normal()).op("Add", generator.normal())
    return chain


def _random_activation(chain, generator, size):
    style, bits = generator.integers(6), int(generator.integers(1, 5))
    mode = str(generator.choice(["ROUND", "FLOOR", "CEIL", "UP", "DOWN", "HALF_UP", "HALF_DOWN"]))
    if style == 0:
        chain.bipolar(0.5)
    elif style == 1:
        chain.op("Sign")
    elif style == 2:
        chain.op("Relu").quant(
            bits, 2.0 ** (1 - bits), signed=int(generator.integers(2)) * (bits > 1), mode=mode
        )
    elif style == 3:
        thresholds = generator.normal(size=(size ** generator.integers(2), bits)).round(1)
        chain.op(
            "MultiThreshold",
            thresholds,
            out_dtype="FLOAT32",
            out_scale=float(generator.choice([-1, 2])),
            out_bias=-1.0,
        )
    else:
        chain.quant(
            bits,
            2.0 ** (1 - bits),
            float(generator.integers(2)),
            narrow=int(generator.integers(2)),
            mode=mode,
        )
