"""Depth, 7-series sites and port registers, on netlists small enough to count by eye."""

import pytest

from mcp2hdl import InputError
from mcp2hdl.fpga.depth import logic_depth
from mcp2hdl.fpga.devices import device_named, roomy_device
from mcp2hdl.fpga.routing import between_registers
from mcp2hdl.fpga.sites import lut6_sites
from mcp2hdl.fpga.synthesis import Synthesis, synthesise


def cell(kind, inputs, outputs):
    directions = dict.fromkeys(inputs, "input") | dict.fromkeys(outputs, "output")
    return {"type": kind, "port_directions": directions, "connections": inputs | outputs}


def lut(output, *inputs):
    return cell(f"LUT{len(inputs)}", {f"I{pin}": [net] for pin, net in enumerate(inputs)}, {"O": [output]})


def module(*cells, inputs=(), outputs=()):
    ports = {"x": {"direction": "input", "bits": [*inputs]}, "y": {"direction": "output", "bits": [*outputs]}}
    return {"cells": {f"c{index}": each for index, each in enumerate(cells)}, "ports": ports, "netnames": {}}


@pytest.mark.parametrize(("between", "depth"), [("LUT1", 4), ("FDRE", 2), ("SRL16E", 2), ("RAMB18E1", 2)])
def test_depth_starts_again_after_a_register_or_a_memory(between, depth):
    cells = lut(3, 2), lut(4, 3), cell(between, {"D": [4]}, {"Q": [5]}), lut(6, 5)
    assert logic_depth(module(*cells)) == depth


def test_a_total_may_feed_a_later_place_of_its_own_carry_cell():
    carry = cell("CCU2C", {"CIN": [2], "A0": [3], "A1": [7]}, {"S0": [4], "S1": [5], "COUT": [6]})
    assert logic_depth(module(carry, lut(7, 4))) == 3


def test_a_loop_has_no_depth():
    assert logic_depth(module(lut(2, 3), lut(3, 2))) is None


@pytest.mark.parametrize(
    ("cells", "sites"),
    [
        ([lut(20, 2, 3, 4), lut(21, 2, 3, 4)], 1),
        ([lut(20, 2, 3, 4), lut(21, 2, 3, 4), lut(22, 2, 3, 4)], 2),
        ([lut(20, 2, 3, 4), lut(21, 4, 5, 6, 7)], 2),
        ([lut(20, 2), lut(21, 3)], 2),
        ([cell("SRL16E", {"D": [2]}, {"Q": [20]}), cell("RAM32M", {"DIA": [2]}, {"DOA": [21]})], 5),
    ],
)
def test_luts_share_a_site_only_with_a_common_input_and_five_in_all(cells, sites):
    assert lut6_sites(module(*cells)) == sites


def test_each_used_place_on_a_chain_has_a_site_of_its_own():
    carry = cell("CARRY4", {"S": [20, 21, 4, "0"], "DI": [2, 2, 2, "0"]}, {"O": [30, 31, 32, 33]})
    assert lut6_sites(module(lut(20, 2, 3), lut(21, 2, 3), carry, outputs=[32])) == 3


def test_registers_stand_for_the_port_bits_that_are_in_use():
    netlist = Synthesis("ice40", "", "top", module(lut(5, 2, 3), inputs=[2, 3, 4], outputs=[5, "0"]))
    registered = between_registers(netlist, None)
    assert (registered.count("flip_flops"), len(registered.module["ports"])) == (3, 1)
    assert netlist.count("flip_flops") == 0


def test_the_chosen_chip_has_room():
    chosen = [roomy_device("ecp5", *needs).name for needs in ((100, 0), (20_000, 0), (100, 150), (10**6, 0))]
    assert chosen == ["25f", "45f", "85f", "85f"]
    assert device_named("UP5K").cells == 5280


def test_a_name_never_reaches_the_script_as_a_command():
    with pytest.raises(InputError, match="not a simple Verilog identifier"):
        synthesise("", "top; stat", "ice40")
