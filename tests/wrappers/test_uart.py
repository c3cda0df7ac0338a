"""The receiver against a host whose clock is not the board's."""

import numpy as np
import pytest
from amaranth.sim import Simulator

from mcp2hdl import InputError
from mcp2hdl.wrappers.uart.protocol import LEAST_TICKS_PER_BIT, ticks_per_bit
from mcp2hdl.wrappers.uart.wires import Receiver

SENT = [0x55, 0xAA, 0x00, 0xFF, 0x80, 0x7F, 0x01, 0x40, 0xBF, 0x00, 0x00, 0x55]


def received(ticks, stretch):
    """The bytes come with no gap, each bit `stretch` times as long as the board expects."""
    levels = [level for byte in SENT for level in (0, *(byte >> bit & 1 for bit in range(8)), 1)]
    line = np.array([1, *levels, 1])[np.arange(0, len(levels) + 2, 1 / (ticks * stretch)).astype(int)]
    receiver, heard = Receiver(ticks), []

    async def host(context):
        for level in line.tolist():
            context.set(receiver.rx, level)
            await context.tick()
            if context.get(receiver.valid):
                heard.append(context.get(receiver.data))

    simulator = Simulator(receiver)
    simulator.add_clock(1e-6)
    simulator.add_testbench(host)
    simulator.run()
    return heard


@pytest.mark.parametrize("ticks", [LEAST_TICKS_PER_BIT, 7, 8, 12, 25])
@pytest.mark.parametrize("stretch", [0.975, 1.025])
def test_the_receiver_bears_more_error_than_a_design_may_have(ticks, stretch):
    assert received(ticks, stretch) == SENT


def test_a_rate_that_is_too_far_off_is_refused():
    assert received(8, 0.9) != SENT
    assert ticks_per_bit(12, 921_600) == 13
    with pytest.raises(InputError, match=r"this is 6\.40; try --baud"):
        ticks_per_bit(12, 1_875_000)
