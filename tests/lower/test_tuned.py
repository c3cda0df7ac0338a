"""The tuned netlist computes what the reference model does, and is as small as the docs say."""

import itertools

import numpy as np
import pytest

from benchmarks.workloads import at_least, random_network, read_workload
from mcp2hdl import Circuit, Layer, Neuron, Options, Trace, evaluate
from mcp2hdl.lower import area, level, lower
from mcp2hdl.lower.bases import derive_from_bases
from mcp2hdl.lower.compress import HASTES
from mcp2hdl.lower.flatten import levels
from mcp2hdl.lower.jobs import Job, SharedSums
from mcp2hdl.lower.joining import _Stage
from mcp2hdl.lower.linear import Linear
from mcp2hdl.lower.sharing import Sharer
from mcp2hdl.lower.tactics import TACTICS
from mcp2hdl.netlist import Adder, Table
from mcp2hdl.options import GOALS, TARGET_NAMES
from mcp2hdl.targets import TARGETS
from tests.netlist_model import run_netlist
from tests.random_circuits import random_circuit, random_inputs

FAMILIES = "ice40", "ecp5", "xc7"


def assert_right(circuit, options, inputs=None):
    inputs = inputs or random_inputs(circuit, 600)
    hardware, expected = lower(circuit, options), evaluate(circuit, inputs)
    for netlist in hardware.logic, hardware.cells:
        seen = run_netlist(netlist, circuit, inputs)
        for name, bits in expected.bits.items():
            assert (seen.bits[name] == bits).all(), (name, options)
    return hardware


def neuron(weights, threshold):
    return Circuit("top", {"x": len(weights)}, ["y"], [Neuron("y", {"x": weights}, threshold=threshold)])


def longest_path(hardware):
    return max(_Stage(list(hardware.cells.nodes), TARGETS["ecp5"]).to_go.values())


def adders(hardware):
    return sum(isinstance(node, Adder) for node in hardware.logic.nodes)


