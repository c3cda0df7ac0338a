"""Verilog that comes without hints."""

import numpy as np
import pytest

from benchmarks.faults import read_together
from benchmarks.workloads import at_least
from mcp2hdl import Circuit, Layer, Options, Sum, Winner, evaluate, load
from mcp2hdl.gateware import export
from mcp2hdl.lower import lower
from mcp2hdl.prove import prove
from mcp2hdl.readback import read_verilog

WEIGHTS = np.random.default_rng(0).integers(-15, 16, 80).tolist()
NEURON = Circuit("top", {"x": 80}, ["y"], [Layer("y", "x", [WEIGHTS], [7])])


def module(body, ports="input [79:0] x, output y"):
    return f"module top({ports}); {body} endmodule\n"


def products(sign):
    return " + ".join(f"{sign * w} * x[{bit}]" for bit, w in enumerate(WEIGHTS) if sign * w > 0)


def test_a_wide_neuron_is_proved_as_people_write_it():
    choices = " + ".join(f"(x[{bit}] ? {weight} : 0)" for bit, weight in enumerate(WEIGHTS))
    difference = f"wire signed [11:0] s = {products(1)} - ({products(-1)});"
    right = [
        f"{difference} assign y = s >= 7;",
        f"wire signed [10:0] s = {choices}; assign y = !(s <= 6);",
        f"assign y = {products(1)} >= 7 + {products(-1)};",
    ]
    # The second wraps round on the few inputs that have nearly every positive weight.
    wrong = [f"{difference} assign y = s > 7;", right[0].replace("[11:0]", "[8:0]")]
    proofs = [prove(NEURON, gates, seconds=600) for gates in read_together([*map(module, right + wrong)])]
    assert [proof.status for proof in proofs] == ["proved"] * 3 + ["refuted"] * 2
    assert proofs[3].candidates.matrix()[0] @ np.array(WEIGHTS) == 7


@pytest.mark.parametrize("options", [Options(), Options(target="ice40")])
def test_a_tree_of_full_adders_is_proved(options):
    circuit = at_least("wide", 50, 100).circuit()
    assert (
        prove(circuit, read_verilog(export(lower(circuit, options)), "top"), seconds=600).status == "proved"
    )


def test_layers_scores_and_a_winner_are_proved():
    rng = np.random.default_rng(1)
    elements = [
        Layer("h", "x", rng.integers(-1, 2, (4, 60)), [0, 1, -1, 2]),
        Winner("y", ["x", "h"], rng.integers(-2, 3, (3, 64)), [0, 1, 2]),
        Sum("s", "x", rng.integers(-3, 4, (1, 60))),
    ]
    circuit = Circuit("top", {"x": 60}, ["y", "s"], elements)
    gates = read_verilog(export(lower(circuit, Options(textbook=True))), "top")
    assert prove(circuit, gates, seconds=600).status == "proved"


def test_counters():
    def counter(start, step, shown):
        body = f"reg [2:0] r = {start}; always @(posedge clk) r <= rst ? {start} : {step};"
        body += f"assign count = {shown};"
        return module(body, "input clk, input rst, input enable, output [2:0] count")

    circuit = load("counter").circuit
    texts = [
        counter(7, "r - enable", "~r"),
        counter(0, "r == 6 ? 0 : r + enable", "r"),
        counter(3, "r + enable", "r - 3"),
        counter(0, "r + enable", "r").replace("rst ? 0 :", ""),
    ]
    inverted, short, offset, unreset = (prove(circuit, gates, seconds=600) for gates in read_together(texts))
    assert inverted.status == "proved"
    assert short.status == "refuted"
    assert evaluate(circuit, short.candidates)["count"].tolist()[:7] == [0, 1, 2, 3, 4, 5, 6]
    assert len(short.candidates) == 8
    assert offset.status == "unknown"
    assert unreset.status == "refuted"
    assert unreset.candidates.reset.any()


def test_other_ports_and_faults_are_never_proved():
    circuit = at_least("one", 1, 2).circuit()
    texts = [
        module("assign y = |x;", "input [1:0] x, output y"),
        module("assign y = |x[1:0];", "input [2:0] x, output y"),
        module("assign y = |x | z;", "input [1:0] x, input z, output y"),
        module("wire w; assign y = |x | w;", "input [1:0] x, output y"),
    ]
    assert [prove(circuit, gates).status for gates in read_together(texts)] == ["proved"] + ["unknown"] * 3
