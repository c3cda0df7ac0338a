import pytest

from mcp2hdl.importers import import_file


@pytest.fixture(autouse=True)
def quick_checks(need, monkeypatch):
    need(module="onnx")
    monkeypatch.setattr("mcp2hdl.importers.networks.check._SAMPLED_ROWS", 200)
    monkeypatch.setattr("mcp2hdl.importers.networks.check._MAX_EXHAUSTIVE_ROWS", 256)


@pytest.fixture
def qonnx(need):
    need(module="qonnx")


@pytest.fixture
def imported(tmp_path):
    """imported(chain, **options): import and save a generated graph, which must pass its own check."""

    def run(chain, **options):
        result = import_file(chain.save(tmp_path), tmp_path / "net.toml", **options)
        assert result.check.passed, result.check
        return result

    return run
