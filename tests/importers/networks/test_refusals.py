import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp2hdl import InputError
from mcp2hdl.importers import import_file
from tests.onnx_graphs import Chain, random_network

FLOATS = np.random.default_rng(0).normal(size=(8, 8))
ONES = np.ones((8, 8))


def layer():
    return Chain(8).bipolar().dense(ONES)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Chain(8).dense(FLOATS), "'MatMul_0' .* weights are floats"),
        (lambda: Chain(8).dense(ONES).bipolar().dense(FLOATS), "'MatMul_2' .* weights are floats"),
        (lambda: Chain(1, 8, 8).op("Mish").op("Conv", np.ones((1, 1, 3, 3))), "'Conv_1' .* convolutions"),
        (lambda: layer().op("Sigmoid"), "'Sigmoid_2' .* unknown .* --outputs MatMul_1_out"),
        (lambda: layer().op("Relu").dense(ONES), "'MatMul_3' .* float activation"),
        (lambda: Chain(8).dense(ONES), "'MatMul_0' .* does not quantise its input .* --input-format"),
        (lambda: Chain(8).quant(4, abs(FLOATS[0])).dense(ONES), "own scale"),
        (lambda: layer().op("Add", "input"), "'Add_2' .* joins two tensors"),
        (lambda: layer().op("Softmax").bipolar(), "must come last"),
        (lambda: layer().op("Softmax", axis=0), "all of the scores"),
        (lambda: layer().op("ArgMax", axis=1, select_last_index=1), "first highest"),
        (lambda: layer().op("Div", 0), "infinity or a NaN"),
        (lambda: layer().op("BatchNormalization", *-ONES[:4]), "infinity or a NaN"),
        (lambda: layer().op("Pow", 2), "only where it works on constants"),
        (lambda: layer().quant(16), "65,535 thresholds"),
        (lambda: layer().op("Add", np.ones(3)), "'Add_2' .* do not fit"),
        (lambda: layer().op("Add", "nowhere"), "nothing makes its input 'nowhere'"),
        (lambda: Chain(7).bipolar().dense(ONES), "one row of 8 numbers"),
        (lambda: Chain(8).bipolar(), "not the result of a MatMul"),
        (lambda: layer().op("QuantizeLinear", 1).op("Div", np.uint8(3)), "'Div_3' .* computes with uint8"),
        (lambda: layer().op("QuantizeLinear", ONES[:1, :2], block_size=4), "block_size"),
        (lambda: layer().op("QuantizeLinear", 1, output_dtype=17), "quantises to float8"),
        (lambda: layer().op("Dropout", 0.5, np.int8(1)), "'Dropout_2' .* training mode"),
        (lambda: layer().op("BatchNormalization", *ONES[:4], training_mode=1), "training mode"),
        (lambda: layer().op("Softmax").op("Cast", to=7), "must come last"),
        (lambda: layer().op("ArgMax", axis=1).op("ArgMax", axis=1), "must come last"),
        (lambda: layer().op("Softmax").op("Reshape", np.array([2, 4])).op("ArgMax", axis=1), "all of the"),
        (lambda: layer().quant(2, mode="STOCHASTIC"), "rounding 'STOCHASTIC'"),
        (lambda: layer().quant(2.5), "whole bits"),
        (lambda: layer().op("Relu", body=[layer().model().graph]), "'body' is of the kind GRAPHS"),
        (lambda: Chain(8, opset=6).bipolar().dense(ONES), "opset 6 is too old"),
        (lambda: Chain(1).bipolar().dense(np.ones((1, 30_000))), "more neurons than the limit"),
        (lambda: Chain(1).bipolar().dense(np.ones((1, 3_000))).op("Sign"), "more scores than the limit"),
        (lambda: Chain(8).quant(20).dense(ONES).op("Add", np.arange(8) * 1e30), "over 50 bits"),
        (lambda: Chain(30_000).bipolar(), "limit of 20,000"),
    ],
)
def test_what_cannot_be_exact_is_refused(tmp_path, make, message):
    with pytest.raises(InputError, match=f"net.onnx: .*{message}"):
        import_file(make().save(tmp_path), tmp_path / "net.toml")
    assert not (tmp_path / "net.toml").exists()


