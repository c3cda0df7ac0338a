import json
import re

import numpy as np
import pytest

from mcp2hdl import Circuit, Layer, Options, copy_example, explain, load, to_verilog
from mcp2hdl.teaching import page
from mcp2hdl.teaching.units import units_of
from mcp2hdl.teaching.verilog_lines import verilog_lines


def data_of(text):
    return json.loads(re.search(r'<script type="application/json" id="data">(.*?)</script>', text)[1])


def network(inputs, neurons):
    weights = np.random.default_rng(0).choice([-1, 1], (neurons, inputs))
    return Circuit("net", {"x": inputs}, ["h"], [Layer("h", "x", weights, 1)])


def test_the_command_writes_what_the_function_returns(cli, tmp_path):
    assert cli("explain", "movie", "-o", "pages/movie.html").exit_code == 0
    assert (tmp_path / "pages/movie.html").read_text(encoding="utf-8") == explain("movie")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("explain movie.toml -o movie.toml", "the spec is read from this file"),
        ("draw xor -o movie.toml", "give a name that ends in .svg"),
        ("explain xor -o page.html --neuron ether", "did you mean 'either'?"),
        ("explain missing.toml -o page.html", "no such file"),
        ("draw xor -o x.svg --level layer --neuron y", "neuron or gate level"),
    ],
)
def test_bad_input_writes_nothing(cli, tmp_path, arguments, message):
    [spec] = copy_example("movie", tmp_path)
    before = spec.read_bytes()
    result = cli(*arguments.split())
    assert result.exit_code == 2 and message in result.stderr
    assert list(tmp_path.iterdir()) == [spec] and spec.read_bytes() == before


def test_a_named_neuron_has_its_gates_where_others_are_left_out():
    text = explain(network(40, 60), neuron="h[59]")
    data = data_of(text)
    assert data["selected"] == [0, 59] and "59" in data["forms"][0]["gates"]
    assert len(data["forms"][0]["gates"]) < 60 and len(text) < 1_000_000


def test_a_circuit_too_large_to_run_has_only_its_layers(monkeypatch, caplog):
    monkeypatch.setattr(page, "MOST_LIVE_WEIGHTS", 1000)
    text = explain(network(100, 20))
    assert "<script" not in text and "2,000 weights" in text and "too large" in caplog.text


@pytest.mark.parametrize("name", ["comparator", "counter", "heat_illusion"])
def test_the_lines_are_those_of_the_textbook_verilog(name):
    circuit = load(name).circuit
    verilog = " ".join(to_verilog(circuit, Options(textbook=True)).split())
    for lines in verilog_lines(circuit, units_of(circuit))["units"]:
        assert lines
        for line in lines:
            assert " ".join(line["text"].split()) in verilog
            assert line.get("operator", "") in line["text"]
