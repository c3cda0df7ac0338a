"""Generated graphs, judged by the qonnx package's executor."""

from fractions import Fraction

import numpy as np
import pytest

from mcp2hdl import import_file, predict, simulate
from tests.onnx_graphs import Chain, every_row, random_network

pytestmark = pytest.mark.usefixtures("qonnx")
SIGNS = every_row((-1, 1), 8)


def outputs(result, rows):
    return np.array(predict(result.path, rows)).reshape(len(rows), -1)


def random_rows(seed, size):
    """Half of them are on eighths, where the quantisers' ties are."""
    rows = np.random.default_rng(seed).normal(size=(600, size)).astype(np.float32)
    rows[::2] = (rows[::2] * 8).round() / 8
    return rows


@pytest.mark.parametrize("seed", range(30))
def test_random_networks_equal_the_executor(imported, seed):
    chain = random_network(seed)
    rows = random_rows(seed, chain.shape[0])
    if seed % 3 == 2:
        chain.quant(3, 0.5)
        assert (outputs(imported(chain), rows) == 2 * chain.judge(rows)).all()
        return
    given = outputs(imported(chain, scores=seed % 3 == 1), rows)
    assert ((given.argmax(axis=1) if seed % 3 else given[:, 0]) == chain.judge(rows).argmax(axis=1)).all()


def test_float32_decides_a_threshold_and_not_real_numbers(imported):
    generator = np.random.default_rng(1)
    gain, variance = (
        generator.normal(size=200).astype(np.float32),
        generator.uniform(1, 9, 200).astype(np.float32),
    )
    mean = generator.normal(size=200).astype(np.float32)
    factor = gain / np.sqrt(variance.astype(float) + 1e-5)
    bias = ((mean - 2) * factor).astype(np.float32)  # each neuron is all but 0 at a sum of 2
    chain = (
        Chain(8)
        .bipolar()
        .dense(np.ones((8, 200)))
        .op("BatchNormalization", gain, bias, mean, variance)
        .bipolar()
    )
    result, expected = imported(chain), chain.judge(SIGNS) > 0
    assert (outputs(result, SIGNS) == expected).all()
    assert result.figures["rounding"] == []
    assert (((SIGNS.sum(axis=1)[:, None] - mean.astype(float)) * factor + bias >= 0) != expected).any()


def test_sign_and_bipolar_quant_differ_at_zero(imported):
    rows = every_row((-1, 0, 1), 4)
    signed = Chain(4).op("Sign").dense(np.ones((4, 1))).op("Sign")
    bipolar = Chain(4).bipolar().dense(np.ones((4, 1))).bipolar()
    assert (outputs(imported(signed), rows) == signed.judge(rows)).all()
    assert (outputs(imported(bipolar), rows) == (bipolar.judge(rows) > 0)).all()


def test_a_sign_that_never_meets_zero_is_one_bit(imported):
    chain = Chain(8).bipolar().dense(np.ones((8, 3))).op("Add", [0.5, 1, -3]).op("Sign").dense(np.eye(3))
    result = imported(chain)
    assert result.spec.circuit.shapes["h1"].bits == 1
    assert (outputs(result, SIGNS)[:, 0] == chain.judge(SIGNS).argmax(axis=1)).all()


def test_dead_neurons_and_inputs_keep_their_places(imported):
    weights = np.ones((8, 4))
    weights[2], weights[:, 1] = 0, 0
    chain = Chain(8).bipolar().dense(weights).op("Mul", [0, 1, 1, -1]).op("Add", [-1, 0, 99, -99]).bipolar()
    assert (outputs(imported(chain), SIGNS) == (chain.judge(SIGNS) > 0)).all()


