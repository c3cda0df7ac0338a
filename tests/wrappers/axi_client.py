"""Runs inside the simulator: cocotbext-axi on both streams, with stalls and a reset in mid-frame."""

import itertools
import json
import os
import random
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, with_timeout
from cocotb.utils import get_sim_time
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource


@cocotb.test()
async def rows_come_out_once_and_in_order(dut):
    case = json.loads(Path(os.environ["CASE"]).read_text())
    rows, results = ([bytes.fromhex(each) for each in case[key]] for key in ("rows", "results"))
    Clock(dut.clk, 10, "ns").start()
    source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), dut.clk, dut.rst)
    sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), dut.clk, dut.rst)

    async def reset():
        dut.rst.value = 1
        await ClockCycles(dut.clk, 1)
        source.clear()
        sink.clear()
        dut.rst.value = 0
        await ClockCycles(dut.clk, 1)

    async def run_all():
        times = []
        for row in rows:
            source.send_nowait(row)
        for result in results:
            assert bytes((await with_timeout(sink.recv(), 100, "us")).tdata) == result
            times.append(get_sim_time("ns") // 10)
        await ClockCycles(dut.clk, 2 * case["latency"])
        assert sink.empty()
        return times

    await reset()
    times = await run_all()
    assert {later - earlier for earlier, later in itertools.pairwise(times)} == {case["ticks"]}
    coins = random.Random(1)
    for side in source, sink:
        side.set_pause_generator(coins.random() < 0.4 for _ in itertools.count())
    for ticks in 2, 5, 2 * case["latency"] + 3:
        for row in rows:
            source.send_nowait(row)
        await ClockCycles(dut.clk, ticks)
        await reset()
        await run_all()
