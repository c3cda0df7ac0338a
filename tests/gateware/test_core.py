import pytest
from amaranth import Module, Signal
from amaranth.back import rtlil
from amaranth.lib import wiring
from amaranth.sim import Simulator

from mcp2hdl import Circuit, Core, Neuron, Options, load


def run(design, testbench, clocked=False):
    simulator = Simulator(design)
    if clocked:
        simulator.add_clock(1e-6)
    simulator.add_testbench(testbench)
    simulator.run()


@pytest.mark.parametrize("options", [Options(), Options(textbook=True), Options("ecp5")], ids=str)
def test_two_cores_in_a_design_of_one_s_own(options):
    circuit = Circuit("vote", {"x": 9}, ["y"], [Neuron("y", {"x": [1] * 9}, threshold=5)])
    m, word, both = Module(), Signal(18), Signal()
    m.submodules.low = low = Core(circuit, options)
    m.submodules.high = high = Core(circuit, options)
    m.d.comb += [low.x.eq(word[:9]), high.x.eq(word[9:]), both.eq(low.y & high.y)]
    values, seen = range(0, 1 << 18, 1013), []

    async def testbench(context):
        for value in values:
            context.set(word, value)
            seen.append(context.get(both))

    run(m, testbench)
    assert isinstance(low, wiring.Component)
    assert seen == [min((value & 511).bit_count(), (value >> 9).bit_count()) >= 5 for value in values]


def test_state_is_in_the_sync_domain():
    core, seen = Core(load("latch").circuit), []

    async def testbench(context):
        for given in (1, 0), (0, 0), (0, 1), (0, 0):
            for name, value in zip(("set", "clear"), given, strict=True):
                context.set(core.inputs[name], value)
            seen.append(context.get(core.outputs["q"]))
            await context.tick()

    run(core, testbench, clocked=True)
    assert seen == [1, 1, 0, 0]


def test_a_port_may_have_the_name_of_an_attribute():
    elements = [Neuron("latency", {"signature": 1, "_a": 1}, threshold=2)]
    core = Core(Circuit("top", {"signature": 1, "_a": 1}, ["latency"], elements))
    assert core.latency == 0
    assert "output" in rtlil.convert(core)
