from pathlib import Path

import pytest

from mcp2hdl import load, unmet_expectations

OR = 'inputs = ["a", "b"]\noutputs = ["y"]\nneuron.y = { excite = ["a", "b"], threshold = 1 }\n'


def unmet(text):
    Path("or.toml").write_text(text)
    return unmet_expectations(load("or.toml"))


@pytest.mark.usefixtures("cli")
class TestUnmet:
    def test_a_dash_among_the_inputs_is_every_value(self):
        rows = "a b | y\n1 - | 1\n\n0 - | 0\n0 0 | -\n"
        assert unmet(f'{OR}[[expect]]\nname = "low"\ntable = """\n{rows}"""') == [
            "or.toml:10: low: with a = 0, b = 1, y should be 0 but is 1"
        ]

    def test_a_table_in_a_file(self):
        Path("rows.csv").write_text("Y;B;A\n1;0;1\n0;1;1\n")
        assert unmet(f'{OR}expect.table = "rows.csv"') == [
            "rows.csv:3: with B = 1, A = 1, Y should be 0 but is 1"
        ]

    def test_a_trace_names_the_tick(self):
        trace = '[[expect]]\ntrace = { a = "10_10", b = [0, 0, 0, 0], y = "-100" }'
        assert unmet(f'timing = "unit-delay"\n{OR}{trace}') == [
            "or.toml:5: at tick 3, with a = 0, b = 0, y should be 0 but is 1"
        ]


def test_build_exits_1_and_writes_no_verilog(cli):
    Path("or.toml").write_text(f'{OR}expect.trace = {{ a = "1", b = "0", y = "0" }}')
    result = cli("build", "or.toml")
    assert result.exit_code == 1
    assert "y should be 0 but is 1" in result.output
    assert not list(Path().rglob("*.v"))
