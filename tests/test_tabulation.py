import pytest

from mcp2hdl import Circuit, InputError, Neuron, Shape, table


def test_the_first_input_is_most_significant(cli):
    assert cli("table", "and").stdout == "a,b,y\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n"


def test_a_state_table_has_the_next_state(cli):
    lines = cli("table", "latch").stdout.splitlines()
    assert lines[0] == "set,clear,held,q,held_next"
    assert lines[1:] == [
        f"{s},{c},{h},{q},{q}" for s in (0, 1) for c in (0, 1) for h in (0, 1) for q in [(s | h) & ~c]
    ]


def test_a_signed_number_counts_from_its_lowest_value():
    inputs = {"n": Shape(bits=2, signed=True), "x": 2}
    rows = table(Circuit("c", inputs, ["y", "x"], [Neuron("y", {"n": 1}, threshold=0)]))
    assert rows["n"].tolist() == sorted([-2, -1, 0, 1] * 4)
    assert rows["x"].tolist() == rows["x_out"].tolist() == [0, 1, 2, 3] * 4
    assert rows["y"].tolist() == [0] * 8 + [1] * 8


def test_a_table_of_several_chunks_counts_on():
    rows = table(Circuit("c", {"x": 18}, ["y"], [Neuron("y", excite="x", threshold=17)]))
    assert rows["x"].tolist() == list(range(1 << 18))
    assert rows["y"].sum() == 19


def test_too_many_inputs():
    with pytest.raises(InputError, match="30 bits of input, and a table stops at 24"):
        table("breast_cancer")
