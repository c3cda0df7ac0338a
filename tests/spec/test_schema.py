import json
import tomllib
from pathlib import Path

import jsonschema
import pytest

from mcp2hdl import save, spec_schema
from mcp2hdl.encoder import rules, toml_form
from mcp2hdl.examples import example_paths
from mcp2hdl.spec.circuit_tables import SECTIONS
from mcp2hdl.spec.element_tables import KEYS
from tests.random_circuits import random_circuit

HERE = Path(__file__).parent
SCHEMA = spec_schema()
VALIDATOR = jsonschema.Draft4Validator(SCHEMA)


def faults(path):
    return [each.message for each in VALIDATOR.iter_errors(tomllib.loads(path.read_text(encoding="utf-8")))]


def test_the_command_prints_a_valid_schema(cli):
    printed = json.loads(cli("schema").stdout)
    jsonschema.Draft4Validator.check_schema(printed)
    assert printed == SCHEMA


def test_it_has_just_the_keys_of_the_reader():
    sections, rule = SCHEMA["properties"], SCHEMA["definitions"]["rule"]["properties"]
    assert set(sections) == set(SECTIONS)
    for kind, (keys, required) in KEYS.items():
        table = sections[kind]["additionalProperties"]
        assert (set(table["properties"]), set(table["required"])) == (set(keys), set(required))
    assert set(sections["encoder"]["properties"]) == set(toml_form._TOP)
    assert (set(rule), rule["rounding"]["enum"]) == (set(toml_form._RULE), list(rules.ROUNDINGS))


def test_it_accepts_what_the_reader_does(tmp_path):
    for seed in range(10):
        save(random_circuit(seed, clocked=True), tmp_path / f"{seed}.toml")
    for path in [*example_paths().values(), *tmp_path.glob("*.toml"), *HERE.glob("format_1/*.toml")]:
        assert faults(path) == [], path


@pytest.mark.parametrize(
    "name", ["misspelt_keys", "inhibit", "wrong_types", "missing_keys", "newer_format", "unnamed_neuron"]
)
def test_it_refuses_wrong_keys_and_types(name):
    assert faults(HERE / "bad" / f"{name}.toml")
