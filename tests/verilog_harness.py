"""Runs any module named `top` that has the input `x` and the output `y`, and perhaps `clk` and `rst`."""

import numpy as np

from mcp2hdl import Bus, Circuit, Options
from mcp2hdl.checking.model import with_controls
from mcp2hdl.checking.simulators import SIMULATORS
from mcp2hdl.checking.subject import Subject


def run_module(simulator, verilog, rows, outputs, clocked=False):
    """A row of outputs for each row of bits, with 2 for an x."""
    circuit = Circuit("top", {"x": rows.shape[1]}, ["y"], [Bus("y", ["0"] * outputs)])
    subject = Subject(circuit, Options(stages=1 if clocked else None), verilog=verilog)
    return np.vstack(list(SIMULATORS[simulator](subject).run([with_controls(rows.T).T])))


def random_rows(count, width):
    return np.random.default_rng(0).integers(0, 2, (count, width), np.uint8)
