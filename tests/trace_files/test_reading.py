import pytest

from mcp2hdl import InputError, Shape, Trace, format_csv, read_trace
from mcp2hdl.trace_files import read_trace_chunks
from tests.random_circuits import random_circuit, random_inputs

SHAPES = {"go on": Shape(), "x": Shape(4), "n": Shape(bits=4, signed=True)}
CLEAN = Trace.from_values(SHAPES, {"go on": [1, 0], "x": [12, 5], "n": [-3, 7]})


def read(tmp_path, text, shapes=SHAPES, clocked=False):
    (tmp_path / "in.csv").write_bytes(text.encode())
    return read_trace(tmp_path / "in.csv", shapes, clocked)


@pytest.mark.parametrize(
    "text",
    [
        "go on,x,n\n1,12,-3\n0,5,7",
        "\ufeffgo on,x,n\r\n1,12,-3\r\n\r\n0,5,7\r\n,,\r\n",
        "N;GO ON;X\n-3,0;1;12\n7;0;5\n",
        "go_on\tx\tn\n1\t12\t-3\n0\t5\t7\n",
        '"go on" x n\n1 12 -3\n0 5 7\n',
        "| go_on | x | n |\n|---|---|---|\n| 1 | 12 | -3 |\n| 0 | 5 | 7 |\n",
        "Tests for x,,\n\n# by row\ngo on, x, n\nTRUE, 0xC, -3\nno, 0b0101, +7.0\n",
        ",go on,x,n,note\n0,1,12,-3,first\n1,0,5,7,\n",
        "go on,x[3],x[2],x[0..1],n\n1,1,1,0,-3\n0,0,1,1,7\n",
        "```\ngo on,x[3:0],n[3:0]\n1'b1,4'hC,-3\n'b0,4'b01_01,4'd7\n```\n",
        "go on,x[3:2],x[1:0],n\n1,3,0,-3\n0,1,1,7\n",
    ],
)
def test_tables_as_people_save_them(text, tmp_path):
    assert read(tmp_path, text) == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("go on,x,n\n1,16,0\n", ":2: 'x' is 16, and must be from 0 to 15"),
        ("go on,x,n\n1,1,8\n", ":2: 'n' is 8, and must be from -8 to 7"),
        ("go on,x,n\n1,0011,0\n", ":2: 'x': 0011 could be binary or decimal"),
        ("go on,x,n\n1,,0\n", ":2: 'x': the cell is empty"),
        ("go on,x,n\n1,0,0\n#DIV/0!,1,0\n", ":3: 'go on': '#DIV/0!' is not a whole number"),
        ("go on,x,n\n1,0\n", ":2: this row has 2 values"),
        ("go on,x,n\n1,0x" + "f" * 5000 + ",0\n", ":2: 'x' is 3980"),
        ("goon,x,n\n1,0,0\n", ":1: there is no column for the input 'go on'; is it misspelt as 'goon'"),
        ("go on,x,x[0],n\n1,0,0,0\n", ":1: more than one column gives 'x'"),
        ("go on,x[0],n\n1,0,0\n", r":1: there is no column for the input 'x\[1\]'"),
        ("go on,x,n,reset\n1,0,0,1\n", ":1: the reset column is 'rst'"),
        ("go on,x,n,nreset\n1,0,0,1\n", ":1: the reset column is 'rst'"),
        ("go on,x,n\n1,2'h7,0\n", ":2: 'x': 2'h7 does not fit its own width"),
        ("go on,x,n\n1,C,0\n", ":2: 'x': 'C' is not a whole number; if it is hexadecimal, write 0xC"),
        ("go on,x[0:3],n\n1,1,0\n", ":1: write a range with both of its ends"),
        ("go on,1,0\nx,12,5\nn,-3,7\n", ":1: the names run down the side"),
        ("1,0,0\n", ":1: the first row must name the inputs"),
        ("go on,x,n\n", ":1: there are no rows"),
        ("", ": there is no table here"),
    ],
    ids=lambda text: text[:30],
)
def test_what_could_be_misread_is_refused(text, message, tmp_path):
    with pytest.raises(InputError, match=rf"in\.csv{message}"):
        read(tmp_path, text, clocked=True)


def test_a_byte_that_is_not_utf8_is_found_far_down(tmp_path):
    (tmp_path / "in.csv").write_bytes(b"a\n" + b"1\n" * 9000 + b"# caf\xe9\n")
    with pytest.raises(InputError, match=":9002: this is not UTF-8"):
        read_trace(tmp_path / "in.csv", {"a": Shape()})


@pytest.mark.parametrize("seed", range(6))
def test_what_is_written_is_read_back(seed, tmp_path):
    circuit = random_circuit(seed, clocked=True, width=90)
    trace = random_inputs(circuit, 50, seed)
    again = read(tmp_path, format_csv(trace), circuit.inputs, clocked=True)
    assert (again, again.reset.tolist()) == (trace, trace.reset.tolist())


def test_a_bus_of_more_digits_than_python_prints(tmp_path):
    trace = Trace.from_values({"x": Shape(20_000)}, {"x": [2**20_000 - 1, 2**19_999 + 1]})
    assert read(tmp_path, format_csv(trace), trace.shapes) == trace


def test_a_long_table_comes_in_chunks(tmp_path):
    (tmp_path / "in.csv").write_text("x\n" + "".join(f"{row}\n" for row in range(5000)))
    chunks = list(read_trace_chunks(tmp_path / "in.csv", {"x": Shape(1000)}))
    assert len(chunks) > 1
    assert Trace.joined(chunks)["x"].tolist() == list(range(5000))


@pytest.mark.parametrize("width", [48, 62, 64, 200, 2000])
def test_a_wide_bus_keeps_every_digit(width, tmp_path):
    values = [(1 << width) - 1, 5, (1 << width - 1) + 1]
    trace = read(
        tmp_path, "x,a\n" + "".join(f"{each},1\n" for each in values), {"x": Shape(width), "a": Shape()}
    )
    assert trace["x"].tolist() == values


def test_a_header_of_millions_of_columns_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"in\.csv: line 1 has more than the limit of 2,000,000 columns"):
        read(tmp_path, "a," * 3_000_000 + "\n0\n")