@pytest.mark.parametrize(
    ("text", "message"), [("Q4.4", "quantises its own"), ("Q16.16", "24 bits"), ("8", "Q6.10")]
)
def test_a_needless_or_bad_input_format(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        import_file(layer().save(tmp_path), input_format=text)


def test_outputs_ends_the_graph_early(imported):
    assert imported(layer().op("Sigmoid"), outputs="MatMul_1_out").figures["layers"] == [8]


@pytest.mark.parametrize(("kind", "bits"), [("BIPOLAR", 1), ("BINARY", 1), ("UINT8", 8), ("TERNARY", 2)])
def test_finns_note_on_the_input_is_its_format(tmp_path, kind, bits):
    model = Chain(8).dense(np.eye(8)).model()
    note = model.graph.quantization_annotation.add(tensor_name="input")
    note.quant_parameter_tensor_names.add(key="finn_datatype", value=kind)
    (tmp_path / "net.onnx").write_bytes(model.SerializeToString())
    result = import_file(tmp_path / "net.onnx")
    assert result.check.passed and result.spec.circuit.inputs["x"].bits == bits


def test_small_tensors_cannot_ask_for_a_vast_one(tmp_path):
    chain = layer()
    chain.op("Add", chain.node("Mul", np.ones((50_000, 1)), np.ones(50_000)))
    with pytest.raises(InputError, match="more numbers than the limit"):
        import_file(chain.save(tmp_path))


def test_many_tensors_cannot_share_one_large_file(tmp_path):
    chain = layer()
    for _ in range(6):
        chain.op("Add", 1)
    model = chain.model()
    for tensor in model.graph.initializer:
        tensor.dims[:], tensor.data_location = [20_000_000], tensor.EXTERNAL
    (tmp_path / "net.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(InputError, match="100,000,000 in all"):
        import_file(tmp_path / "net.onnx")


@pytest.mark.parametrize("place", ["beside", "above", "absolute", "link", "loop"])
def test_weights_come_only_from_the_files_own_folder(tmp_path, place):
    (folder := tmp_path / "inner").mkdir()
    for each in folder, tmp_path:
        (each / "weights").write_bytes(b"skip" + ONES.astype("<f4").tobytes())
    if place in ("link", "loop"):
        try:
            (folder / place).symlink_to(tmp_path / "weights" if place == "link" else folder / place)
        except OSError:
            pytest.skip("links cannot be made here")
    locations = {
        "beside": "weights",
        "above": "../weights",
        "absolute": str(tmp_path / "weights"),
        "link": "link",
        "loop": "loop",
    }
    model = layer().model()
    tensor = model.graph.initializer[1]
    tensor.ClearField("raw_data")
    tensor.data_location = tensor.EXTERNAL
    tensor.external_data.add(key="location", value=locations[place])
    tensor.external_data.add(key="offset", value="4")
    (folder / "net.onnx").write_bytes(model.SerializeToString())
    if place == "beside":
        assert (import_file(folder / "net.onnx").spec.circuit.forms["y"].weights == 1).all()
    else:
        with pytest.raises(InputError, match="outside this file's folder"):
            import_file(folder / "net.onnx")


def test_a_constant_node_cannot_read_outside_the_folder_either(tmp_path):
    from onnx import TensorProto

    (folder := tmp_path / "inner").mkdir()
    (tmp_path / "bias").write_bytes(bytes(4))
    tensor = TensorProto(dims=[1], data_type=TensorProto.FLOAT, data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value="../bias")
    chain = layer()
    with pytest.raises(InputError, match="outside this file's folder"):
        import_file(chain.op("Add", chain.node("Constant", value=tensor)).save(folder))


def test_the_files_own_functions_are_never_run(tmp_path):
    from onnx import helper

    model = layer().op("Own").model()
    model.functions.append(
        helper.make_function("", "Own", ["a"], ["b"], [helper.make_node("Neg", "a", "b")], [])
    )
    (tmp_path / "net.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(InputError, match=r"'Own_2' .* unknown"):
        import_file(tmp_path / "net.onnx")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no graph"),
        (b"a,b\n0,1\n", "not an ONNX file"),
        (b"version https://git-lfs.github.com", "git lfs pull"),
    ],
)
def test_other_files(tmp_path, content, message):
    (tmp_path / "net.onnx").write_bytes(content)
    with pytest.raises(InputError, match=message):
        import_file(tmp_path / "net.onnx")


@given(seed=st.integers(0, 20), place=st.floats(0, 1, exclude_max=True), byte=st.integers(0, 255))
def test_a_damaged_file_is_refused_or_imported_rightly(tmp_path_factory, seed, place, byte):
    content = bytearray(random_network(seed).model().SerializeToString())
    content[int(place * len(content))] = byte
    (path := tmp_path_factory.getbasetemp() / "damaged.onnx").write_bytes(content)
    try:
        assert import_file(path).check.passed
    except InputError as error:
        assert "damaged.onnx" in str(error)
