import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from mcp2hdl.cli import main

# Tests run side by side, and BLAS threads that spin would slow them all. NumPy is not loaded yet.
os.environ.setdefault("OMP_NUM_THREADS", "1")

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def need():
    """need("iverilog") or need(module="onnx"): skip without it, except in CI, which installs them all."""

    def check(*programs, module=None):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        for program in programs:
            if shutil.which(program) is None:
                give_up(f"{program} is not on PATH")
        if module is not None:
            try:
                __import__(module)
            except ImportError:
                give_up(f"{module} is not installed")

    return check


@pytest.fixture(scope="session")
def outside():
    """outside("data/pla"): a path among the public files that are kept beside the project, not in it."""

    def find(relative):
        path = ROOT.parent / "shared" / relative
        if not path.exists():
            pytest.skip(f"the outside file {relative} is not here")
        return path

    return find


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """cli("build", spec): run a command in an empty folder. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
