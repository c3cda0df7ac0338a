import numpy as np
import pytest

from mcp2hdl import evaluate
from mcp2hdl.checking.machine import Machine
from mcp2hdl.checking.model import stimulus_of
from mcp2hdl.checking.subject import Subject
from mcp2hdl.grading.spec_gates import gates_of
from mcp2hdl.names import port_names
from tests.random_circuits import random_circuit, random_inputs


@pytest.mark.parametrize("seed", range(60))
def test_the_gates_agree_with_the_reference_model(seed):
    circuit = random_circuit(seed, clocked=seed % 3 == 0)
    subject = Subject(circuit, gates=gates_of(circuit, port_names(circuit)))
    inputs = random_inputs(circuit, 100, seed)
    assert subject.faults() == []
    seen = np.vstack(list(Machine(subject).run([stimulus_of(circuit, inputs).T])))
    assert np.array_equal(seen, evaluate(circuit, inputs).matrix())
