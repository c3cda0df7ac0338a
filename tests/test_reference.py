"""The NumPy model against the meaning as the docs state it, written out with Python's own integers."""

import itertools

import numpy as np
import pytest

from mcp2hdl import Circuit, InputError, Layer, Neuron, Shape, Sum, Trace, Winner, evaluate, load
from mcp2hdl.reference import Run
from tests.random_circuits import random_circuit, random_inputs

VECTORS = list(itertools.product((0, 1), repeat=4))


def on_every_vector(*elements):
    circuit = Circuit("c", {"x": 4}, [element.name for element in elements], elements)
    return evaluate(circuit, Trace.from_values(circuit.inputs, {"x": VECTORS}))


def dot(weights, vector):
    return sum(weight * bit for weight, bit in zip(weights, vector, strict=True))


@pytest.mark.parametrize("size", [1, 2**23, 2**24, 2**39, 2**53, 2**63, 2**200])
def test_sums_are_exact_at_every_size(size):
    weights = [size, size + 1, -size, -1]
    seen = on_every_vector(
        Neuron("one", {"x": weights}, threshold=size + 1),
        Layer("many", "x", [weights, weights], [size, size + 1]),
        Sum("total", "x", weights, 1),
    )
    sums = [dot(weights, vector) for vector in VECTORS]
    assert seen["one"].tolist() == [int(each > size) for each in sums]
    assert seen.items("many").tolist() == [[int(each >= size), int(each > size)] for each in sums]
    assert seen["total"].tolist() == [each + 1 for each in sums]


def test_a_veto_beats_any_sum():
    seen = on_every_vector(Neuron("y", {"x": 100}, threshold=-5, veto="x[2..3]"))
    assert seen["y"].tolist() == [int(not any(vector[2:])) for vector in VECTORS]


def test_a_tie_goes_to_the_lowest_index():
    weights, bias = [[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, -1]], [0, 0, 1]
    seen = on_every_vector(Winner("index", "x", weights, bias), Winner("bits", "x", weights, bias, True))
    scores = [[dot(row, vector) + b for row, b in zip(weights, bias, strict=True)] for vector in VECTORS]
    assert seen["index"].tolist() == [row.index(max(row)) for row in scores]
    assert seen["bits"].tolist() == [1 << row.index(max(row)) for row in scores]


def test_wide_signed_numbers():
    shapes = {"n": Shape(bits=100, signed=True)}
    values = [-(2**99), -1, 0, 2**99 - 1]
    circuit = Circuit("c", shapes, ["y"], [Sum("y", "n", [-3])])
    assert evaluate(circuit, Trace.from_values(shapes, {"n": values}))["y"].tolist() == [
        -3 * n for n in values
    ]


@pytest.mark.parametrize("seed", range(5))
def test_a_run_may_be_fed_in_pieces(seed):
    circuit = random_circuit(seed, clocked=True)
    inputs, run = random_inputs(circuit, 60, seed), Run(circuit)
    pieces = [run.step(inputs.select(slice(start, start + 7))) for start in range(0, 60, 7)]
    assert Trace.joined(pieces) == evaluate(circuit, inputs)


def test_signals_inside_parts_can_be_watched():
    circuit = load("ripple_adder").circuit
    inputs = Trace.from_values(circuit.inputs, {"a": [3, 1], "b": [1, 1], "carry_in": np.zeros(2)})
    assert evaluate(circuit, inputs, ["stage[1].carry_out"])["stage[1].carry_out"].tolist() == [1, 0]
    with pytest.raises(InputError, match="did you mean 'total'"):
        evaluate(circuit, inputs, ["totl"])
