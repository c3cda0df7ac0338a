import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp2hdl import Circuit, Delay, Neuron, Options
from mcp2hdl.names import RESERVED, Namespace, legal, port_names


@pytest.mark.parametrize(
    ("name", "verilog"),
    [("reg", "reg_"), ("2-input and", "_2_input_and"), ("größe", "gro_e"), ("温度", "unnamed"), ("_a", "_a")],
)
def test_the_rule(name, verilog):
    assert legal(name) == verilog


@given(st.lists(st.text("ab_2 -é", min_size=1, max_size=4) | st.sampled_from(sorted(RESERVED)), unique=True))
def test_names_are_legal_and_never_merge_and_a_legal_one_is_kept(names):
    claimed = Namespace().claim_all(names)
    assert len(set(claimed)) == len(names)
    for name, verilog in zip(names, claimed, strict=True):
        assert re.fullmatch(r"[A-Za-z_]\w*", verilog, re.ASCII)
        assert verilog not in RESERVED
        assert verilog == name or legal(name) != name


def test_ports_give_way_to_the_clock_the_module_and_inputs():
    elements = [Delay("held", "clk"), Neuron("top", {"held": 1}, threshold=1)]
    names = port_names(Circuit("top", {"clk": 1, "a": 1, "a_out": 1}, ["top", "a"], elements))
    assert names.inputs == {"clk": "clk_2", "a": "a", "a_out": "a_out"}
    assert names.outputs == {"top": "top_out", "a": "a_out_2"}
    assert "the output 'a' is the port a_out_2, since an input has that name" in names.changes("top")


def test_a_module_gives_way_to_a_primitive_only_where_there_are_any():
    circuit = Circuit("INV", {"a": 1}, ["y"], [Neuron("y", {"a": -1}, threshold=0)])
    assert port_names(circuit).module == "INV"
    assert port_names(circuit, Options("xc7")).module == "INV_top"
