"""The benchmarks' own rules: what counts, and what is remembered."""

import json

import pytest

from benchmarks import measure, pages, peers
from benchmarks.measure import Build, Design, our_design, smallest
from benchmarks.workloads import at_least, chosen, random_network
from mcp2hdl import InputError, Options, tools

NETWORK = random_network("small", (9, 4, 2), largest=3)


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(measure, "CACHE", tmp_path / "cache")


@pytest.mark.parametrize("registered", [False, True])
def test_plain_verilog_passes_the_check_at_its_latency(registered):
    assert Design(NETWORK, "plain", peers.plain(NETWORK, registered), 3 * registered).is_right()


def test_a_wrong_latency_fails_the_check():
    assert not Design(NETWORK, "plain", peers.plain(NETWORK, True), latency=2).is_right()


def test_a_smaller_design_that_is_wrong_or_does_not_route_is_passed_over(monkeypatch):
    workload = at_least("vote", 4, 7)
    wrong = Design(workload, "wrong", peers.plain(at_least("vote", 5, 7)))
    stuck = Design(workload, "stuck", peers.plain(workload))
    right = our_design(workload, Options("ice40"))
    monkeypatch.setattr(Build, "cells", lambda build: [wrong, stuck, right].index(build.design))
    monkeypatch.setattr(Build, "megahertz", lambda build: None if build.design is stuck else 100)
    assert smallest([Build(design, "ice40") for design in (right, stuck, wrong)]).design is right
    assert smallest([Build(wrong, "xc7")]) is None


def test_results_are_remembered_and_failures_are_not():
    def fail():
        raise tools.ToolError("out of time")

    with pytest.raises(tools.ToolError):
        measure.remembered(fail, "key")
    assert [measure.remembered(lambda n=n: n, key) for n, key in enumerate(("key", "key", "other"))] == [
        0,
        0,
        2,
    ]


def test_workloads_come_from_a_folder(tmp_path):
    (tmp_path / "mlp.json").write_text(json.dumps([{"W": [[1, -1]], "T": [1]}]), encoding="utf-8")
    assert [each.inputs for each in chosen(("mlp", "file:mlp"), tmp_path)] == [64, 2]
    assert [each.inputs for each in chosen((), tmp_path)] == [2]
    (tmp_path / "bad.json").write_text('[{"W": [[1], [1, 2]]}]', encoding="utf-8")
    with pytest.raises(InputError, match=r"bad\.json: this is not a list of layers"):
        chosen((), tmp_path)


def test_a_table_replaces_only_the_one_under_its_heading(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# One\n\ntext\n\n## Two\n\ntext\n\n| old |\n|---|\n\n| kept |\n", encoding="utf-8")
    pages.publish({"Two": pages.table(["a"], [[1]])}, page)
    assert page.read_text(encoding="utf-8").endswith("text\n\n| a |\n| --- |\n| 1 |\n\n| kept |\n")
    with pytest.raises(InputError, match="no table under the heading 'One'"):
        pages.publish({"One": "| a |\n"}, page)
