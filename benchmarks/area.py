"""Area on each family, clock rate on ECP5 and time to generate: mcp2hdl beside its peers.

\b
    python -m benchmarks.area                  one small neuron
    python -m benchmarks.area --all --docs     the tables and plots of docs/area.md
    python -m benchmarks.area --folder DIR     each workload in a folder

A design counts once it is checked and, on iCE40 and ECP5, routed. This needs the 'benchmarks' extra.
"""

import itertools
import statistics
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks import plots
from benchmarks.command import benchmark
from benchmarks.measure import Build, Design, builds, our_design, peer_design, smallest, timed
from benchmarks.pages import DOCS, MISSING, publish, ratio, shown, table
from benchmarks.peers import peers_for, plain
from benchmarks.workloads import Workload, seeded
from mcp2hdl import Options, to_verilog
from mcp2hdl.options import GOALS

FAMILIES = {"ice40": "iCE40", "ecp5": "ECP5", "xc7": "7-series (estimate)"}
_FINALISTS = 2


@dataclass(frozen=True)
class Contest:
    """Our design and the smallest of any peer, on one family. None is a design that does not count."""

    ours: Build | None
    peer: Build | None

    @property
    def times_smaller(self) -> float | None:
        return ratio(_cells(self.peer), _cells(self.ours))


Results = dict[Workload, dict[str, Contest]]


def _cells(build: Build | None) -> int | None:
    return build.cells() if build else None


def _rate(build: Build | None) -> float | None:
    return build.megahertz() if build else None


def _ours(workload: Workload, options: Options) -> Build | None:
    return smallest(builds(our_design(workload, options), options.target))


def _plain(workload: Workload) -> Build | None:
    """With carry chains, as `synth_ecp5 -nowidelut` builds it: the baseline for the clock rate."""
    return smallest([Build(peer_design(workload, "plain", plain), "ecp5")])


def _peers(workload: Workload) -> list[Design]:
    return [peer_design(workload, name, generate) for name, generate in peers_for(workload).items()]


def _ice40_cells(design: Design) -> int:
    return min(build.cells() for build in builds(design, "ice40"))


def smallest_peer(workload: Workload, family: str) -> Build | None:
    """Synthesis is slow, so for a layer only the peers that do best on iCE40 go on to the other families."""
    peers = _peers(workload)
    if family != "ice40" and not workload.is_one_neuron:
        peers.sort(key=_ice40_cells)
        peers = list(itertools.islice(filter(Design.is_right, peers), _FINALISTS))
    return smallest([build for peer in peers for build in builds(peer, family)])


def contest(workload: Workload, family: str, effort: float) -> Contest:
    return Contest(_ours(workload, Options(family, effort=effort)), smallest_peer(workload, family))


def area_table(results: Results, families: tuple[str, ...]) -> str:
    rows = [
        [workload.name, workload.description]
        + [
            f"{shown(_cells(each.peer))} / {shown(_cells(each.ours))} = **{shown(each.times_smaller, 2)}**"
            for each in contests.values()
        ]
        for workload, contests in results.items()
    ]
    if layers := [contests for workload, contests in results.items() if not workload.is_one_neuron]:
        ratios = [[contests[family].times_smaller for contests in layers] for family in families]
        means = [statistics.geometric_mean(each) if all(each) else None for each in ratios]
        rows.append(["layers and networks", "geometric mean", *(f"**{shown(each, 2)}**" for each in means)])
    return table(["workload", "is", *(FAMILIES[family] for family in families)], rows)


def peers_table(results: Results, families: tuple[str, ...]) -> str:
    rows = [
        [workload.name, *(each.peer.design.name if each.peer else MISSING for each in contests.values())]
        for workload, contests in results.items()
    ]
    return table(["workload", *(FAMILIES[family] for family in families)], rows)


def generating_times(workload: Workload, effort: float) -> tuple[float, float, float]:
    """Ours, alkaid's at the setting that is smallest on iCE40, and alkaid's quickest. None is remembered."""
    settings = {name: each for name, each in peers_for(workload).items() if name.startswith("alkaid")}
    seconds = {name: timed(generate, workload)[1] for name, generate in settings.items()}
    best = min((each for each in _peers(workload) if each.name in settings), key=_ice40_cells)
    ours = timed(to_verilog, workload.circuit(), Options("ecp5", effort=effort))[1]
    return ours, seconds[best.name], min(seconds.values())


def speed_table(results: Results, effort: float) -> str:
    rows = []
    for workload, contests in results.items():
        ours, peer, baseline = contests["ecp5"].ours, contests["ecp5"].peer, _rate(_plain(workload))
        rates = (
            shown(_rate(ours)),
            shown(baseline),
            shown(ratio(baseline, _rate(ours)), 2),
            shown(_rate(peer)),
        )
        times = generating_times(workload, effort)
        rows.append([workload.name, *rates, *(shown(each, 2) for each in times)])
    header = "workload", "mcp2hdl, MHz", "plain, MHz", "plain / mcp2hdl", "smallest peer, MHz"
    return table([*header, "mcp2hdl, s", "smallest alkaid, s", "quickest alkaid, s"], rows)


def curve(workload: Workload, peer: Build | None, effort: float) -> dict[str, Build | None]:
    goals = {goal: _ours(workload, Options("ecp5", goal=goal, effort=effort)) for goal in GOALS}
    return goals | {"plain": _plain(workload), "smallest peer": peer}


def curve_table(curves: dict[str, dict[str, Build | None]]) -> str:
    rows = [
        [name, *(f"{shown(_cells(build))} at {shown(_rate(build))}" for build in points.values())]
        for name, points in curves.items()
    ]
    return table(["workload", *(f"`--goal {goal}`" for goal in GOALS), "plain", "smallest peer"], rows)


@benchmark(__doc__, quick=("maj31",), full=tuple(seeded()))
@click.option("--family", "families", type=click.Choice(list(FAMILIES)), multiple=True, help="[default: all]")
@click.option("--effort", type=float, default=1, help="mcp2hdl's --effort.")
@click.option(
    "--curve",
    "on_curve",
    metavar="NAME",
    multiple=True,
    default=("tern64x32", "bin64x32"),
    show_default=True,
    help="Which of the workloads to measure under each --goal.",
)
def main(
    workloads: list[Workload], families: tuple[str, ...], effort: float, on_curve: tuple[str, ...], docs: bool
) -> None:
    families = tuple(dict.fromkeys(families or FAMILIES))
    results = {each: {family: contest(each, family, effort) for family in families} for each in workloads}
    tables = {"Area": area_table(results, families), "The smallest peer": peers_table(results, families)}
    folder = DOCS if docs else Path("build")
    ratios = {
        FAMILIES[family]: {each.name: contests[family].times_smaller for each, contests in results.items()}
        for family in families
    }
    plots.ratios(ratios, folder / "area.svg")
    if "ecp5" in families:
        tables["Clock rate and time to generate"] = speed_table(results, effort)
        curves = {
            each.name: curve(each, contests["ecp5"].peer, effort)
            for each, contests in results.items()
            if each.name in on_curve
        }
        if curves:
            tables["Area against depth"] = curve_table(curves)
            plots.curves(curves, folder / "area-curve.svg")
    publish(tables, DOCS / "area.md" if docs else None)


if __name__ == "__main__":
    main()
