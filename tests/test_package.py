import subprocess
import sys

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
