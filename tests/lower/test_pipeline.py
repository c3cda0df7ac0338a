import itertools
import logging

import numpy as np
import pytest
from amaranth import ClockDomain, Module
from amaranth.sim import Simulator

from mcp2hdl import Circuit, Core, Delay, InputError, Layer, Neuron, Options, evaluate
from mcp2hdl.lower import lower
from mcp2hdl.lower.pipeline import pipeline
from mcp2hdl.netlist import Netlist, Node, Register
from tests.random_circuits import random_circuit, random_inputs


def flip_flops(netlist):
    return sum(isinstance(node, Register) and node.pipeline for node in netlist.nodes)


def longest_path(netlist, delay):
    arrival = {}
    for node in netlist.nodes:
        if not isinstance(node, Register):
            time = delay(node) + max(arrival.get(literal >> 1, 0) for literal in node.inputs)
            arrival.update((literal >> 1, time) for literal in node.outputs)
    return max(arrival.values())


def assert_matches_late(circuit, options, rows=40):
    core, inputs = Core(lower(circuit, options)), random_inputs(circuit, rows)
    expected = evaluate(circuit, inputs)
    m, sync = Module(), ClockDomain("sync")
    m.domains.sync, m.submodules.core = sync, core

    def number(bits):
        return sum(int(bit) << power for power, bit in enumerate(bits))

    async def bench(context):
        for tick in range(rows + core.latency):
            row = min(tick, rows - 1)
            context.set(sync.rst, int(inputs.reset is not None and inputs.reset[row]))
            for name, port in core.inputs.items():
                context.set(port, number(inputs.bits[name][row]))
            for name, port in core.outputs.items() if tick >= core.latency else ():
                wanted = number(expected.bits[name][tick - core.latency])
                assert context.get(port.as_unsigned()) == wanted, (name, tick)
            await context.tick()

    simulator = Simulator(m)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()
    return core


def wide_then_latch():
    """A deep sum feeds a loop, which feeds a second one: state that must lie in late stages."""
    return Circuit(
        "alarm",
        {"x": 24, "clear": 1},
        ["ringing", "odd"],
        [
            Neuron("many", {"x": 1}, threshold=17),
            Neuron("ringing", excite=["many", "held"], veto=["clear"], threshold=1),
            Delay("held", "ringing"),
            Neuron("odd", {"was_odd": -1, "ringing": 1}, threshold=1),
            Delay("was_odd", "odd", init=1),
        ],
    )


def slow_loop():
    return Circuit(
        "memory",
        {"x": 2},
        ["state"],
        [
            Layer("state", ["x", "held"], np.tri(12, 14, 8, int) - np.eye(12, 14, dtype=int) * 2, 3),
            Delay("held", "state"),
        ],
    )


def random_graph(seed):
    rng = np.random.default_rng(seed)
    nets, nodes = 4, []
    for _ in range(7):
        inputs = rng.integers(max(1, nets - 6), nets, rng.integers(1, 4))
        made = int(rng.integers(1, 4))
        outputs = range(2 * nets, 2 * (nets + made), 2)
        nodes.append(Node(tuple(2 * int(net) for net in inputs), tuple(outputs), str(rng.integers(1, 4))))
        nets += made
    return Netlist("graph", nets, {"x": (2, 4, 6)}, {"y": (2 * nets - 2, 2 * nets - 8)}, tuple(nodes))


def best_by_trying_all(graph, count):
    """The least (period, flip-flops) over every way to give the nodes stages."""
    results = []
    for stages in itertools.product(range(count), repeat=len(graph.nodes)):
        born, last, arrival = dict.fromkeys(graph.inputs["x"], 0), {}, {}
        for node, stage in zip(graph.nodes, stages, strict=True):
            if any(born[each] > stage for each in node.inputs):
                break
            time = int(node.source) + max(
                arrival.get(each, 0) * (born[each] == stage) for each in node.inputs
            )
            last.update((each, max(stage, last.get(each, 0))) for each in node.inputs)
            born.update(dict.fromkeys(node.outputs, stage))
            arrival.update(dict.fromkeys(node.outputs, time))
        else:
            last.update(dict.fromkeys(graph.outputs["y"], count))
            results.append((max(arrival.values()), sum(stage - born[each] for each, stage in last.items())))
    return min(results)


@pytest.mark.parametrize("seed", range(40))
def test_the_period_and_then_the_flip_flops_are_the_least_possible(seed):
    graph, count = random_graph(seed), 2 + seed % 2 + (seed % 8 == 1)

    def delay(node):
        return int(node.source)

    piped, latency = pipeline(graph, Options(stages=count), delay)
    assert latency == count
    assert (longest_path(piped, delay), flip_flops(piped)) == best_by_trying_all(graph, count)


@pytest.mark.parametrize("seed", range(30))
def test_outputs_are_the_models_but_late(seed):
    target = ("generic", "ice40", "ecp5", "xc7", "generic")[seed % 5]
    options = Options(target, textbook=seed % 5 == 4, stages=1 + seed % 4, effort=0)
    assert assert_matches_late(random_circuit(seed), options, rows=15).latency == options.stages


@pytest.mark.parametrize("textbook", [False, True])
@pytest.mark.parametrize("stages", [1, 2, 5])
def test_state_in_a_late_stage_starts_and_resets_as_the_model_does(stages, textbook):
    core = assert_matches_late(wide_then_latch(), Options(stages=stages, textbook=textbook), rows=150)
    delays = [node.reset_delay for node in core.hardware.cells.nodes if isinstance(node, Register)]
    assert (max(delays) > 0) == (stages > 1)


def test_random_circuits_with_state():
    refused = 0
    for seed in range(20):
        try:
            assert_matches_late(random_circuit(seed, clocked=True), Options(stages=2 + seed % 3, effort=0))
        except InputError as error:
            refused += 1
            assert "cannot be pipelined" in str(error)
    assert refused < 10


def test_a_clock_rate_takes_the_fewest_stages_that_reach_it():
    nodes = tuple(Node((2 * net,), (2 * net + 2,), "n") for net in range(1, 13))
    line = Netlist("line", 14, {"x": (2,)}, {"y": (26,)}, nodes)
    latencies = [
        pipeline(line, Options(megahertz=1000 / (period + 3)), lambda _: 10)[1]
        for period in (120, 60, 50, 10)
    ]
    assert latencies == [1, 2, 3, 12]


def test_a_rate_out_of_reach_gives_the_best_there_is():
    with pytest.raises(InputError, match=r"cannot run at 1900 MHz.*reaches about \d+ MHz") as raised:
        lower(random_circuit(3), Options(megahertz=1900))
    best = int(str(raised.value).split("about ")[1].split()[0])
    assert lower(random_circuit(3), Options(megahertz=best)).latency > 0


@pytest.mark.parametrize("options", [Options(stages=4), Options(megahertz=300)])
def test_a_slow_loop_is_named(options):
    with pytest.raises(InputError, match=r"the loop state\S* -> .*held.* cannot be pipelined"):
        lower(slow_loop(), options)


def test_a_loop_that_caps_the_rate_is_noted(caplog):
    with caplog.at_level(logging.WARNING, "mcp2hdl"):
        assert lower(wide_then_latch(), Options(stages=30, textbook=True)).latency == 30
    assert "holds the clock rate" in caplog.text


def test_a_circuit_that_is_only_wires_is_delayed_too():
    assert assert_matches_late(Circuit("wire", {"x": 3}, ["x"], []), Options(stages=3)).latency == 3
