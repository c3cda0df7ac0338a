import json
from pathlib import Path

import numpy as np
import pytest

from benchmarks.workloads import random_network
from mcp2hdl import Options, build, evaluate
from tests.random_circuits import random_inputs


@pytest.mark.parametrize(
    "options",
    [Options(stream=True), Options("ice40", beat=8, stages=3), Options(beat=16, fold=(4, 8))],
    ids=str,
)
def test_an_outside_client_in_icarus(tmp_path, need, monkeypatch, options):
    need("iverilog", module="cocotbext.axi")
    from cocotb_tools.runner import get_results, get_runner

    circuit = random_network("axi", (21, 10), 0.4).circuit()
    made, inputs = build(circuit, tmp_path, options, verify=False), random_inputs(circuit, 16)
    design = made.design

    def frames(trace, width):
        bits = np.pad(trace.matrix(), [(0, 0), (0, -trace.matrix().shape[1] % width)])
        return [row.tobytes().hex() for row in np.packbits(bits, axis=1, bitorder="little")]

    case = {"rows": frames(inputs, design.taken), "results": frames(evaluate(circuit, inputs), design.given)}
    case |= {"latency": design.latency, "ticks": design.ticks_per_result}
    (tmp_path / "case.json").write_text(json.dumps(case))
    monkeypatch.syspath_prepend(Path(__file__).parent)
    runner, sources = (
        get_runner("icarus"),
        [each for each in made.files if each.name in ("top.v", "top_cells.v")],
    )
    runner.build(sources=sources, hdl_toplevel="top", build_dir=tmp_path, timescale=("1ns", "1ps"))
    environment = {"CASE": str(tmp_path / "case.json"), "COCOTB_REWRITE_ASSERTION_FILES": ""}
    assert get_results(runner.test("axi_client", "top", extra_env=environment)) == (1, 0)