@pytest.mark.parametrize("bits", [None, 1])
def test_rounding_inside_a_sum_follows_exact_arithmetic_and_is_named(imported, bits):
    rows, biases = every_row((-1, 1), 10), np.float32([0, 0.1, 0.2, 0.05])
    chain = Chain(10).bipolar().dense(np.full((10, 4), 0.1), bits, 0.1).op("Add", biases).bipolar()
    result, sums = imported(chain), rows.sum(axis=1).astype(int)
    step = Fraction(float(np.float32(0.1)))
    exact = [[total * step + Fraction(float(bias)) >= 0 for bias in biases] for total in sums.tolist()]
    graph = chain.judge(rows) > 0
    assert (outputs(result, rows) == exact).all()
    assert result.figures["rounding"] == ["y[0]", "y[2]"]
    assert "y[0], y[2]" in result.report()
    assert (graph != exact)[:, [0, 2]].any() and (graph == exact)[:, [1, 3]].all()


@pytest.mark.parametrize("seed", range(4))
def test_learned_scales_as_brevitas_gives_them(imported, seed):
    generator = np.random.default_rng(seed)
    chain = (
        Chain(20).quant(8, 0.0213).dense(generator.normal(size=(20, 16)), 4, generator.uniform(0.2, 0.4, 16))
    )
    chain.normalise(generator, 16, 4).op("Relu").quant(3, 0.31, signed=0)
    chain.dense(generator.normal(size=(16, 5)), 3, generator.uniform(0.5, 0.7, 5 ** (seed % 2)))
    chain.op("Add", generator.normal(size=5)).op("Softmax")
    rows = generator.normal(size=(500, 20))
    assert (outputs(imported(chain), rows)[:, 0] == chain.judge(rows).argmax(axis=1)).all()


def test_scores_are_the_graphs_own_integers(imported):
    generator = np.random.default_rng(0)
    chain = Chain(8).bipolar().dense(generator.normal(size=(8, 5)) * 3, 4).op("Add", [3, 0, -2, 1, 0])
    expected = chain.judge(SIGNS)
    result = imported(chain.op("Mul", 0.3).op("Softmax"), scores=True)
    assert (outputs(result, SIGNS) == expected).all()
    assert (result.figures["scale"], result.figures["offset"]) == (pytest.approx(0.3), 0)


@pytest.mark.parametrize(
    "ending",
    [
        lambda chain: chain.op("Add", [2.0**25] * 4),  # float32 makes neighbouring scores equal
        lambda chain: chain.op("Relu"),
        lambda chain: chain.op("Mul", -1),
        lambda chain: chain.op("Mul", [0.1, 0.3, 0, -0.7]),
        lambda chain: chain.quant(2, 3).op("Softmax"),
    ],
)
def test_ties_between_classes_fall_as_in_the_graph(imported, ending):
    chain = ending(Chain(8).bipolar().dense(np.random.default_rng(0).integers(-2, 3, (8, 4))))
    result = imported(chain)
    assert (outputs(result, SIGNS)[:, 0] == chain.judge(SIGNS).argmax(axis=1)).all()
    assert result.figures["rounding"] == []


def test_one_score_is_given_as_a_number(imported):
    chain = Chain(8).bipolar().dense(np.arange(8).reshape(8, 1))
    assert (outputs(imported(chain), SIGNS) == chain.judge(SIGNS)).all()


def test_a_streamlined_finn_graph(imported):
    generator = np.random.default_rng(0)
    chain = Chain(2, 2, 2).op("Flatten").op("MultiThreshold", [[128]], out_dtype="BINARY")
    chain.op("XnorPopcountMatMul", generator.integers(2, size=(8, 6)).astype(float))
    chain.op(
        "MultiThreshold",
        generator.integers(3, 6, (6, 1)) / 1,
        out_dtype="BIPOLAR",
        out_scale=2.0,
        out_bias=-1.0,
    )
    chain.dense(generator.integers(-1, 2, (6, 4))).op("Mul", 0.04)
    rows = generator.integers(126, 130, (300, 2, 2, 2))
    expected = chain.judge(rows).argmax(axis=1)
    chain.op("TopK", np.array([1]))
    chain.nodes[-1].output.insert(0, "values")
    assert (outputs(imported(chain), rows)[:, 0] == expected).all()


