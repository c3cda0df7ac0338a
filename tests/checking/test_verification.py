import json
import re
import subprocess

import numpy as np
import pytest

from mcp2hdl import Circuit, Layer, Neuron, Options, assert_matches, build, evaluate, load, to_verilog, verify
from mcp2hdl.checking import check_hardware
from mcp2hdl.checking.coverage import Tally
from mcp2hdl.checking.dice import Dice
from mcp2hdl.checking.vectors import sample
from mcp2hdl.lower import lower
from mcp2hdl.reference import Reference


def network(sizes, nudge=None):
    """Layers h1, h2... and y. `nudge` is the (layer, row) of a threshold that is one too high."""
    rng, layers, source = np.random.default_rng(1), [], "x"
    for index, shape in enumerate(zip(sizes[1:], sizes, strict=False), 1):
        name = "y" if index == len(sizes) - 1 else f"h{index}"
        weights = rng.integers(-1, 2, shape)
        thresholds = weights.sum(axis=1) // 2 + rng.integers(-1, 3, shape[0])
        if nudge and nudge[0] == name:
            thresholds[nudge[1]] += 1
        layers.append(Layer(name, source, weights, thresholds))
        source = name
    return Circuit("net", {"x": sizes[0]}, ["y"], layers)


def at_least(count, width):
    return Circuit("wide", {"x": width}, ["y"], [Neuron("y", {"x": [1] * width}, threshold=count)])


def edges_reached(circuit, vectors):
    reference = Reference(circuit)
    tally = Tally(reference)
    tally.add(reference.settle(sample(circuit, vectors, Dice(0), thorough=True), np.zeros((0, 1), np.uint8)))
    return tally.coverage().at_edge


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "design.v").write_text(text, encoding="utf-8")
        return tmp_path / "design.v"

    return write


def test_directed_vectors_reach_the_edges_of_deep_layers():
    circuit = network((200, 40, 40, 40, 10))
    assert edges_reached(circuit, 1024) == 130


def test_directed_vectors_reach_what_random_ones_never_do():
    rng = np.random.default_rng(0)
    signs = rng.choice([-1, 1], (4, 100))
    match = Layer("match", "x", signs, (signs > 0).sum(axis=1) - 1)
    circuit = Circuit("rare", {"x": 100}, ["y"], [match, Neuron("y", {"match": [1, 2, 3, 4]}, threshold=4)])
    assert edges_reached(circuit, 256) == 5


def test_a_thorough_search_reaches_every_neuron_of_a_large_layer():
    weights = np.random.default_rng(0).choice([-1, 1], (600, 900))
    circuit = Circuit("far", {"x": 900}, ["y"], [Layer("y", "x", weights, (weights > 0).sum(axis=1) - 200)])
    assert edges_reached(circuit, 2400) == 600


def test_a_wide_threshold_that_is_off_by_one_is_found_and_shrunk(file):
    total = " + ".join(f"x[{bit}]" for bit in range(128))
    text = f"module wide(input [127:0] x, output y); assign y = {total} >= 5; endmodule"
    found = verify(at_least(4, 128), verilog=file(text)).counterexample
    assert found.inputs.matrix().sum() == 4
    assert (found.expected["y"].tolist(), found.seen["y"].tolist()) == ([1], [0])


def test_sampling_says_so_and_names_a_neuron_seen_on_one_side(file):
    neurons = [Neuron("y", {"x": [1] * 40}, threshold=40), Neuron("never", {"y": 1, "x[0]": -1}, threshold=1)]
    circuit = Circuit("wide", {"x": 40}, ["y", "never"], neurons)
    path = file("module wide(input [39:0] x, output y, never); assign y = &x, never = 0; endmodule")
    verdict = verify(circuit, verilog=path)
    assert (verdict.strength, verdict.coverage.one_sided) == ("sampled", ("never",))
    assert "never seen on both sides of the threshold: never" in str(verdict)


@pytest.mark.parametrize("options", [Options(), Options(textbook=True), Options("ecp5", stages=2)], ids=str)
def test_a_wrong_file_fails_and_the_neuron_is_named(file, options):
    circuit = network((30, 8, 6, 3))
    verdict = verify(circuit, verilog=file(to_verilog(network((30, 8, 6, 3), ("h1", 5)), options)))
    found = verdict.counterexample
    assert (verdict.strength, found.neuron) == ("refuted", "h1[5]")
    assert found.expected["y"][-1] == evaluate(circuit, found.inputs)["y"][0] != found.seen["y"][-1]
    assert json.loads(json.dumps(verdict.as_dict()))["counterexample"]["neuron"] == "h1[5]"


def test_the_prover_finds_a_fault_that_no_vector_does(file):
    text = "module wide(input [63:0] x, output y); assign y = &x | x == 64'h9e3779b97f4a7c15; endmodule"
    assert verify(at_least(64, 64), verilog=file(text)).strength == "sampled"
    with pytest.raises(AssertionError, match=f"x = {0x9E3779B97F4A7C15}"):
        assert_matches(at_least(64, 64), file(text))


def test_no_proof_does_not_pass_where_one_is_demanded(file):
    path = file("module wide(input [63:0] x, output y); assign y = &x; endmodule")
    verdict = verify(at_least(64, 64), verilog=path, prove=True, seconds=1e-9)
    assert (verdict.strength, verdict.passed) == ("unknown", False)
    assert "no proof: the limit" in str(assert_matches(at_least(64, 64), path, seconds=1e-9))


def test_what_is_checked_is_the_text_and_the_testbench_agrees(need, tmp_path):
    need("iverilog")
    result = build("counter", tmp_path / "built")
    assert result.verdict.strength == "proved"
    design, bench = result.files[:2]
    right = design.read_text(encoding="utf-8")
    wrong = re.sub(r"\brst \?", "(rst & enable) ?", right, count=1)
    assert wrong != right
    spec = load("counter")
    assert check_hardware(spec, lower(spec.circuit), wrong).strength == "refuted"
    floating = "module counter(input clk, rst, enable, output [2:0] count); endmodule"
    for text, word in (right, "PASS"), (wrong, "MISMATCH"), (floating, "saw zzz"):
        design.write_text(text, encoding="utf-8")
        subprocess.run(["iverilog", "-o", "bench.vvp", bench, design], cwd=tmp_path, check=True)
        done = subprocess.run(["vvp", "bench.vvp"], cwd=tmp_path, capture_output=True, text=True)
        assert word in done.stdout
        assert (done.returncode == 0) == (word == "PASS")


def test_amaranth_says_that_it_ran_the_component():
    assert "the Component in Amaranth's simulator (not the Verilog file)" in str(
        verify("xor", simulator="amaranth")
    )


def test_assert_matches(file):
    text = "module mine(input a, b, output y); assign y = a & b; endmodule"
    assert assert_matches("and", file(text)).strength == "proved"
    with pytest.raises(AssertionError, match="output y: expected 1, saw 0"):
        assert_matches("or", file(text))
