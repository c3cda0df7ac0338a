import numpy as np
import pytest

from mcp2hdl import Circuit, InputError, Layer, Neuron, Part, Trace, evaluate
from mcp2hdl.checking.wrapped.script import with_thresholds
from mcp2hdl.wrappers.thresholds import pick_thresholds, with_threshold_inputs
from tests.random_circuits import random_circuit, random_inputs

CELL = Circuit("cell", ["a"], ["n"], [Neuron("n", {"a": 1}, threshold=1)])
CIRCUIT = Circuit(
    "top",
    {"x": 2},
    ["h", "far", "p.n"],
    [
        Layer("h", "x", [[1, 1], [1, -1], [-2, 0]], [1, 0, 0]),
        Neuron("far", {"x": 1}, threshold=1000),
        Part("p", CELL, {"a": "x"}, 2),
    ],
)


@pytest.mark.parametrize(
    ("picks", "names"),
    [
        (["all"], ["far", "h[0]", "h[1]", "h[2]", "p[0].n", "p[1].n"]),
        (["h[2]", "h"], ["h[2]", "h[0]", "h[1]"]),
        (["h[1..2]", "p[1]"], ["h[1]", "h[2]", "p[1].n"]),
        (["p.n"], ["p[0].n", "p[1].n"]),
    ],
)
def test_addresses_follow_the_names(picks, names):
    assert [each.name for each in pick_thresholds(CIRCUIT, picks)] == names


def test_a_threshold_out_of_reach_resets_to_one_that_is_out_of_reach():
    (far,) = pick_thresholds(CIRCUIT, ["far"])
    assert far.value == 3 == far.clamped(2**31) and far.clamped(-5) == 0


@pytest.mark.parametrize(
    ("pick", "message"), [("fra", "did you mean 'far'"), ("h[3]", "has 3 neurons"), ("x", "no neuron")]
)
def test_bad_names(pick, message):
    with pytest.raises(InputError, match=message):
        pick_thresholds(CIRCUIT, [pick])


@pytest.mark.parametrize("seed", range(40))
def test_clamped_inputs_act_as_the_written_values_would(seed):
    circuit, rng = random_circuit(seed, clocked=seed % 2), np.random.default_rng(seed)
    circuit = circuit if any(isinstance(each, Neuron | Layer) for each in circuit.elements) else CIRCUIT
    every = pick_thresholds(circuit, ["all"])
    picked = [every[0], *(each for each in every[1:] if rng.random() < 0.6)]
    values = {each: each.value + int(rng.choice([-1000, -2, -1, 1, 2, 1000])) for each in picked}
    core, inputs = with_threshold_inputs(circuit, picked, "core"), random_inputs(circuit, 64)
    ports = dict(list(core.inputs.items())[len(circuit.inputs) :])
    held = {port: [each.clamped(values[each])] * 64 for port, each in zip(ports, picked, strict=True)}
    given = inputs.beside(Trace.from_values(ports, held))
    assert evaluate(core, given) == evaluate(with_thresholds(circuit, values), inputs)
