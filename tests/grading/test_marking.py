import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest

from mcp2hdl import Circuit, InputError, Limits, Mark, Neuron, format_marks, grade, save
from mcp2hdl.grading.exercise import Exercise
from mcp2hdl.grading.marking import mark
from mcp2hdl.grading.submissions import find_submissions
from tests.grading.answers import (
    PORTS,
    XOR,
    XOR_FROM_A_FILE,
    XOR_FROM_A_PART,
    example,
    results,
    verilog,
    zipped,
)


def marked(solution, folder, outputs=(), allow_verilog=False, **limits):
    """As `grade` marks them, but in this process."""
    exercise = Exercise.of(solution, outputs)
    submissions = find_submissions(folder, exercise.files)
    return [mark(exercise, each, Limits(**limits), allow_verilog) for each in submissions]


def test_specs_and_verilog_against_a_spec(handed_in):
    folder = handed_in(
        {
            "right.toml": XOR,
            "shows_more.toml": XOR.replace('["y"]', '["both", "y"]'),
            "or.toml": example("or"),
            "capital.toml": XOR.replace('"a"', '"A"').replace("a = 1", "A = 1"),
            "late.toml": f'timing = "unit-delay"\n{XOR}',
            "extra.toml": XOR.replace('["b", "a"]', '["b", "a", "c"]'),
            "typo.toml": XOR.replace("both = -2", "bth = -2"),
            "right.v": verilog("assign y = a ^ b;"),
            "and.V": verilog("assign y = (a | b) & ~b;"),
            "wide.v": verilog("assign y = a ^ b;", "input a, input b, output [1:0] y"),
            "essay.pdf": "",
            ".DS_Store": "",
        }
    )
    assert results(marked("xor", folder)) == {
        "and.V": "with a = 0, b = 1, y should be 1 but is 0",
        "capital.toml": "it has no input 'a', only 'A'",
        "essay.pdf": "it cannot be read: there is no spec (.toml) and no Verilog (.v or .sv) in it",
        "extra.toml": "it has an input c, and the exercise does not",
        "late.toml": "it has delays, and the exercise has none",
        "or.toml": "with a = 1, b = 1, y should be 0 but is 1",
        "right.toml": "pass",
        "right.v": "pass",
        "shows_more.toml": "pass",
        "typo.toml": "it cannot be read: typo.toml, line 5: nothing is named 'bth'; did you mean 'both'?",
        "wide.v": "its output 'y' has 2 bits, and needs 1",
    }


def test_submissions_of_several_files(handed_in):
    folder = handed_in(
        {
            "ada/work/main.toml": XOR_FROM_A_PART.replace("FILE", "../gate.toml"),
            "ada/gate.toml": XOR_FROM_A_FILE.replace("FILE", "w.csv"),
            "ada/w.csv": "1,1\n1,1\n",
            "ada/build/main.v": "not read",
            "bo/one.toml": XOR,
            "bo/two.toml": XOR,
            "cy/xor.toml": XOR,
            "cy/draft.toml": "not read",
            "di/top.v": '`include "sub/op.vh"\n' + verilog("half h (a, b, y);"),
            "di/sub/op.vh": "`define OP ^",
            "di/util.v": "module half (input a, b, output s); assign s = a `OP b; endmodule",
            "di/top_tb.v": "not read",
            "ed/a.v": "module unused; endmodule\n",
            "ed/b.v": verilog("assign y = ;"),
        }
    )
    found = results(marked("xor", folder))
    assert found.pop("ed/").startswith("it cannot be read: ed/b.v, line 2: ")
    assert found == {
        "ada/": "pass",
        "bo/": "it cannot be read: any of one.toml, two.toml could be the answer; hand in one of them",
        "cy/": "pass",
        "di/": "pass",
    }


def test_a_clocked_exercise(handed_in):
    ports = "input clk, rst, enable, output reg [2:0] count"
    counting = "always @(posedge clk) count <= rst || count == LAST ? 0 : count + enable;"
    folder = handed_in(
        {
            "ada/counter.toml": example("counter"),
            "ada/full_adder.toml": example("full_adder"),
            "bo.v": verilog(counting.replace("LAST", "8"), ports),
            "cy.v": verilog(counting.replace("LAST", "3"), ports),
        }
    )
    found = results(marked("counter", folder))
    assert (found["ada/"], found["bo.v"]) == ("pass", "pass")
    assert found["cy.v"].startswith("at tick 4, count should be 3 but is 0, given enable = 1 1 1 0")


def test_one_wrong_vector_among_2_to_the_64_is_found(handed_in):
    weights = np.random.default_rng(0).choice([-1, 1], 64)
    folder = handed_in({"empty/.keep": ""})

    def matcher(threshold):
        return Circuit("c", {"x": 64}, ["y"], [Neuron("y", {"x": weights}, threshold=threshold)])

    most = int(weights.clip(0).sum())
    save(matcher(most), folder / "right.toml")
    save(matcher(most + 1), folder / "wrong.toml")
    _, right, wrong = marked(matcher(most), folder)
    pattern = sum(1 << bit for bit in range(64) if weights[bit] > 0)
    assert right.passed
    assert wrong.reason == f"with x = {pattern}, y should be 1 but is 0"


