import pytest
from amaranth.sim import Simulator

from mcp2hdl import Circuit, Core, Design, InputError, Neuron, Options, load


def run(component, bench):
    simulator = Simulator(component)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()


@pytest.mark.parametrize("stages", [None, 1])
def test_gaps_in_a_stream_are_not_ticks_of_the_circuit(stages):
    top, seen = Design(load("counter").circuit, Options(stream=True, stages=stages)).component(), []

    async def bench(context):
        context.set(top.rows.payload.data, 1)
        context.set(top.results.ready, 1)
        for tick in range(20):
            context.set(top.rows.valid, tick in (0, 1, 5, 9, 10))
            _, _, valid, data = await context.tick().sample(top.results.valid, top.results.payload.data)
            seen.extend([data & 7] * valid)

    run(top, bench)
    assert seen == [0, 1, 2, 3, 4]


def test_the_register_port_clamps_and_ports_keep_clear_of_it():
    circuit = Circuit("gate", ["reg_we", "rst"], ["y"], [Neuron("y", excite=["reg_we", "rst"], threshold=2)])
    design = Design(circuit, Options(writable="y"))
    top, seen = design.component(), []

    async def bench(context):
        context.set(top.pins[design.names.inputs["rst"]], 1)
        context.set(top.reg_we, 1)
        for value in 1, 4, -(2**31), 2**31 - 1:
            context.set(top.reg_wdata, value)
            await context.tick()
            seen.append((context.get(top.reg_rdata), context.get(top.y)))

    run(top, bench)
    assert seen == [(1, 1), (3, 0), (0, 1), (3, 0)]


def test_a_name_stays_text_in_the_header():
    name = "y\n*/ `include"
    circuit = Circuit("gate", ["a"], [name], [Neuron(name, excite="a", threshold=1)])
    assert "`include" not in Design(circuit, Options(fold=(1, 1), writable=name)).verilog


@pytest.mark.parametrize(
    ("options", "message"),
    [(Options(uart=True), "--clock 12MHz"), (Options(baud=921_600, clock=5), "try --baud 115200")],
)
def test_a_uart_needs_a_clock_that_suits_it(options, message):
    with pytest.raises(InputError, match=message):
        Design(load("movie").circuit, options)


def test_a_core_takes_no_wrapper():
    with pytest.raises(InputError, match="Design"):
        Core(load("movie").circuit, Options(stream=True))
