"""Clock rate and results per second per LUT on ECP5: --pipeline beside plain Verilog and alkaid's pipelines.

\b
    python -m benchmarks.pipelining                  one small neuron
    python -m benchmarks.pipelining --all --docs     the tables of docs/pipelining.md

Settings are chosen with the placer's first seed, and each clock rate is then the median over three seeds.
A design counts once it is checked and routed. This needs the 'benchmarks' extra.
"""

import contextlib
import statistics
from functools import partial
from typing import Any

from benchmarks.command import benchmark
from benchmarks.measure import Build, our_design, peer_design
from benchmarks.pages import DOCS, publish, shown, table
from benchmarks.peers import alkaid, plain
from benchmarks.workloads import Workload
from mcp2hdl import InputError, Options

_SEEDS = 1, 2, 3
_MODERATE_MEGAHERTZ = 200
_ALKAID_START = {"stages": 12, "fuse": False, "xls": False, "lut4": False, "carry": True}
_ALKAID_CHANGES = (
    {"lut4": True},
    {"carry": False},
    {"xls": True},
    {"fuse": True},
    {"stages": 8},
    {"stages": 16},
)
"""Each is tried in turn, and kept if it helps. The stages are for each layer."""


def median_rate(build: Build) -> float:
    rates = [rate for seed in _SEEDS if (rate := build.megahertz(seed))]
    if len(rates) < len(_SEEDS) or not build.counts():
        raise InputError(f"{build.design.name} is wrong, or does not route, for {build.design.workload.name}")
    return statistics.median(rates)


def _merit(build: Build) -> float:
    return (build.megahertz() or 0) / build.cells()


def ours(workload: Workload, megahertz: float) -> Build:
    return Build(our_design(workload, Options("ecp5", megahertz=megahertz)), "ecp5")


def our_deepest(workload: Workload) -> Build:
    """The highest rate that the compiler accepts, in steps of 10 MHz."""
    for megahertz in range(400, _MODERATE_MEGAHERTZ, -10):
        with contextlib.suppress(InputError):
            return ours(workload, megahertz)
    return ours(workload, _MODERATE_MEGAHERTZ)


def _alkaid(workload: Workload, stages: int, fuse: bool, xls: bool, lut4: bool, carry: bool) -> Build:
    stages *= len(workload.layers)
    solver: dict[str, Any] = {"binary_lut_width": 4} if lut4 else {"binary_lut": False}
    name = "alkaid" + " lut4" * lut4 + " unfused" * (not fuse) + " xls" * xls + f", {stages} stages"
    generate = partial(alkaid, stages=stages, fuse=fuse, xls=xls, **solver)
    return Build(peer_design(workload, name, generate, stages + 1), "ecp5", carry)


def alkaids_best(workload: Workload) -> Build:
    """Deeper networks take long to route, so they get the setting that the search finds for tern64x32."""
    if len(workload.layers) > 1:
        return _alkaid(workload, stages=8, fuse=False, xls=True, lut4=False, carry=False)
    settings: dict[str, Any] = _ALKAID_START
    best = _alkaid(workload, **settings)
    for change in _ALKAID_CHANGES:
        tried = _alkaid(workload, **settings | change)
        if _merit(tried) > _merit(best) and tried.counts():
            best, settings = tried, settings | change
    return best


def plain_registered(workload: Workload) -> Build:
    generate = partial(plain, registered=True)
    return Build(peer_design(workload, "plain, registered", generate, len(workload.layers) + 1), "ecp5")


def results_table(workloads: list[Workload]) -> str:
    rows = []
    for workload in workloads:
        baseline, rival = plain_registered(workload), alkaids_best(workload)
        for build in baseline, rival, ours(workload, _MODERATE_MEGAHERTZ), our_deepest(workload):
            design, rate, size = build.design, median_rate(build), build.size()
            name = design.name.replace(" --target ecp5", "") + ", no carry chains" * (not build.infer_carry)
            per_lut, rivals = rate / build.cells(), median_rate(rival) / rival.cells()
            figures = design.latency, size["cells"], size["flip_flops"], rate
            relative = (
                shown(rate / median_rate(baseline), 2),
                shown(1000 * per_lut),
                shown(per_lut / rivals, 2),
            )
            rows.append([workload.name, name, *map(shown, figures), *relative])
    header = "workload", "design", "latency", "LUT4s", "flip-flops", "MHz", "times plain"
    return table([*header, "thousand results/s per LUT4", "times alkaid"], rows)


@benchmark(__doc__, quick=("maj31",), full=("maj255", "tern64x32", "mlp"))
def main(workloads: list[Workload], docs: bool) -> None:
    publish({"Measured on ECP5": results_table(workloads)}, DOCS / "pipelining.md" if docs else None)


if __name__ == "__main__":
    main()
