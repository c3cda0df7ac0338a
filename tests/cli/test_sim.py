from pathlib import Path


def test_a_table_in_and_a_table_and_a_waveform_out(cli):
    Path("in.csv").write_text("enable,rst\n1,0\n1,0\n1,1\n0,0\n", encoding="utf-8")
    result = cli("sim", "counter", "--inputs", "in.csv", "--vcd", "out.vcd")
    assert (result.exit_code, result.stdout) == (0, "count\n0\n1\n2\n0\n")
    waves = Path("out.vcd").read_text(encoding="utf-8")
    assert all(f" {name} $end" in waves for name in ("clk", "rst", "enable", "count"))
    assert "b10 " in waves


def test_a_bad_row_leaves_the_earlier_output_whole(cli):
    Path("in.csv").write_text("a,b\n1,1\n1,2\n", encoding="utf-8")
    Path("out.csv").write_text("earlier", encoding="utf-8")
    result = cli("sim", "and", "--inputs", "in.csv", "-o", "out.csv")
    assert result.exit_code == 2
    assert "in.csv:3" in result.stderr
    assert Path("out.csv").read_text(encoding="utf-8") == "earlier"


def test_the_inputs_are_never_overwritten(cli):
    Path("in.csv").write_text("a,b\n1,1\n", encoding="utf-8")
    assert cli("sim", "and", "--inputs", "in.csv", "--vcd", "in.csv").exit_code == 2
    assert Path("in.csv").read_text(encoding="utf-8") == "a,b\n1,1\n"
