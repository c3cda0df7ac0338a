import tomllib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp2hdl import (
    Circuit,
    Expectation,
    InputError,
    Layer,
    Neuron,
    Part,
    Spec,
    evaluate,
    list_examples,
    load,
    save,
    unmet_expectations,
)
from tests.random_circuits import random_circuit, random_inputs


def network(seed):
    weights = np.random.default_rng(seed).integers(-9, 10, (30, 40))
    inner = Circuit("inner", {"x": 40}, ["h"], [Layer("h", "x", weights, 0)])
    return Circuit("net", {"x": 40}, ["p.h"], [Part("p", inner, {"x": "x"})])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("seed", range(60))
def test_a_random_circuit_comes_back_the_same(seed, tmp_path):
    circuit = random_circuit(seed, clocked=seed % 2 == 1, width=40 if seed % 5 == 0 else 6)
    loaded = load(save(circuit, tmp_path / "a b.toml")).circuit
    inputs = random_inputs(circuit, 20, seed)
    assert loaded == circuit
    assert evaluate(loaded, inputs) == evaluate(circuit, inputs)


@pytest.mark.parametrize("name", list_examples())
def test_an_example_comes_back_with_its_expectations_and_encoder(name, tmp_path):
    spec = load(name)
    loaded = load(save(spec, tmp_path / "copy.toml"))
    assert (loaded, loaded.description) == (spec, spec.description)


@given(st.lists(st.text(min_size=1, max_size=8), min_size=4, max_size=4, unique=True), st.text())
def test_any_names_come_back_and_the_file_is_toml_1_0(tmp_path_factory, names, comment):
    design, a, b, y = names
    circuit = Circuit(design, [a, b], [y], [Neuron(y, {a: 2}, threshold=1, veto=[b])])
    spec = Spec(circuit, expectations=(Expectation([a, b, y], [[1, 0, 1], [None, 1, 0]], comment),))
    path = save(spec, tmp_path_factory.mktemp("names") / "spec.toml", comment=comment)
    assert load(path) == spec
    assert unmet_expectations(load(path)) == []
    assert tomllib.loads(path.read_text(encoding="utf-8"))["name"] == design


def test_large_arrays_and_parts_go_beside_the_spec(tmp_path):
    assert load(save(network(1), tmp_path / "net.toml")).circuit == network(1)
    assert sorted(contents(tmp_path)) == ["net.h.weights.csv", "net.inner.toml", "net.toml"]


def test_what_was_saved_and_not_edited_is_replaced(tmp_path):
    path = save(network(1), tmp_path / "net.toml")
    for file in tmp_path.iterdir():
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))  # as git does on Windows
    save(load("xor"), path)
    assert load(save(network(2), path)).circuit == network(2)


@pytest.mark.parametrize("edited", ["net.toml", "net.inner.toml", "net.h.weights.csv"])
def test_an_edit_is_kept_unless_forced(edited, tmp_path):
    path = save(network(1), tmp_path / "net.toml")
    with (tmp_path / edited).open("a") as file:
        file.write("# mine\n")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"{edited}: someone wrote or edited this file"):
        save(network(2), path)
    assert contents(tmp_path) == before
    assert load(save(network(2), path, force=True)).circuit == network(2)
