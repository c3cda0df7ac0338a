import re
from functools import cache

import numpy as np
import pytest

from benchmarks.workloads import random_network
from mcp2hdl import Circuit, Delay, Design, Neuron, Options, Shape, evaluate, load, simulate, verify
from mcp2hdl.checking.wrapped import check_design, verification
from tests.random_chains import random_chain
from tests.random_circuits import random_circuit, random_inputs

NETWORK = random_network("wrapped", (20, 6, 3), 0.7).circuit()
LATE = Circuit("late", {"x": 20}, ["late"], [*NETWORK.elements, Delay("late", "y", 5)])

HUGE = Circuit(
    "huge", {"v": Shape(2, 8, True)}, ["y", "v[0]"], [Neuron("y", {"v": [2**70, -3]}, threshold=7)]
)


@pytest.fixture(autouse=True)
def short_runs(monkeypatch):
    monkeypatch.setattr(verification, "_TICKS", 40)


@pytest.mark.parametrize(
    ("circuit", "options"),
    [
        (LATE, Options("ice40", stages=3, beat=8, clock_enable=True)),
        (LATE, Options("ecp5", stages=2, writable=("y", "h1[2]"))),
        (random_circuit(3, clocked=True), Options("xc7", stream=True, writable="all")),
        (load("counter").circuit, Options(textbook=True, stream=True, writable="add[0]")),
        (load("movie").circuit, Options(fold=(1, 2), writable="all", clock_enable=True)),
        (load("full_adder").circuit, Options(fold=(2, 2))),
        (HUGE, Options(fold=(1, 2), writable="y")),
        (random_chain(4), Options(fold=(6, 12), beat=24)),
        (random_chain(20), Options(fold=(8, 5), beat=8, writable="all")),
    ],
    ids=str,
)
def test_sound_designs_pass(circuit, options):
    verdict = verify(circuit, options)
    assert verdict.strength == "sampled" and "not proved" in verdict.no_proof, str(verdict)


@cache
def design(kind):
    options = {
        "stream": Options(beat=8, writable="y"),
        "fold": Options(fold=(2, 4)),
        "uart": Options(baud=2_000_000, clock=12),
    }
    return Design(load("latch").circuit if kind == "uart" else NETWORK, options[kind])


@pytest.mark.parametrize(
    ("kind", "pattern", "replacement", "complaint"),
    [
        ("stream", r"assign m_axis_tlast = .*;", "assign m_axis_tlast = 0;", "m_axis_tlast must be 1"),
        (
            "stream",
            r"assign s_axis_tready = (.*) & running;",
            r"assign s_axis_tready = \1;",
            "during a reset",
        ),
        ("stream", r"(threshold_1 <= ).*;", r"\1threshold_1;", "must read"),
        ("stream", r"input s_axis_tlast;", "input [1:0] s_axis_tlast;", "needs an input s_axis_tlast"),
        ("fold", r"(weights\[3\] = )", r"\1~", "do not hold the weights"),
        (
            "uart",
            r"assign match_detected = crc_reg.*;",
            "assign match_detected = 1;",
            "must be nothing",
        ),
    ],
)
def test_faults_in_the_text_are_found(kind, pattern, replacement, complaint):
    text, count = re.subn(pattern, replacement, design(kind).verilog)
    verdict = check_design(load(design(kind).circuit), design(kind), text)
    assert count and verdict.strength == "refuted" and re.search(complaint, str(verdict)), str(verdict)


def test_verify_reads_the_options_from_a_file_and_no_wrapper_counts_as_proved(tmp_path):
    (tmp_path / "top.v").write_text(design("stream").verilog)
    verdict = verify(NETWORK, verilog=tmp_path / "top.v", prove=True)
    assert verdict.strength == "unknown" and "top_core, is proved" in str(verdict)


def test_the_testbench_fails_on_another_circuit(tmp_path, need):
    need("iverilog")
    (tmp_path / "top.v").write_text(design("fold").verilog)
    other = random_network("other", (20, 6, 3), 0.7).circuit()
    assert verify(NETWORK, verilog=tmp_path / "top.v", simulator="icarus").passed
    assert "FAIL" in str(verify(other, verilog=tmp_path / "top.v", simulator="icarus"))


@pytest.mark.parametrize("circuit", [NETWORK, LATE], ids=str)
def test_sim_runs_a_table_through_the_wrapper(circuit):
    inputs = random_inputs(circuit, 100)
    seen = simulate(circuit, inputs, Options(beat=8, stages=2))
    assert np.array_equal(seen.matrix(), evaluate(circuit, inputs).matrix())
