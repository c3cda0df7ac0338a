"""What the compiler writes is proved, and hints that lie prove nothing."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.faults import read_together
from benchmarks.mutation import STYLES
from benchmarks.workloads import at_least, random_network
from mcp2hdl import Circuit, Delay, Layer, Neuron, Options, Shape, Sum, Winner, evaluate
from mcp2hdl.gateware import export, partition
from mcp2hdl.lower import lower
from mcp2hdl.prove import Proof, prove, proving
from mcp2hdl.readback import read_verilog
from tests.random_circuits import random_circuit


@pytest.fixture
def hints_alone(monkeypatch):
    """Small designs would also be proved by SAT, which would hide hints that have stopped working."""
    monkeypatch.setattr(proving._Attempt, "_without_hints", lambda *_: Proof("unknown", "the hints failed"))


def compiled(circuit, options=None):
    hardware = lower(circuit, options)
    return read_verilog(export(hardware), hardware.ports.module), hardware


def everything():
    """Each kind of step that the compiler takes, too wide for truth tables."""
    rng = np.random.default_rng(0)
    elements = [
        Layer("odd", "x", rng.choice([-1, 1], (5, 36)), rng.integers(-2, 3, 5)),
        Layer("levels", "x", rng.integers(-3, 4, (1, 36)), [[-4, 0, 5]], count=True),
        Layer("peeled", "x", [[500, -200, *rng.choice([-6, 3, 6], 34)]], [10], veto="odd[0]"),
        Layer("shrunk", "x", [[*rng.integers(1000, 1010, 20), *[0] * 16]], [9500]),
        Neuron("few", {"x": 1}, threshold=3),
        Neuron("most", {"x": 1, "held": 1}, threshold=36),
        Sum("total", ["n", "levels"], [[5, -3, 7]], [-9]),
        Winner("best", ["n", "odd", "total"], rng.integers(-2, 3, (5, 8)), [0, 1, 0, 2, 0]),
        Winner("either", "x", rng.integers(-1, 2, (2, 36)), one_hot=True),
        Delay("held", ["most", "few"], 2),
    ]
    outputs = ["peeled", "shrunk", "total", "best", "either", "held"]
    return Circuit("top", {"x": 36, "n": Shape(2, 9, True)}, outputs, elements)


@pytest.mark.parametrize("style", STYLES)
def test_every_step_is_proved_on_every_target(style, hints_alone):
    circuit = everything()
    for options in STYLES[style], replace(STYLES[style], stages=3, clock_enable=True):
        proof = prove(circuit, *compiled(circuit, options), 600)
        assert proof.status == "proved"
        assert "algebraic rewriting of its adders, induction over 2 registers" in proof.reason


@pytest.mark.parametrize("seed", range(10))
def test_random_circuits_are_proved(seed, hints_alone):
    circuit = random_circuit(seed, clocked=seed > 4, width=8)
    assert prove(circuit, *compiled(circuit, list(STYLES.values())[seed % 5]), 600).status == "proved"


def test_a_design_in_blocks_is_proved(monkeypatch, hints_alone):
    monkeypatch.setattr(partition, "_MOST_IN_ONE_MODULE", 10)
    monkeypatch.setattr(partition, "_PER_BLOCK", 20)
    circuit = random_network("blocks", (40, 3, 1)).circuit()
    gates, hardware = compiled(circuit, Options(target="xc7", stages=2))
    assert "block1" in gates.template.instances
    assert prove(circuit, gates, hardware, 600).status == "proved"


def test_a_threshold_off_by_one_is_refuted_whichever_hints_come_with_it():
    right, wrong = (at_least("wide", count, 200).circuit() for count in (199, 198))
    gates, own = compiled(wrong)
    shifted = tuple(replace(claim, constant=claim.constant + 1) for claim in own.logic.claims)
    for hints in own, lower(right), replace(own, logic=replace(own.logic, claims=shifted)), None:
        proof = prove(right, gates, hints, 600)
        assert proof.status == "refuted"
        assert evaluate(right, proof.candidates) != evaluate(wrong, proof.candidates)


def test_hints_cannot_tie_two_inputs_together():
    spec = Circuit("top", {"x": 2}, ["y"], [Neuron("y", {"x": 1}, threshold=2)])
    gates, hardware = compiled(Circuit("top", {"x": 2}, ["y"], [Neuron("y", {"x[1]": 1}, threshold=1)]))
    tied = replace(hardware.logic, inputs={"x": hardware.logic.inputs["x"][1:] * 2})
    assert prove(spec, gates, replace(hardware, logic=tied)).status == "refuted"


def test_hints_of_another_circuit_are_set_aside():
    circuit = at_least("wide", 20, 40).circuit()
    other = lower(random_network("other", (40, 2, 1)).circuit())
    assert prove(circuit, compiled(circuit, Options(textbook=True))[0], other, 600).status == "proved"


def test_a_pipeline_must_keep_its_latency_its_reset_and_its_enable():
    elements = [
        Neuron("a", {"x": 1}, threshold=9),
        Delay("held", "a", 1),
        Neuron("y", {"held": 1, "a": 1}, threshold=2),
    ]
    circuit = Circuit("top", {"x": 17}, ["y"], elements)
    hardware = lower(circuit, Options(stages=8, clock_enable=True))
    text = export(hardware)
    texts = [
        text,
        text.replace("reg rst_late1 = 1'h1", "reg rst_late1 = 1'h0"),
        text.replace("= ce ?", "= 1'h1 ?", 1),
    ]
    assert len(set(texts)) == 3
    good, early, restless = read_together(texts)
    assert prove(circuit, good, hardware, 600).status == "proved"
    assert "latency of 7" in prove(circuit, good, replace(hardware, latency=7)).reason
    assert prove(circuit, good, replace(hardware, latency=7)).status == "unknown"
    assert prove(circuit, restless, hardware) == Proof(
        "unknown", "a register or an output changes while ce is 0"
    )
    assert "before the first inputs" in prove(circuit, early, hardware).reason


def test_time_that_runs_out_is_unknown():
    circuit = at_least("wide", 20, 40).circuit()
    proof = prove(circuit, *compiled(circuit), seconds=-1)
    assert proof.status == "unknown"
    assert "ran out" in proof.reason