@pytest.mark.parametrize("target", TARGET_NAMES)
def test_random_circuits(target):
    for seed in range(30):
        circuit = random_circuit(seed, width=(6, 12, 24)[seed % 3])
        assert_right(circuit, Options(target, goal=GOALS[seed // 3 % 3], effort=0.2))


@pytest.mark.parametrize("target", TARGET_NAMES)
@pytest.mark.parametrize(
    ("sizes", "density", "largest"),
    [((32, 24), 1, 1), ((40, 12, 5), 0.6, 1), ((20, 12), 0.9, 3), ((12, 6), 1, 1000), ((17, 200), 1, 1)],
)
def test_random_layers(target, sizes, density, largest):
    assert_right(random_network("test", sizes, density, largest).circuit(), Options(target, effort=0.2))


@pytest.mark.parametrize("target", TARGET_NAMES)
def test_every_threshold_of_a_count_on_both_sides(target):
    size, rng = 37, np.random.default_rng(0)
    rows = np.array([rng.permutation(size) < ones for ones in range(size + 1) for _ in range(8)], np.uint8)
    for threshold in range(-1, size + 3):
        circuit = neuron([1] * size, threshold)
        assert_right(circuit, Options(target), Trace.from_matrix(circuit.inputs, rows))


@pytest.mark.parametrize("target", TARGET_NAMES)
def test_smaller_weights_give_the_same_function(target):
    rng, rows = np.random.default_rng(1), np.array(list(itertools.product((0, 1), repeat=9)), np.uint8)
    for _ in range(25):
        weights = rng.integers(-3, 4, 9) * 100 + rng.integers(-9, 10, 9)
        circuit = neuron(weights, int(weights.sum() // 2 + rng.integers(-300, 300)))
        assert_right(circuit, Options(target), Trace.from_matrix(circuit.inputs, rows))


def test_weights_that_are_nearly_equal_cost_no_more_than_a_count():
    nearly = lower(neuron([100, 101, 99, 102, 98, 100, 103, 97, 100], 450))
    assert adders(nearly) == adders(lower(neuron([1] * 9, 5)))


@pytest.mark.parametrize(("target", "size"), [("ice40", 4), ("ecp5", 4), ("xc7", 6)])
def test_a_neuron_that_fits_one_lut_is_one(target, size):
    (cell,) = lower(neuron([5, -4, 3, 3, -2, 2][:size], 2), Options(target)).cells.nodes
    assert isinstance(cell, Table)


@pytest.mark.parametrize("threshold", [-3, 1, 40, 99])
def test_a_constant_or_one_sided_neuron_needs_no_adder(threshold):
    assert adders(assert_right(neuron([1] * 40, threshold), Options())) == 0


def test_a_low_threshold_saturates():
    assert adders(lower(neuron([1] * 128, 4))) < 0.8 * adders(lower(neuron([1] * 128, 64)))


@pytest.mark.parametrize("target", TARGET_NAMES)
def test_a_wide_neuron_is_a_tree(target):
    hardware = assert_right(at_least("wide", 750, 1500).circuit(), Options(target))
    assert len(levels(hardware.cells.nodes)) < 36


def test_similar_rows_cost_little_more_than_one():
    rng = np.random.default_rng(2)
    weights = np.tile(rng.integers(-1, 2, 200), (8, 1))
    weights[np.arange(8), rng.choice(200, 8, replace=False)] += 2
    circuit = Circuit("top", {"x": 200}, ["y"], [Layer("y", "x", weights, weights.sum(axis=1) // 2)])
    assert adders(assert_right(circuit, Options())) < 0.25 * adders(lower(circuit, Options(effort=0)))


def test_more_effort_buys_area_and_the_speed_goal_buys_depth():
    circuit = random_network("test", (48, 24), 0.6).circuit()
    none, some, more = (area(lower(circuit, Options("ecp5", effort=effort))) for effort in (0, 0.1, 2))
    assert none > some > more
    small, fast = (lower(circuit, Options("ecp5", goal=goal, effort=0.2)) for goal in ("area", "speed"))
    assert area(small) < area(fast)
    assert len(levels(small.cells.nodes)) > len(levels(fast.cells.nodes))


@pytest.mark.parametrize(
    ("family", "peers"), [("ice40", (1934, 2222)), ("ecp5", (1950, 2328)), ("xc7", (932, 1136))]
)
def test_layers_take_about_half_the_best_peer_s_cells(outside, family, peers):
    """By the compiler's own count. benchmarks/area.py has the counts after synthesis."""
    for name, peer in zip(("tern64x32", "mlp"), peers, strict=True):
        circuit = read_workload(outside(f"yardstick/workloads/{name}.json")).circuit()
        assert 1.9 * area(lower(circuit, Options(family))) < peer


def test_an_ice40_guest_lut_never_waits_for_its_host_chain():
    """Yosys would take that for a loop."""
    cells = lower(random_network("test", (90, 22, 5), 0.7).circuit(), Options("ice40", effort=0.1)).cells
    depth_of = {node.outputs[0]: depth for depth, nodes in enumerate(levels(cells.nodes)) for node in nodes}
    hosts = [node for node in cells.nodes if getattr(node, "guest", 0)]
    assert len(hosts) > 50
    assert all(depth_of[host.guest] <= depth_of[host.outputs[0]] for host in hosts)


@pytest.mark.parametrize("target", TARGET_NAMES)
@pytest.mark.parametrize(("sizes", "largest"), [((40, 12), 1), ((150, 5), 1), ((24, 8), 7), ((9, 6), 2**70)])
def test_sums_that_all_miss_their_deadline_are_still_right(monkeypatch, target, sizes, largest):
    monkeypatch.setattr(Sharer, "allowance", lambda *_: 0)
    rng = np.random.default_rng(0)
    signs = rng.choice([-1, 1], sizes[::-1]).astype(object)
    weights = signs * (largest - 2 * rng.integers(0, min(largest + 1, 8) // 2, signs.shape).astype(object))
    layer = Layer("y", "x", weights, weights.sum(axis=1) // 2 + rng.integers(-3, 4, len(weights)))
    for haste in HASTES[1:]:
        monkeypatch.setattr(level, "HASTES", (haste,))
        assert_right(Circuit("top", {"x": sizes[0]}, ["y"], [layer]), Options(target, effort=0.1))


def test_a_deadline_shortens_a_dense_layer_for_little_area(monkeypatch):
    circuit = random_network("test", (64, 24)).circuit()
    timed = lower(circuit, Options("ecp5"))
    monkeypatch.setattr(Sharer, "allowance", lambda *_: float("inf"))
    free = lower(circuit, Options("ecp5"))
    assert longest_path(timed) < 0.95 * longest_path(free)
    assert area(timed) < 1.12 * area(free)


def test_bases_are_left_out_where_they_save_little():
    def bases(density):
        weights = random_network("test", (64, 32), density).layers[0][0]
        jobs = [Job("y", Linear.of(zip(range(2, 130, 2), row, strict=True))) for row in weights.tolist()]
        return derive_from_bases(jobs, SharedSums(), TACTICS[0])

    assert bases(0.95)
    assert not bases(0.6)
