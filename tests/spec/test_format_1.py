"""The files in format_1/ are as the first release read and wrote them. Never change them."""

import shutil
from pathlib import Path

import pytest

from mcp2hdl import evaluate, format_csv, load, read_trace, save, unmet_expectations

FOLDER = Path(__file__).parent / "format_1"


@pytest.mark.parametrize("name", ["written.toml", "saved.toml"])
def test_it_opens_and_means_the_same(name):
    spec, run = load(FOLDER / name), FOLDER / "run.csv"
    inputs = read_trace(run, spec.circuit.inputs, clocked=True)
    assert format_csv(inputs.beside(evaluate(spec.circuit, inputs))) == run.read_text()
    assert unmet_expectations(spec) == []
    assert spec.encoder.labels == ("low", "middle", "high")


def test_its_checksums_still_show_that_nobody_edited_it(tmp_path):
    folder = shutil.copytree(FOLDER, tmp_path / "copy")
    assert load(save(load("xor"), folder / "saved.toml")) == load("xor")
