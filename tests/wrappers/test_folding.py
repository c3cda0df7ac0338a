from itertools import pairwise

import numpy as np
import pytest

from mcp2hdl import (
    Circuit,
    Design,
    InputError,
    Layer,
    Options,
    Shape,
    Sum,
    Trace,
    Winner,
    evaluate,
    load,
    simulate,
)


def network(*sizes):
    rng, names = np.random.default_rng(0), ["x", *(f"h{index}" for index in range(1, len(sizes)))]
    weights = [rng.choice([-1, 1], (rows, columns)) for columns, rows in pairwise(sizes)]
    layers = [
        Layer(name, source, each, 0) for source, name, each in zip(names, names[1:], weights, strict=False)
    ]
    return Circuit("net", {"x": sizes[0]}, names[-1:], layers)


def test_the_slowest_layer_sets_the_pace_and_the_others_shrink():
    design = Design(network(784, 64, 64), Options(fold=(4, 16), beat=8))
    first, second = design.facts()["layers"]
    assert design.ticks_per_result == first["ticks"] == 784 * 64 // 64
    assert first["weight_bits"] == 784 * 64
    assert second["neurons_per_tick"] * second["inputs_per_tick"] == 8


def test_what_cannot_be_folded_is_named():
    with pytest.raises(InputError, match="counter has delays"):
        Design(load("counter").circuit, Options(fold=(1, 1)))
    both = Circuit("both", {"x": 2}, ["s", "w"], [Sum("s", "x", [[1, 2], [2, 1]]), Winner("w", "s")])
    with pytest.raises(InputError, match="'w' gives a number and lies beside a signal that skips it"):
        Design(both, Options(fold=(1, 1)))


@pytest.mark.parametrize(("levels", "fold"), [(6, (1, 1)), (15, (2, 2)), (20, (5, 2))])
def test_a_search_counts_thresholds_in_any_order_for_every_sum(levels, fold):
    rng = np.random.default_rng(levels)
    layer = Layer("y", "x", rng.integers(-2, 3, (5, 2)), rng.integers(-20, 20, (5, levels)), count=True)
    circuit, options = Circuit("stairs", {"x": Shape(2, 4, True)}, ["y"], [layer]), Options(fold=fold)
    assert Design(circuit, options).schedule.foldings[0].search_steps == levels.bit_length()
    rows = Trace.from_matrix(circuit.inputs, np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1))
    assert simulate(circuit, rows, options) == evaluate(circuit, rows)
