import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import click
import pytest

import mcp2hdl
from mcp2hdl.cli import main

COMMANDS = main.list_commands(click.Context(main))


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_s_help_has_an_example(cli, name):
    assert f"mcp2hdl {name}" in cli(name, "--help").stdout.partition("Example")[2]


def test_help_loads_nothing_heavy():
    code = "import sys, mcp2hdl.cli as c; c.main(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "Commands:" in loaded
    assert not {"numpy", "amaranth", "pandas", "tqdm"} & set(loaded.split())


@pytest.mark.parametrize("name", dir(mcp2hdl))
def test_each_public_name_is_there_or_names_its_extra(name):
    try:
        assert getattr(mcp2hdl, name).__doc__
    except mcp2hdl.InputError as error:
        assert "extra" in str(error)


def test_names_survive_another_locale_and_the_working_folder_is_not_imported(tmp_path):
    (tmp_path / "click.py").write_text("raise SystemExit(9)")
    (tmp_path / "a.toml").write_text('inputs = ["陈"]\noutputs = ["陈"]', encoding="utf-8")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": ""}
    command = [sys.executable, "-m", "mcp2hdl", "table", "a.toml"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=True)
    assert done.stdout.decode().startswith("陈,")


@pytest.mark.skipif(sys.platform != "linux", reason="needs the C locale and /dev/full")
def test_an_ascii_locale_finds_files_with_accents_and_a_full_output_is_an_error(tmp_path):
    (tmp_path / "ä.csv").write_text("1,1")
    spec = 'inputs = {x = 2}\noutputs = ["y"]\nlayer.y = {from = "x", weights = "ä.csv", thresholds = 1}'
    (tmp_path / "größe.toml").write_text(spec, encoding="utf-8")
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run = partial(subprocess.run, [sys.executable, "-m", "mcp2hdl", "table", "größe.toml"], cwd=tmp_path)
    assert run(env=environment, capture_output=True).stdout == b"x,y\n0,0\n1,1\n2,1\n3,1\n"
    with Path("/dev/full").open("w") as full:
        done = run(stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "error: No space left on device\n")


def test_an_interrupt_is_not_taken_for_wrong_hardware(cli, monkeypatch):
    monkeypatch.setattr("mcp2hdl.tabulation.table_chunks", Mock(side_effect=KeyboardInterrupt))
    assert cli("table", "xor").exit_code == 130
