"""What a user is promised of the Verilog file."""

import os
import re
import subprocess
import sys
from itertools import pairwise

import pytest

from benchmarks.workloads import at_least, random_network
from mcp2hdl import Circuit, Delay, Neuron, Options, build, load, save, to_verilog
from mcp2hdl.gateware import partition
from tests.random_circuits import random_circuit

STYLES = [Options(), Options(textbook=True)]


def assert_lint_passes(result):
    files = [path.name for path in result.files if path.suffix == ".v" and not path.stem.endswith("_tb")]
    command = ["verilator", "--lint-only", "-Wall", "--top-module", result.design.module, *files]
    done = subprocess.run(command, cwd=result.files[0].parent, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    waivers = re.findall(r"lint_off (\w+) \*/\n.*\n *(.*)", result.design.verilog)
    assert {name for name, _ in waivers} <= {"DECLFILENAME", "SYMRSVDWORD"}
    assert all("lint_on" in closing for _, closing in waivers)


def ports_of(verilog, module):
    return re.findall(r"\w+", re.search(rf"(?ms)^module {module}\((.*?)\);", verilog)[1])


@pytest.mark.parametrize("options", STYLES, ids=str)
@pytest.mark.parametrize("seed", range(6))
def test_random_circuits_pass_the_lint(need, tmp_path, seed, options):
    need("verilator")
    assert_lint_passes(build(random_circuit(seed, clocked=seed % 2), tmp_path, options, verify=False))


@pytest.mark.parametrize("options", [*STYLES, Options("ecp5")], ids=str)
def test_awkward_names_stay_apart_in_their_order_and_pass_the_lint(need, tmp_path, options, caplog):
    need("verilator")
    inputs = ["z", "reg", "reg_", "a b", "a_b", "clk", "delete", "n4", "unused_bits", "*/ `x", "idle"]
    elements = [
        Neuron("module", dict.fromkeys(inputs[:-1], 1), threshold=5),
        Neuron("_2_input_and", {"module": 1, "held": 1}, threshold=2),
        Delay("held", "module"),
    ]
    circuit = Circuit("2-input and", dict.fromkeys(inputs, 1), ["_2_input_and", "z", "module"], elements)
    result = build(circuit, tmp_path, options)
    assert result.verdict.strength == "proved"
    assert ports_of(result.design.verilog, "_2_input_and") == [
        *("clk", "rst", "z", "reg_2", "reg_", "a_b_2", "a_b", "clk_2", "delete", "n4", "unused_bits"),
        *("x", "idle", "_2_input_and_out", "z_out", "module_"),
    ]
    assert "the input 'reg' is the port reg_2" in caplog.text
    assert_lint_passes(result)


def test_textbook_verilog_names_every_wire_and_has_a_module_per_part():
    verilog = to_verilog(load("ripple_adder").circuit, Options(textbook=True))
    assert re.findall(r"(?m)^module (\w+)", verilog) == ["ripple_adder", "ripple_adder_full_adder"]
    assert not re.search(r"\\|\b_\d+_\b", verilog)
    assert all(len(re.findall(r" (?:[-+*&|]|>=) ", line)) <= 1 for line in verilog.splitlines())
    assert re.search(r"assign \w+ = \w+_sum >= ", verilog)


def test_the_bytes_are_the_same_in_any_process_and_folder(tmp_path):
    save(random_network("test", (24, 12, 3), 0.8, 2).circuit(), tmp_path / "top.toml")
    for seed in "12":
        (tmp_path / seed).mkdir()
        command = [
            sys.executable,
            "-m",
            "mcp2hdl",
            "build",
            "../top.toml",
            "--target",
            "ice40",
            "--no-verify",
        ]
        subprocess.run(command, cwd=tmp_path / seed, env=os.environ | {"PYTHONHASHSEED": seed}, check=True)
    first, second = ({p.name: p.read_bytes() for p in (tmp_path / s).rglob("top*.*")} for s in "12")
    assert first == second
    assert not re.search(rb"\.py\b|Yosys", first["top.v"])


@pytest.mark.parametrize("options", [Options(), Options("ecp5", stages=3), Options("xc7")], ids=str)
def test_a_design_cut_into_blocks_is_proved_and_passes_the_lint(need, tmp_path, monkeypatch, options):
    need("verilator")
    monkeypatch.setattr(partition, "_MOST_IN_ONE_MODULE", 50)
    monkeypatch.setattr(partition, "_PER_BLOCK", 60)
    result = build(random_network("test", (30, 10, 4), 0.7, 2).circuit(), tmp_path, options)
    assert "module top_block1" in result.design.verilog
    assert result.verdict.strength == "proved"
    assert_lint_passes(result)


@pytest.mark.parametrize("options", STYLES, ids=str)
def test_wide_and_deep_circuits_do_not_overflow_the_stack(tmp_path, options):
    names = ["a", *(f"n{index}" for index in range(700))]
    row = [
        Neuron(name, {before: 1, f"x[{at % 8}]": 1, f"x[{(at + 3) % 8}]": 1}, threshold=2)
        for at, (before, name) in enumerate(pairwise(names))
    ]
    for circuit in Circuit("deep", {"a": 1, "x": 8}, names[-1:], row), at_least("wide", 700, 1500).circuit():
        assert build(circuit, tmp_path, options).verdict.strength == "proved"
