"""The check must catch each fault that importers of networks have had."""

from dataclasses import replace

import numpy as np
import pytest

from mcp2hdl.importers import import_file
from tests.onnx_graphs import Chain

HERE = "mcp2hdl.importers.networks"


def network(scale):
    generator = np.random.default_rng(0)
    chain = Chain(12).op("Sub", 0.3).bipolar().dense(generator.normal(size=(12, 8)), 1, scale)
    return chain.normalise(generator, 8, 3 * scale).bipolar().dense(generator.normal(size=(8, 4)), 1, scale)


def spoil(monkeypatch, module, function, change):
    real = getattr(pytest.importorskip(f"{HERE}.{module}"), function)
    monkeypatch.setattr(
        f"{HERE}.{module}.{function}", lambda *args, **options: change(real(*args, **options))
    )


@pytest.mark.parametrize("scale", [1, 0.1])
@pytest.mark.parametrize(
    ("module", "function", "change", "named"),
    [
        (
            "tracing",
            "fold",
            lambda it: replace(it, thresholds=it.thresholds + np.eye(8, 1, -5, int)),
            "h1[5]",
        ),
        ("tracing", "quantise", lambda it: replace(it, rule=replace(it.rule, cuts=((0.3000001,),))), "x["),
        (
            "ending",
            "order_scores",
            lambda it: replace(it, biases=it.biases + np.array([0, 0, 2, 0])),
            "winning",
        ),
    ],
)
def test_a_fault_is_found_and_nothing_is_written(
    cli, tmp_path, monkeypatch, scale, module, function, change, named
):
    path = network(scale).save(tmp_path)
    assert import_file(path).check.strength == "sampled"
    spoil(monkeypatch, module, function, change)
    result = cli("import", path, "-o", "net.toml")
    assert result.exit_code == 1 and "failed: " in result.stdout and named in result.stdout
    assert not (tmp_path / "net.toml").exists()


def test_wrong_scores_are_found_even_where_the_winner_is_right(tmp_path, monkeypatch):
    spoil(monkeypatch, "ending", "order_scores", lambda it: replace(it, biases=it.biases + 1))
    assert "a score" in import_file(network(1).save(tmp_path), scores=True).check.detail


def test_few_inputs_are_checked_exhaustively(imported):
    check = imported(Chain(5).op("Sign").dense(np.eye(5))).check
    assert (check.strength, check.rows) == ("exhaustive", 3**5)
