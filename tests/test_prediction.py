import json
from pathlib import Path

import numpy as np
import pytest

from mcp2hdl import Circuit, InputError, Neuron, learn, predict
from mcp2hdl.circuit import Shape
from mcp2hdl.prediction import format_labels


@pytest.fixture
def spec(cli):
    Path("t.csv").write_text("size,kind,wings\n1,bee,1\n2,bee,1\n8,cow,0\n9,cow,0\n")
    learn("t.csv", "kind", "s.toml", method="classic", test_fraction=0)
    return "s.toml"


def test_columns_match_by_name_and_only_labels_are_printed(cli, spec):
    Path("new.csv").write_text("note;Wings;size\nx;no;7,5\ny;yes;1,5\n")
    assert cli("predict", spec, "new.csv").stdout == "cow\nbee\n"
    Path("new.csv").write_text("size,legs\n1,6\n")
    result = cli("predict", spec, "new.csv")
    assert (result.exit_code, result.stdout) == (2, "") and "there is no column 'wings'" in result.stderr


def test_columns_by_position_with_or_without_the_label(cli):
    Path("t.data").write_text("bee,1\nbee,2\ncow,8\ncow,9\n")
    learn("t.data", 1, "s.toml", method="classic", test_fraction=0)
    np.save("rows.npy", [[9.0], [0.0]])
    assert predict("s.toml", "t.data") == ["bee", "bee", "cow", "cow"]
    assert predict("s.toml", "rows.npy") == ["cow", "bee"]


def test_score_reports_the_hardware(cli, spec):
    Path("new.csv").write_text("size,kind,wings\n1,bee,1\n9,bee,0\n9,cow,0\n9,elk,0\n")
    report = json.loads(cli("score", spec, "new.csv", "--json").stdout)
    assert (report["right"], report["rows"], report["baseline"]) == (2, 4, 0.5)
    assert report["labels"] == ["cow", "bee", "elk"]


def test_score_fails_on_wrong_verilog(cli, spec):
    Path("s.v").write_text("module s(input size, input wings, output kind); assign kind = ~size; endmodule")
    result = cli("score", spec, "t.csv", "--verilog", "s.v")
    assert result.exit_code == 1 and "differs from the reference model on 4 of 4 rows" in result.stderr


def test_labels_stay_text():
    assert format_labels(["=1+1", "a\nb\x1b", "-1", "+", "-2+3", "<=50K", 2]).split("\n") == [
        "'=1+1",
        "a b ",
        "-1",
        "+",
        "'-2+3",
        "<=50K",
        "2",
    ]


@pytest.mark.parametrize(
    "rows",
    [np.array([[1, 0], [0, 1]]), {"x": [1, 2]}, {"x[1]": [0, 1], "x[0]": [1, 0]}, {"p": [1, 0], "q": [0, 1]}],
)
def test_a_bus_without_an_encoder(rows):
    assert predict(Circuit("c", {"x": 2}, ["y"], [Neuron("y", {"x": [1, -1]}, threshold=1)]), rows) == [1, 0]


def test_ports_without_an_encoder_or_a_header():
    assert predict("movie", np.array([[0, 1, 0, 0], [0, 1, 1, 0]])) == [1, 0]


@pytest.mark.parametrize("text", ["0,1,0,0\n", "no,yes,no,no\n", "n,y,n,n\nn,y,n,y\n"])
def test_a_file_of_bits_needs_no_header_however_short(tmp_path, text):
    (tmp_path / "t.csv").write_text(text)
    assert predict("movie", tmp_path / "t.csv") == [1] * text.count("\n")


def test_a_number_from_a_column_for_each_bit(caplog):
    circuit = Circuit("c", {"x": Shape(bits=2), "z": 1}, ["y"], [Neuron("y", {"x": 1, "z": -1}, threshold=2)])
    assert predict(circuit, np.array([[2, 0], [1, 0]])) == [1, 0] and not caplog.text
    assert predict(circuit, np.array([[0, 1, 0], [1, 0, 0], [0, 1, 1]])) == [1, 0, 0]
    assert "the least significant first" in caplog.text
    with pytest.raises(InputError, match="3 columns, and the circuit takes 2"):
        predict(circuit, np.array([[2, 1, 0]]))
