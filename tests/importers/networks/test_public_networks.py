import gzip

import numpy as np
import pytest

from mcp2hdl import InputError, predict
from mcp2hdl.importers import import_file


@pytest.mark.parametrize(("name", "right"), [("TFC_1W1A", 9_296), ("TFC_1W2A", 9_474)])
def test_tfc_on_mnist(outside, tmp_path, name, right):
    images, labels = (
        np.frombuffer(gzip.decompress(outside(f"data/mnist/t10k-{part}-ubyte.gz").read_bytes()), np.uint8)
        for part in ("images-idx3", "labels-idx1")
    )
    result = import_file(outside(f"data/onnx/{name}.onnx"), tmp_path / "tfc.toml")
    assert result.figures["rounding"] == [] and (tmp_path / "tfc.h1.weights.csv").exists()
    np.save(tmp_path / "images.npy", images[16:].reshape(-1, 1, 28, 28) / np.float32(255))
    assert (predict(result.path, tmp_path / "images.npy") == labels[8:]).sum() == right


def test_a_graph_that_ends_in_an_activation_gives_its_bits(outside, cli, tmp_path):
    assert cli("import", outside("data/onnx/bnn_model_fc_1layer.onnx"), "-o", "bnn.toml").exit_code == 0
    (tmp_path / "rows.csv").write_text("1,1,1\n-0.5,0,-2\n")
    assert cli("predict", "bnn.toml", "rows.csv").stdout.split() == ["1,1,0,0", "1,1,1,0"]


def test_jet_tagging_needs_a_format(outside):
    with pytest.raises(InputError, match="--input-format"):
        import_file(path := outside("data/onnx/qkeras_jettagging.onnx"))
    result = import_file(path, input_format="Q6.10")
    assert result.check.passed and result.spec.circuit.forms["h1"].thresholds.shape == (64, 63)


def test_a_float_network_is_refused(outside):
    with pytest.raises(InputError, match=r"Gemm node .* floats"):
        import_file(outside("data/onnx/three_layer_bn_keras.onnx"))
