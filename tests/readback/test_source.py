import numpy as np
import pytest

from mcp2hdl import InputError
from mcp2hdl.checking.vectors import counting
from mcp2hdl.readback import read_verilog, source
from tests.verilog_harness import run_module

TEXT = """\
module top(input [1:0] x, output y); // endmodule
  /* endmodule
  module */ wire \\endmodule , my_endmodule;
  inner u(x, y);
endmodule
(* note = "endmodule" *) module inner(input [1:0] x, output y);
  SB_LUT4 #(.LUT_INIT(6)) lut(y, x[0], x[1], 1'b0, 1'b0);
endmodule
"""


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(source, "_PIECE_CHARACTERS", 10)


def test_a_long_text_is_read_in_pieces():
    assert [lines for lines, _ in source.pieces(TEXT)] == [0, 4]
    assert np.ravel(run_module("builtin", TEXT, counting(2, 0, 4).T, 1)).tolist() == [0, 1, 1, 0]


def test_an_error_in_a_later_piece_has_its_line():
    with pytest.raises(InputError, match=r"big.v:7: syntax error"):
        read_verilog(TEXT.replace("lut(", "lut lut("), "top", "big.v")


def test_a_text_with_a_directive_stays_whole():
    assert len(source.pieces("`define ONE 1\n" + TEXT)) == 1
