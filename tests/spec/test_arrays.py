import io
from pathlib import Path

import numpy as np
import pytest

from mcp2hdl import InputError
from mcp2hdl.spec.arrays import format_array, read_array

WEIGHTS = [[1, 0, -1], [12, -3, 0]]


def read(tmp_path, content, name="w.csv", columns=()):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_array(tmp_path / name, columns).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "1,0,-1\n12,-3,0",
        "\ufeff1,0,-1\r\n12,-3,0\r\n",
        "1;0;-1\r12;-3;0\r",
        "1\t0\t-1\n\n12\t-3\t0\n\t\t\n",
        "  1   0  -1\n 12  -3   0\n",
        '"1","0","-1"\n"12","-3","0"\n',
        "1,0,-1,\n12,-3,0,\n,,,\n",
        "+1, 0, \u22121\n12, -3, -0\n",
        "1.000000000000000000e+00,0.0,-1.0\n1.2e1,-3.0,0.0\n",
        "1,0;0,0;-1,0\n12,0;-3,0;0,0\n",
        "# my weights\nHidden layer,,\n\na,b,c\n1,0,-1\n12,-3,0\n",
        ",0,1,2\n0,1,0,-1\n1,12,-3,0\n",
        "neuron,a,b,c\nfirst,1,0,-1\nsecond,12,-3,0\n",
        "sep=;\n1;0;-1\n12;-3;0\n",
    ],
)
def test_weights_as_people_save_them(text, tmp_path):
    assert read(tmp_path, text) == WEIGHTS


@pytest.mark.parametrize(
    ("header", "columns"), [("C,a,b", ["a", "b", "c"]), ("x[2],x[0],x[1]", ["x"])], ids=["names", "bits"]
)
def test_a_header_that_names_the_inputs_is_obeyed(header, columns, tmp_path):
    assert read(tmp_path, f"{header}\n-1,1,0\n0,12,-3\n", columns=columns) == WEIGHTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,0\n1,0.5\n", r":2: column 2: '0.5' is not a whole number"),
        ("1,0\n1\n0,1\n", ":2: this row has 1 value"),
        ("1,0\n1\n", ":1: column 1: '1,0' is not a whole number"),
        ("1,,0\n1,0,0\n", ":1: column 2: the cell is empty"),
        ("n/a\n1\n2\n", ":1: column 1: 'n/a'"),
        ("1,0\n#N/A,1\n1,1\n", ":2: column 1: '#N/A'"),
        ("1;0\n1;2.000\n", ":2: .* could be 2 or 2000"),
        ("1,1.23457E+14\n", ":1: .* has lost digits"),
        ("0,1,2,3\n1,0,0,1\n", ":1: this row could be weights, or the numbers of the columns"),
        ("\n\n", "there are no numbers here"),
    ],
)
def test_what_could_be_misread_is_refused(text, message, tmp_path):
    with pytest.raises(InputError, match=rf"w\.csv.*{message}"):
        read(tmp_path, text)


@pytest.mark.parametrize("rows", [[[0, 1, 2, 3], [1, 0, 0, 1]], [[2**200, -(2**63) - 1, 2**53 + 1]]])
def test_what_is_written_is_read_back(rows, tmp_path):
    assert read(tmp_path, format_array(np.array(rows, object))) == rows


def npy(array, **settings):
    file = io.BytesIO()
    np.save(file, array, **settings)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["int8", ">i4", "float16", "float64"])
def test_npy_of_any_type_and_order(kind, tmp_path):
    assert read(tmp_path, npy(np.array(WEIGHTS, kind, order="F")), "w.NPY") == WEIGHTS


def test_npy_keeps_the_top_bit_of_uint64(tmp_path):
    assert read(tmp_path, npy(np.array([2**64 - 1], np.uint64)), "w.npy") == [2**64 - 1]


def test_other_binary_files_are_named(tmp_path):
    with pytest.raises(InputError, match=r"\.npz files are not read"):
        read(tmp_path, b"PK", "w.npz")


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickle_in_npy_is_never_run(tmp_path):
    with pytest.raises(InputError, match=r"w\.npy: this is not a \.npy file of numbers"):
        read(tmp_path, npy(np.array([Touches(tmp_path / "ran")]), allow_pickle=True), "w.npy")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (npy(np.array([0.5])), "0.5 is not a whole number"),
        (npy(np.array([np.nan])), "nan is not a whole number"),
        (npy(np.array(["1"])), "save an array of integers"),
        (npy(np.ones(100))[:-8], "not a .npy file"),
        (npy(np.ones(1)).replace(b"(1,), }" + b" " * 12, b"(1000000000000,), }"), "not a .npy file"),
        (b"", "not a .npy file"),
    ],
    ids=["fraction", "nan", "text", "cut short", "claims a terabyte", "empty"],
)
def test_bad_npy(content, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, "w.npy")
