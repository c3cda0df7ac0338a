"""Verilog's operators and statements mean to the built-in engine what they mean to Icarus."""

import itertools

import numpy as np
import pytest

from mcp2hdl.checking.vectors import counting
from tests.verilog_harness import random_rows, run_module

BINARY = "+ - * / % & | ^ ~^ && || < <= > >= == != === !== << >> <<< >>>".split()  # noqa: SIM905
UNARY = ["-", "~", "!", "&", "|", "^", "~&", "~|", "~^", "+"]
OPERANDS = "wire [4:0] a = x[4:0]; wire [2:0] b = x[7:5]; wire signed [4:0] p = a; wire signed [2:0] q = b;"


@pytest.mark.parametrize("width", [2, 7])
def test_operators(need, width):
    need("iverilog")
    pairs = ["ab", "ba", "pq", "qp", "aq", "pb"]
    expressions = [f"{a} {operator} {b}" for operator, (a, b) in itertools.product(BINARY, pairs)]
    expressions += [f"{operator}{a}" for operator, a in itertools.product(UNARY, "ap")]
    expressions += ["a[b]", "a[q]", "a[b +: 2]", "a[q -: 2]", "a ** b", "p ** 2", "b ? p : q", "{2{b}}"]
    lines = [f"assign y[{at * width} +: {width}] = {each};" for at, each in enumerate(expressions)]
    size = width * len(lines)
    verilog = "\n".join(
        [f"module top(input [7:0] x, output [{size - 1}:0] y);", OPERANDS, *lines, "endmodule"]
    )
    ours, theirs = (run_module(name, verilog, counting(8, 0, 256).T, size) for name in ("builtin", "icarus"))
    assert [expressions[at] for at in np.unique(np.nonzero(ours != theirs)[1] // width)] == []
    assert (ours == 2).any()  # dividing by 0, and bits out of range


def test_statements_and_instances(need):
    need("iverilog")
    verilog = """
    module widen(input signed [3:0] given, output signed [1:0] made); assign made = given[3:2]; endmodule
    module top(input clk, rst, input [7:0] x, output [23:0] y);
      reg [3:0] total = 9, memory [0:3], chosen;
      reg [3:0] highest;
      wire signed [1:0] narrow = x[1:0];
      integer i;
      initial for (i = 0; i < 4; i = i + 1) memory[i] = i;
      always @(posedge clk) begin
        if (x[0]) total <= total + x[3:1];
        if (x[4]) memory[x[6:5]] <= total;
      end
      always @* casez (x[3:0])
        4'b1??0: chosen = 1; 4'b11??, 4'b0001: chosen = x[7:4]; default: chosen = 7;
      endcase
      always @(x) begin : scan
        integer k;
        highest = 15;
        for (k = 0; k < 8; k = k + 1) if (x[k]) highest = k;
      end
      widen both (narrow, y[19:16]);
      genvar g;
      for (g = 0; g < 4; g = g + 1) nand (y[20 + g], x[g], x[g + 1], total[g]);
      assign y[15:0] = {total, memory[x[1:0]], chosen, highest};
    endmodule
    """
    rows = random_rows(500, 8)
    ours, theirs = (run_module(name, verilog, rows, 24, clocked=True) for name in ("builtin", "icarus"))
    assert np.array_equal(ours, theirs)
    assert ours.max() == 1


@pytest.mark.parametrize(("promise", "at_both"), [("", 0), ("// synopsys parallel_case", 2)])
def test_a_case_that_is_falsely_called_parallel_is_undefined(promise, at_both):
    verilog = f"""
    module top(input [1:0] x, output reg y);
      always @* casez (x) {promise}
        2'b?1: y = !x[0]; 2'b1?: y = x[1]; default: y = 0;
      endcase
    endmodule
    """
    assert run_module("builtin", verilog, counting(2, 0, 4).T, 1).ravel().tolist() == [0, 0, 1, at_both]
