"""Whatever a reader is given, it returns, or raises `InputError` with the file's name."""

import contextlib
import io
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcp2hdl import InputError, Shape, load, read_trace, save, stuck_neurons, unmet_expectations
from mcp2hdl.grading.tables import read_table
from mcp2hdl.spec.arrays import read_array

SAMPLES = Path(__file__).parent / "format_1"
TOKEN = re.compile(r'"[^"\n]*"|\w+|.', re.DOTALL)
ODD = ["[]", "{}", "[[]]", "[{}]", "{a={}}", '""', "-1", "0", "1e999", "nan", "true", "1979-05-27", "9" * 30]
ODD += ['"x[-9]"', '"\\u0000"', '"."', '"""\n"""', "[[1], 2]", "[[[1]]]", "[1, 'a']", "\n", "#", '"rst"']
CELLS = [*'01-,;\t "|#\n\n\r', "x", "a", "y", "rst", "x[1]", "x[7]", "0x", "1e9", ".", "yes", "\0", "9" * 30]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(SAMPLES, tmp_path_factory.mktemp("fuzzing") / "specs")


@contextlib.contextmanager
def only_located_errors():
    try:
        yield
    except InputError as error:
        assert str(error) and all(problem.file for problem in error.problems), error.problems


@settings(max_examples=200)
@given(st.sampled_from(["written.toml", "saved.toml"]), st.randoms(use_true_random=True))
def test_a_spec_with_values_and_names_swapped(folder, name, dice):
    tokens = TOKEN.findall((SAMPLES / name).read_text(encoding="utf-8"))
    words = [index for index, token in enumerate(tokens) if token[0].isalnum() or token[0] == '"']
    for index in dice.sample(words, dice.choice([1, 1, 2, 5])):
        alike = [tokens[each] for each in words if (tokens[each][0] == '"') == (tokens[index][0] == '"')]
        tokens[index] = dice.choice(dice.choice([alike, ODD]))
    (folder / "changed.toml").write_bytes("".join(tokens).encode())
    with only_located_errors():
        spec = load(folder / "changed.toml")
        unmet_expectations(spec)
        stuck_neurons(spec.circuit)
        assert load(save(spec, folder / "again.toml")) == spec


@settings(max_examples=100)
@given(st.sampled_from(["", "a,x,y\n", "a x | y\n", "rst;a;x\n"]), st.lists(st.sampled_from(CELLS)))
def test_tables(folder, header, cells):
    path = folder / "changed.csv"
    path.write_bytes((header + "".join(cells)).encode())
    with only_located_errors():
        read_trace(path, {"a": Shape(), "x": Shape(4)}, clocked=True)
    with only_located_errors():
        read_array(path, ["a", "x"])
    with only_located_errors():
        read_table(path, ())


@given(st.integers(0, 130), st.binary(min_size=1, max_size=3))
def test_npy_with_a_damaged_header(folder, place, damage):
    file = io.BytesIO()
    np.save(file, np.ones((2, 3), np.int16))
    file.seek(place)
    file.write(damage)
    (folder / "changed.npy").write_bytes(file.getvalue())
    with only_located_errors():
        read_array(folder / "changed.npy")