def test_limits_cannot_be_dodged(handed_in):
    twice = 'bus.again.from = "both"\nneuron.y = { weights = { a = 1, b = 1, both = -1, again = -1 }'
    folder = handed_in(
        {
            "three.toml": example("xor"),
            "heavy.toml": XOR,
            "twice.toml": XOR.replace("neuron.y = { weights = { a = 1, b = 1, both = -2 }", twice),
            "sum.toml": PORTS
            + 'sum.s = { from = ["a", "b", 1, 1], weights = [1, 1, 1, 1] }\nbus.y.from = "s[0]"',
            "gates.v": verilog("assign y = a ^ b;"),
        }
    )
    found = results(marked("xor", folder, neurons=2, weight=1))
    assert "cannot be checked in Verilog" in found.pop("gates.v")
    assert {name: reason.removeprefix("its outputs are right, but ") for name, reason in found.items()} == {
        "heavy.toml": "it has a weight of size 2, and the limit is 1",
        "twice.toml": "it has a weight of size 2, and the limit is 1",
        "three.toml": "it has 3 neurons, and the limit is 2",
        "sum.toml": "it has 3 neurons, and the limit is 2",
    }
    assert all(each.passed for each in marked("xor", folder, allow_verilog=True, neurons=3, weight=2))


def test_a_number_input_counts_by_its_own_weight(handed_in):
    [found] = marked("comparator", handed_in({"ada.toml": example("comparator")}))
    assert (found.neurons, found.largest_weight) == (3, 1)


def test_ports_go_by_name_and_not_by_order(handed_in):
    ports = "a = { bits = 4 }, b = { bits = 4 }"
    reordered = example("comparator").replace(ports, "b = { bits = 4 }, a = { bits = 4 }")
    assert marked("comparator", handed_in({"ada.toml": reordered}))[0].passed


def test_only_some_outputs_may_be_marked(handed_in):
    folder = handed_in({"ada.toml": example("full_adder").replace("carry_out = -2", "carry_out = 0")})
    assert [marked("full_adder", folder, [port])[0].passed for port in ("carry_out", "sum")] == [True, False]


class TestTables:
    @pytest.mark.parametrize(
        "table",
        [
            "a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,-\n",
            "\ufeffExercise 1;;\r\n\r\na;b;y\r\nno;no;no\r\nyes;x;yes\r\nx;yes;yes\r\n",
            "a b | y\n~~~~~~~\n0 0 | 0\n1 - | 1\n0 1 | 1\n",
            '"a","b","|","y"\n0,0,"|",0\n0,1,"|",1\n',
            "B,A,Y\n0,0,0\n0,1,1\n",
            ",a,b,y\n0,0,0,0\n1,0,1,1\n2,1,0,1\n",
        ],
    )
    def test_as_people_save_them(self, table, handed_in):
        folder = handed_in({"table.csv": table, "and.toml": example("and"), "or.toml": example("or")})
        assert [each.passed for each in marked(folder / "table.csv", folder)] == [False, True]

    def test_what_the_table_command_prints_and_verilog_with_x(self, handed_in, cli):
        Path("adder.csv").write_text(cli("table", "full_adder").stdout)
        ports = "input a, b, carry_in, output sum, carry_out"
        folder = handed_in(
            {
                "right.v": verilog("assign {carry_out, sum} = a + b + carry_in;", ports),
                "x.v": verilog("assign {carry_out, sum} = a | b ? a + b + carry_in : 2'b0x;", ports),
                "swapped.toml": 'inputs = ["a", "b", "carry_in", "sum"]\noutputs = ["carry_out"]\n'
                'neuron.carry_out = { excite = ["a", "b", "carry_in"], threshold = 2 }',
            }
        )
        assert results(marked("adder.csv", folder)) == {
            "right.v": "pass",
            "swapped.toml": "it has an input sum, and the exercise does not; it has no output 'sum'",
            "x.v": "with a = 0, b = 0, carry_in = 0, sum should be 0 but is x (line 2 of the table)",
        }

    def test_ports_may_be_wider_than_the_rows_show_and_rst_makes_rows_ticks(self, handed_in):
        folder = handed_in(
            {
                "ticks.csv": "rst,enable,count\n0,1,0\n0,1,1\n1,1,2\n0,0,0\n",
                "ada/counter.toml": example("counter"),
                "ada/full_adder.toml": example("full_adder"),
                "bo.toml": 'inputs = ["enable"]\noutputs = ["count"]\ndelay.count.from = ["enable", 0]',
            }
        )
        assert results(marked(folder / "ticks.csv", folder)) == {
            "ada/": "pass",
            "bo.toml": "at tick 2, with enable = 1, count should be 2 but is 1 (line 4 of the table)",
        }

    @pytest.mark.parametrize(
        ("table", "message"),
        [
            ("a,y\n0,0\n0,1\n", ":3: line 2 has the same inputs and other outputs"),
            ("a,y\n0,0\n1,maybe\n", ":3: 'maybe' is not a whole number"),
            ("a,y\n0,-\n", ":1: this expects nothing"),
            ("0,0\n1,1\n", ":1: there is no table here"),
        ],
    )
    def test_a_bad_table_marks_nobody(self, table, message, handed_in):
        folder = handed_in({"table.csv": table, "ada.toml": XOR})
        with pytest.raises(InputError, match=message):
            grade(folder / "table.csv", folder)