def test_standard_onnx_quantisers(imported):
    generator = np.random.default_rng(0)
    chain = Chain(6).op("QuantizeLinear", 0.25, np.uint8(3)).op("Clip", np.uint8(0), np.uint8(7))
    weights = chain.node(
        "DequantizeLinear", generator.integers(-9, 9, (6, 4), np.int8), [0.5, 1, 2, 1], np.zeros(4, np.int8)
    )
    chain.op("DequantizeLinear", 0.25, np.uint8(3)).op("MatMul", weights).op("GreaterOrEqual", 0.5).op(
        "Where", 1, -1
    )
    chain.dense(generator.integers(-3, 4, (4, 3)))
    rows, result = random_rows(0, 6), imported(chain)
    assert result.spec.circuit.inputs["x"].bits == 3
    assert (outputs(result, rows)[:, 0] == chain.judge(rows).argmax(axis=1)).all()


def test_transposes_move_inputs_neurons_and_outputs(imported):
    generator = np.random.default_rng(0)

    def shuffled(chain):
        return chain.op("Reshape", np.array([0, 2, 3])).op("Transpose", perm=[0, 2, 1]).op("Flatten")

    chain = (
        shuffled(Chain(6).op("Mul", generator.normal(size=6))).op("Sub", generator.normal(size=6)).quant(2)
    )
    shuffled(chain.dense(generator.normal(size=(6, 6)), 3)).normalise(generator, 6, 2).bipolar()
    weights = generator.integers(-3, 4, (6, 6)) / 1
    chain.last = chain.node("MatMul", weights, chain.op("Transpose").last)
    shuffled(chain.op("Transpose").op("Add", np.arange(6) / 4))
    rows = random_rows(0, 6)
    assert (outputs(imported(chain), rows)[:, 0] == chain.judge(rows).argmax(axis=1)).all()


def test_input_cuts_are_exact_to_the_last_float(imported):
    chain = Chain(1).op("Mul", 0.7).op("Sub", 0.1).quant(3, 0.3).dense([[1]], 2)
    result = imported(chain)
    cuts = np.float32(result.spec.encoder.inputs["x"].cuts[0])
    rows = np.concatenate([cuts, np.nextafter(cuts, np.float32(-9))])[:, None]
    assert (outputs(result, rows) == (chain.judge(rows) / np.float32(0.3)).round()).all()


def test_an_unquantised_input_takes_the_users_format(imported):
    generator = np.random.default_rng(0)
    chain = Chain(5).dense(generator.normal(size=(5, 4)), 6, 1 / 16).op("Add", generator.normal(size=4))
    rows, result = generator.normal(size=(300, 5)) * 3, imported(chain, input_format="Q3.4")
    rounded = (rows * 16).round().clip(-64, 63) / 16
    assert (outputs(result, rows)[:, 0] == chain.judge(rounded).argmax(axis=1)).all()


def test_a_wide_input_quantiser_needs_no_list_of_cuts(imported):
    chain = Chain(3).quant(20, 2.0**-12, mode="FLOOR").dense([[1, 0], [1, 1], [0, -1]])
    rows, result = random_rows(0, 3), imported(chain, scores=True)
    assert (outputs(result, rows) == chain.judge(rows) * 2**12).all()
    assert result.path.stat().st_size < 2_000


def test_a_fixed_batch_and_a_reshaped_class(tmp_path):
    generator = np.random.default_rng(0)
    chain = Chain(2, 4).op("Reshape", np.array([256, 8])).bipolar().dense(generator.integers(-3, 4, (8, 5)))
    chain.quant(4).op("Relu").dense(generator.integers(-3, 4, (5, 3)))
    expected = chain.judge(SIGNS.reshape(256, 2, 4)).argmax(axis=1)
    chain.op("ArgMax", axis=1).op("Reshape", np.array([256]))
    (tmp_path / "net.onnx").write_bytes(chain.model(256).SerializeToString())
    result = import_file(tmp_path / "net.onnx")
    assert result.check.passed and (predict(result.spec, SIGNS) == expected).all()


