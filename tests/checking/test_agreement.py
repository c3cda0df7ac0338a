"""Seeded random circuits give one trace in the reference model and in every simulator."""

import functools

import numpy as np
import pytest

from mcp2hdl import Options, Simulation, evaluate
from mcp2hdl.checking.model import stimulus_of
from mcp2hdl.checking.simulators import SIMULATORS
from mcp2hdl.checking.subject import Subject
from tests.random_circuits import random_circuit, random_inputs

OPTIONS = [
    Options(),
    Options(textbook=True),
    Options("ice40"),
    Options("ecp5"),
    Options("xc7", clock_enable=True),
]


@functools.cache
def subject_for(seed):
    """Exported once for all the simulators."""
    return Subject(random_circuit(seed, clocked=seed % 2 == 1, width=9), OPTIONS[seed % len(OPTIONS)])


@pytest.mark.parametrize("simulator", ["amaranth", "builtin", "icarus"])
@pytest.mark.parametrize("seed", range(10))
def test_random_circuits(need, seed, simulator):
    if simulator == "icarus":
        need("iverilog")
    subject = subject_for(seed)
    inputs = random_inputs(subject.circuit, 150, seed)
    batches = np.split(stimulus_of(subject.circuit, inputs).T, [70])
    seen = np.vstack(list(SIMULATORS[simulator](subject).run(batches)))
    assert np.array_equal(seen, evaluate(subject.circuit, inputs).matrix())


@pytest.mark.parametrize("simulator", SIMULATORS)
def test_a_pipeline_with_state_gives_one_trace(need, simulator):
    need(*{"icarus": ["iverilog"], "verilator": ["verilator", "make"]}.get(simulator, []))
    circuit = random_circuit(7, clocked=True)
    inputs = random_inputs(circuit, 300)
    simulation = Simulation(circuit, Options("ice40", stages=2), simulator=simulator)
    expected = evaluate(circuit, inputs)
    assert len(np.unique(expected.matrix(), axis=0)) > 2
    assert simulation.run(inputs) == expected
    assert simulation.run(inputs.select(slice(9))) == expected.select(slice(9))
