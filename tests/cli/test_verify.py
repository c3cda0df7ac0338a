import json
from pathlib import Path


def test_a_pass_says_how_strong_it_is(cli):
    result = cli("verify", "xor", "--json")
    assert result.exit_code == 0
    assert json.loads(result.stdout)["verdict"] == "exhaustive"


def test_a_failure_exits_1_and_sim_replays_its_counterexample(cli):
    body = "reg held = 0; assign q = set | held & !clear; always @(posedge clk) held <= q & !rst;"
    Path("mine.v").write_text(
        f"module latch(input clk, rst, set, clear, output q); {body} endmodule", "utf-8"
    )
    result = cli("verify", "latch", "--verilog", "mine.v")
    assert result.exit_code == 1
    assert "set = 1, clear = 1\n  output q: expected 0, saw 1" in result.stdout
    table = Path("build", "latch", "latch_counterexample.csv")
    assert cli("sim", "latch", "--inputs", table, "--verilog", "mine.v").stdout == "q\n1\n"
    assert "q_expected" in table.with_suffix(".vcd").read_text(encoding="utf-8")


def test_a_missing_file_exits_2(cli):
    result = cli("verify", "and", "--verilog", "nowhere.v")
    assert result.exit_code == 2
    assert "nowhere.v" in result.stderr