def test_a_solution_that_fails_its_own_table_marks_nobody(handed_in):
    folder = handed_in({"key.toml": example("and").replace("threshold = 2", "threshold = 1"), "a.toml": XOR})
    with pytest.raises(InputError, match="the solution does not do what it says"):
        grade(folder / "key.toml", folder)


def test_cells_stay_text():
    marks = [
        Mark(name, False, "=1+1\n\x1b[2J") for name in ("=cmd()", "@a", "+1", "-1", "\t=1", "a;=1", 'a,"b')
    ]
    rows = list(csv.reader(io.StringIO(format_marks(marks))))[1:]
    assert [row[0] for row in rows] == ["'=cmd()", "'@a", "'+1", "'-1", "'=1", "a;'=1", 'a,"b']
    assert {row[2] for row in rows} == {"'=1+1 [2J"}


def test_the_command(handed_in, cli):
    handed_in({"key.toml": example("xor"), "Zoë.toml": XOR, "bo.toml": example("or")})
    for _ in range(2):
        result = cli("grade", "class/key.toml", "class", "-o", "class/marks.csv", "--json")
        assert (result.exit_code, result.stderr) == (0, "1 of 2 passed\n")
    assert [each["passed"] for each in json.loads(result.stdout)] == [False, True]
    assert Path("class/marks.csv").read_text(encoding="utf-8") == (
        "\ufeffsubmission,result,reason,check,neurons,largest_weight\n"
        'bo.toml,fail,"with a = 1, b = 1, y should be 0 but is 1",,1,1\n'
        "Zoë.toml,pass,right on every input,proved,2,2\n"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["class", "-o", "class/ada.toml"], "this file holds more than marks"),
        (["nowhere"], "nowhere: No such file"),
        (["class/empty"], "there are no submissions here"),
        (["class", "--seconds", "0"], "above 0"),
        (["class", "--outputs", "yy"], "did you mean 'y'"),
    ],
)
def test_bad_arguments(arguments, message, handed_in, cli):
    handed_in({"ada.toml": XOR, "empty/.keep": ""})
    result = cli("grade", "xor", *arguments)
    assert (result.exit_code, Path("class/ada.toml").read_text()) == (2, XOR)
    assert message in result.stderr


def test_names_that_verilog_cannot_hold_are_not_confused(handed_in):
    def spec(inputs, excite, veto):
        neuron = f'neuron."выход" = {{ excite = "{excite}", veto = "{veto}", threshold = 1 }}'
        return f'inputs = {json.dumps(inputs)}\noutputs = ["выход"]\n{neuron}'

    light, sound = "свет", "звук"
    folder = handed_in(
        {
            "key.toml": spec([light, sound], light, sound),
            "reordered.toml": spec([sound, light], light, sound),
            "swapped.toml": spec([sound, light], sound, light),
            "misnamed.toml": spec([light, "шум"], light, "шум"),
        }
    )
    found = results(marked(folder / "key.toml", folder))
    assert "выход should be" in found.pop("swapped.toml")
    assert found == {"reordered.toml": "pass", "misnamed.toml": "it has no input 'звук'"}


def test_answers_as_students_hand_them_in(handed_in):
    right = verilog("assign y = a ^ b;")
    folder = handed_in(
        {
            "notepad.toml.txt": XOR,
            "windows.v": f"// Müller\n{right}".encode("cp1252"),
            "wide.v": right.encode("utf-16"),
            "ada.zip": zipped(
                {"hw/xor.toml": XOR_FROM_A_FILE.replace("FILE", "w.csv"), "hw/w.csv": "1,1\n1,1"}
            ),
            "bo_123_file/hw.zip": zipped({"top.v": right, "__MACOSX/._top.v": "?", "report.pdf": ""}),
            "cy.zip": zipped({"xor.toml": XOR + "oops"}),
            "cut.zip": zipped({"xor.toml": XOR})[:-30],
            "di/pyproject.toml": "[project]",
            "di/mine.toml": XOR,
        }
    )
    found = results(marked("xor", folder))
    assert found.pop("cy.zip").startswith("it cannot be read: cy.zip/xor.toml, line 6: ")
    assert "cut.zip: this cannot be unpacked" in found.pop("cut.zip")
    assert "not UTF-8" in found.pop("wide.v")
    assert list(found.values()) == ["pass"] * 5


def test_one_file_is_a_class_of_one(handed_in):
    folder = handed_in({"ada.toml": XOR, "bo.toml": example("or")})
    assert results(marked("xor", folder / "ada.toml")) == {"ada.toml": "pass"}
