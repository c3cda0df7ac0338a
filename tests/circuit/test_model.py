import pickle

import numpy as np
import pytest

from mcp2hdl import Bus, Circuit, Delay, InputError, Layer, Neuron, Part, Shape, Sum, Winner, load
from tests.random_circuits import random_circuit


def layer(weights, thresholds=0):
    return Circuit("net", {"x": 2}, ["h"], [Layer("h", "x", weights, thresholds)])


def test_arrays_of_any_type_make_the_same_circuit():
    arrays = [[1, 0]], np.array([[1.0, 0.0]]), np.array([[True, False]]), np.array([1, 0], np.uint8)
    assert all(layer(array) == layer(arrays[0], [0]) for array in arrays)
    assert layer([[1, 1]]) != layer(arrays[0])


def test_a_circuit_keeps_its_own_copy_of_the_weights():
    weights = np.array([[1, 0]])
    circuit = layer(weights)
    weights[0, 0] = 5
    assert circuit == layer([[1, 0]])
    with pytest.raises(ValueError, match="read-only"):
        circuit.elements[0].weights[0, 0] = 5


@pytest.mark.parametrize(
    ("weights", "message"),
    [([[0.5, 1]], "0.5 is not a whole number"), ([[1, 0], [1]], "differ in length"), ([["1", 0]], "whole")],
)
def test_nothing_is_rounded_or_padded(weights, message):
    with pytest.raises(InputError, match=rf"layer\.h\.weights: .*{message}"):
        layer(weights)


def test_a_neurons_weights_go_by_name():
    with pytest.raises(InputError, match="weights go by name"):
        Neuron("y", [1, 1], threshold=2)


def test_every_fault_comes_at_once_with_its_key():
    with pytest.raises(InputError) as caught:
        Circuit("c", ["a"], ["z"], [Neuron("y", {"aa": 1}, threshold=1), Layer("h", "a", [[1, 1]], 1)])
    assert {problem.key for problem in caught.value.problems} == {
        ("neuron", "y", "weights", "aa"),
        ("layer", "h", "weights"),
        ("outputs", 0),
    }


def test_shapes_follow_from_the_elements():
    elements = [
        Sum("up", "x", [1, 1, 1]),
        Sum("either", "x", [[-4, 0, 0], [1, 1, 1]]),
        Winner("index", "x"),
        Winner("bits", "x", one_hot=True),
        Bus("mixed", ["up", "either"]),
        Delay("held", "either"),
    ]
    assert dict(Circuit("c", {"x": 3}, ["x"], elements).shapes) == {
        "x": Shape(3),
        "up": Shape(bits=2),
        "either": Shape(2, 3, True),
        "index": Shape(bits=2),
        "bits": Shape(3),
        "mixed": Shape(8),
        "held": Shape(2, 3, True),
    }


def test_a_loop_of_numbers_needs_its_width_picked():
    def accumulator(kept):
        elements = [Sum("total", ["n", "held"], [1, 1]), Bus("low", kept, number=True), Delay("held", "low")]
        return Circuit("c", {"n": Shape(bits=2)}, ["held"], elements)

    assert accumulator("total[0..3]").shapes["held"] == Shape(bits=4)
    with pytest.raises(InputError, match="depends on itself"):
        accumulator("total")


def test_a_loop_through_a_part_is_judged_bit_by_bit():
    def adder(carries):
        wires = {"a": "a", "b": "b", "carry_in": carries}
        return Circuit("c", {"a": 2, "b": 2}, ["p.sum"], [Part("p", load("full_adder").circuit, wires, 2)])

    assert not adder(["0", "p.carry_out[0]"]).clocked
    with pytest.raises(InputError, match="this loop has no delay"):
        adder(["p.carry_out[1]", "p.carry_out[0]"])


def test_unit_delay_counts_as_the_delay_of_a_loop():
    assert Circuit("c", [], ["y"], [Neuron("y", veto="y", threshold=0)], "unit-delay").clocked


@pytest.mark.parametrize("seed", range(5))
def test_a_circuit_can_be_pickled(seed):
    circuit = random_circuit(seed, clocked=True)
    assert pickle.loads(pickle.dumps(circuit)) == circuit