def test_the_verilog_of_several_bits_equals_the_executor(imported):
    generator = np.random.default_rng(0)
    chain = Chain(4).quant(3, 0.5).dense(generator.normal(size=(4, 3)), 3, 0.5).normalise(generator, 3, 2)
    chain.op("Relu").quant(2, 0.5, signed=0).dense(generator.normal(size=(3, 3)), 2)
    rows = random_rows(0, 4)
    assert (predict(imported(chain).path, rows, run=simulate) == chain.judge(rows).argmax(axis=1)).all()


@pytest.mark.parametrize("mode", ["FLOOR", "ROUND", "CEIL"])
@pytest.mark.parametrize("version", [1, 2])
def test_both_versions_of_trunc(imported, version, mode):
    generator = np.random.default_rng(0)
    chain = Chain(6, qonnx_opset=version).op("IntQuant", 0.25, 0.0, 4.0, signed=1, narrow=0)
    chain.dense(generator.integers(-3, 4, (6, 5))).op("Add", generator.normal(size=5))
    chain.op("Trunc", 0.25, 2.0, 8.0, *([6.0], [1.0, 3.0])[version - 1], rounding_mode=mode)
    chain.dense(generator.integers(-3, 4, (5, 4)))
    rows = random_rows(0, 6)
    assert (outputs(imported(chain), rows)[:, 0] == chain.judge(rows).argmax(axis=1)).all()


@pytest.mark.parametrize("opset", [7, 9, 11, 13, 15, 19, 21])
def test_operators_whose_form_changed_between_opsets(imported, opset):
    """Judged by ONNX Runtime on the whole graph."""
    from onnxruntime import InferenceSession

    generator, chain = np.random.default_rng(7), Chain(6, opset=opset)
    chain.op("Unsqueeze", np.array([1])) if opset >= 13 else chain.op("Unsqueeze", axes=[1])
    chain.op("Flatten").op("Greater", 0.25).op("Cast", to=1)
    chain.op("Gemm", generator.integers(-3, 4, (5, 6)) / 1, generator.normal(size=5), transB=1)
    chain.normalise(generator, 5, 2).op("Dropout").op("Less", 0.1).op("Cast", to=1)
    chain.dense(generator.integers(-3, 4, (5, 4)))
    chain.op("Clip", "", 2) if opset >= 11 else chain.op("Clip", max=2.0)
    chain.op("Softmax").op("ArgMax", axis=1, keepdims=0)
    rows, model = random_rows(0, 6), chain.model(600)
    model.graph.output[0].type.tensor_type.elem_type = 7
    (expected,) = InferenceSession(model.SerializeToString()).run(None, {"input": rows})
    assert len(set(expected)) > 1 and (outputs(imported(chain), rows)[:, 0] == expected).all()


@pytest.mark.parametrize(("kind", "low", "high"), [("INT4", -8, 7), ("UINT4", 0, 15), ("INT8", -128, 127)])
def test_quantize_linear_saturates_to_its_type(imported, kind, low, high):
    from onnx import TensorProto

    chain = Chain(3, opset=21).op("QuantizeLinear", 0.125, output_dtype=getattr(TensorProto, kind))
    rows, result = random_rows(0, 3), imported(chain.op("DequantizeLinear", 1).dense(np.eye(3)), scores=True)
    assert (outputs(result, rows) == (rows * 8).round().clip(low, high)).all()


@pytest.mark.parametrize(
    "start",
    [
        lambda chain: chain.op("DequantizeLinear", 0.5, np.uint8(128)),
        lambda chain: chain.op("Cast", to=1).op("Div", 255).quant(4, 1 / 16, signed=0),
    ],
)
def test_an_input_of_bytes(tmp_path, start):
    model = start(Chain(3)).dense(np.eye(3)).model()
    model.graph.input[0].type.tensor_type.elem_type = 2
    (tmp_path / "net.onnx").write_bytes(model.SerializeToString())
    result = import_file(tmp_path / "net.onnx")
    assert result.check.passed and predict(result.spec, [[0, 255, 254], [200, 3, 127]]) == [1, 0]
