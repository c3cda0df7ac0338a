"""The command's refusals, none of which needs any training."""

from pathlib import Path

import pytest

TABLE = "a,b,label\n1,5,x\n2,6,y\n3,7,x\n4,9,y\n"


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        (TABLE, ["--label", "lable"], "there is no column 'lable'; did you mean 'label'?"),
        (TABLE, ["--label", "4"], "there is no column 4: the table has 3 columns"),
        (TABLE, ["--ignore", "c"], "there is no column 'c'"),
        (TABLE, ["--ignore", "a", "--ignore", "2"], "no column is left"),
        (TABLE.replace("y", "x"), [], "column 'label' holds the single class 'x'"),
        (TABLE + "5,x\n", [], "t.csv:6: this row has 2 cells, and the first row has 3"),
        (
            "a,label\n" + "".join(f"{i % 3},{i / 7}\n" for i in range(40)),
            [],
            "40 different values in 40 rows",
        ),
        (
            "a,label\n" + "".join(f"{i / 7},{i % 2}\n" for i in range(40)) + "1.2.3,0\n",
            [],
            "t.csv:42: column 'a'",
        ),
        ("", [], "the table is empty"),
        (TABLE, ["--test-fraction", "1"], "the test fraction is at least 0 and below 1"),
        (TABLE, ["--max-luts", "0"], "max_luts must be a whole number from 1"),
        (TABLE, ["--method", "classic", "--hidden", "3"], "one fixed size"),
        (TABLE, ["--plot", "p.jpg"], "a picture's name ends in"),
        (TABLE, ["-o", "t.csv", "--force"], "this file is in use as data"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(cli, text, arguments, message):
    Path("t.csv").write_text(text)
    result = cli("learn", "t.csv", "--label", "label", "-o", "s.toml", *arguments)
    assert result.exit_code == 2 and message in result.stderr
    assert [path.name for path in Path().iterdir()] == ["t.csv"]
    assert Path("t.csv").read_text() == text


def test_an_edited_spec_is_used_and_not_replaced(cli):
    Path("t.csv").write_text("a,label\n0,x\n1,y\n0,x\n1,y\n")
    arguments = "learn", "t.csv", "--label", "label", "--method", "classic", "-o", "s.toml"
    assert cli(*arguments).exit_code == cli(*arguments).exit_code == 0
    Path("s.toml").write_text(Path("s.toml").read_text().replace("threshold = 1", "threshold = 0"))
    assert cli(*arguments).exit_code == 2
    assert cli("predict", "s.toml", "t.csv").stdout == "y\n" * 4
    assert cli(*arguments, "--force").exit_code == 0
    assert cli("predict", "s.toml", "t.csv").stdout == "x\ny\n" * 2


@pytest.mark.parametrize(
    ("name", "label", "least"), [("breast-cancer-wisconsin.data", 11, 0.93), ("house-votes-84.data", 1, 0.92)]
)
def test_published_files(outside, sklearn, name, label, least):
    from mcp2hdl import learn

    learned = learn(outside(f"data/tables/{name}"), label)
    assert learned.test.accuracy >= least
    assert all(rule.columns != (1,) for rule in learned.spec.encoder.inputs.values())
