"""Files as Yosys and ABC write them, of a design whose behaviour is known."""

import random
import subprocess

import pytest

from mcp2hdl import Trace, evaluate, import_file

VERILOG = """
module a_part(input p, q, output r, unread); assign r = p ^ q; assign unread = 1; endmodule
module top(input [1:0] a, input \\en$.able , output odd, output [1:0] fixed, output [1:0] now CLOCK);
  a_part part(.p(a[0]), .q(a[1]), .r(odd), .unread());
  assign fixed = 1;
  NOW
endmodule
"""
COUNTING = "reg [1:0] sum = 0; assign now = sum; always @(posedge clk) if (\\en$.able ) sum <= sum + a;"


@pytest.mark.parametrize(
    ("name", "yosys", "abc"),
    [
        ("x.blif", "", None),
        ("x.blif", "-impltf -conn -attr -param -cname -iname -iattr", None),
        ("y.blif", "", "strash; if; write_blif"),
        ("y.bench", "", "strash; if -K 4; write_bench"),
        ("y.bench", "", "strash; write_bench -l"),
        ("y.eqn", "", "strash; write_eqn"),
        ("y.pla", "", "collapse; write_pla"),
    ],
)
def test_each_way_of_writing(need, tmp_path, name, yosys, abc):
    need("yosys", "yosys-abc", module="scipy")
    is_clocked = not name.endswith((".eqn", ".pla"))
    text = VERILOG.replace("NOW", COUNTING if is_clocked else "assign now = \\en$.able ? a : 0;")
    (tmp_path / "x.v").write_text(text.replace("CLOCK", ", input clk" * is_clocked))
    script = f"read_verilog x.v; proc; techmap; dffunmap; opt_clean; write_blif {yosys} x.blif"
    subprocess.run(["yosys", "-q", "-p", script], cwd=tmp_path, check=True)
    if abc:
        subprocess.run(["yosys-abc", "-q", f"read x.blif; {abc} {name}"], cwd=tmp_path, check=True)
    circuit, generator = import_file(tmp_path / name).spec.circuit, random.Random(0)
    columns = {port: generator.choices((0, 1), k=40) for port in circuit.inputs}
    trace, total = evaluate(circuit, Trace.from_values(circuit.inputs, columns)), 0
    for tick in range(40):
        low, high, enable = (columns[port][tick] for port in ("a[0]", "a[1]", "en$.able"))
        added = enable * (low + 2 * high)
        now, total = total if is_clocked else added, total + added
        assert [trace[port][tick] for port in circuit.outputs] == [low ^ high, 1, 0, now & 1, now >> 1 & 1]
