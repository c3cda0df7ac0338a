"""Put seeded faults into written Verilog, and see that the prover passes none that changes the function.

\b
  python -m benchmarks.mutation

In a small design, exhaustive simulation decides whether a fault changes the function. In a wide one it
does if any vector fails, whether sampled or the prover's own. Exits with 1 if such a fault is proved.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import click
import numpy as np

from benchmarks.faults import edited, off_by_one, read_together, small_designs, wide_designs
from benchmarks.pages import DOCS, publish, table
from mcp2hdl.checking.comparison import THOROUGH, Comparison
from mcp2hdl.checking.model import stimulus_of, with_controls
from mcp2hdl.checking.subject import Subject
from mcp2hdl.circuit import Circuit
from mcp2hdl.gateware import export
from mcp2hdl.lower import lower
from mcp2hdl.netlist import Hardware
from mcp2hdl.options import TARGET_NAMES, Options
from mcp2hdl.progress import progress
from mcp2hdl.prove import prove
from mcp2hdl.readback import Gates

STYLES = {name: Options(target=name) for name in TARGET_NAMES} | {"textbook": Options(textbook=True)}
_UNIFORM_VECTORS, _TICKS = 10_240, 16


@dataclass(frozen=True)
class Outcome:
    """`status` is the prover's. `uniform` and `directed` say whether such vectors alone catch the fault."""

    kind: str
    status: str
    changes: bool
    uniform: bool
    directed: bool


def judged(
    kind: str, circuit: Circuit, gates: Gates, hints: Hardware, small: bool, seconds: float
) -> Outcome | None:
    """None for a fault that is named as the file is read, such as a loop, and so never reaches the prover."""
    subject = Subject(circuit, hardware=hints, gates=gates)
    if subject.faults():
        return None
    proof, comparison = prove(circuit, gates, hints, seconds), Comparison(subject)
    if proof.candidates and comparison.replay(stimulus_of(circuit, proof.candidates)) is None:
        raise AssertionError(f"the counterexample to {kind} does not fail")
    ticks, rng = _TICKS if subject.ports.controls else 1, np.random.default_rng(0)
    bits = rng.integers(0, 2, (ticks, comparison.width, _UNIFORM_VECTORS // ticks), np.uint8)
    uniform = comparison.try_runs(np.array([with_controls(tick) for tick in bits])) is not None
    directed = comparison.sample(THOROUGH // 8) is not None
    changes = uniform or directed or proof.status == "refuted"
    if small and not changes:
        failure, everything = comparison.exhaust(100 * THOROUGH)
        if failure is None and not everything:
            raise AssertionError("a small design is too large to try every input")
        changes = failure is not None
    return Outcome(kind, proof.status, changes, uniform, directed)


def outcomes(
    circuit: Circuit, options: Options, count: int, small: bool, seconds: float = 20
) -> Iterator[Outcome]:
    """Edits of the text, and a weight and a threshold off by one.

    Those two are proved with the hints of the right circuit, and with their own, which fit them perfectly.
    """
    rng, hardware = random.Random(f"{options} {circuit.flat.size}"), lower(circuit, options)
    cases = [(kind, text, hardware) for kind, text in edited(export(hardware), count, rng)]
    for kind, attribute in ("a weight off by one", "weights"), ("a threshold off by one", "thresholds"):
        wrong = lower(off_by_one(circuit, attribute, rng), options)
        if wrong.circuit.output_shapes == circuit.output_shapes:
            cases.append((kind, export(wrong), wrong))
    for (kind, _, hints), gates in zip(cases, read_together([text for _, text, _ in cases]), strict=True):
        found = judged(kind, circuit, gates, hints, small, seconds)
        if found and hints is not hardware and prove(circuit, gates, hardware, seconds).status == "proved":
            found = replace(found, status="proved")
        if found:
            yield found


def groups() -> Iterator[tuple[Circuit, Options, bool]]:
    for options in STYLES.values():
        yield from ((circuit, options, True) for circuit in small_designs().values())
        yield small_designs()["clocked"], replace(options, stages=2, clock_enable=True), True
        yield from ((circuit, options, False) for circuit in wide_designs().values())
        yield wide_designs()["deep"], replace(options, stages=2), False


def _row(name: str, found: list[Outcome]) -> list[object]:
    changed = [each for each in found if each.changes]
    said, harmless = (Counter(e.status for e in found if e.changes == changes) for changes in (True, False))
    shares = (
        f"{sum(getattr(e, way) for e in changed) / max(1, len(changed)):.1%}"
        for way in ("uniform", "directed")
    )
    counts = len(changed), said["proved"], said["refuted"], said["unknown"]
    return [name, f"{len(found):,}", *counts, *shares, harmless["proved"], harmless["unknown"]]


@click.command(help=__doc__)
@click.option("--edits", default=24, show_default=True, help="Faults in the text of each design.")
@click.option("--docs", is_flag=True, help="Write the results into the docs.")
def main(edits: int, docs: bool) -> None:
    rows: dict[str, list[Outcome]] = defaultdict(list)
    sizes: dict[str, list[Outcome]] = defaultdict(list)
    with progress("mutating", len(list(groups())), "design") as bar:
        for circuit, options, small in groups():
            for outcome in outcomes(circuit, options, edits, small):
                rows[outcome.kind].append(outcome)
                for name in "in small designs" if small else "in wide designs", "all":
                    sizes[name].append(outcome)
            bar.update()
    sizes["all"] = sizes.pop("all")
    header = ["fault", "faults", "change the function", "of those: proved", "refuted", "unknown"]
    header += ["caught by uniform vectors", "by verify's vectors", "of the rest: proved", "unknown"]
    text = table(header, (_row(name, found) for name, found in (rows | sizes).items()))
    publish({"Seeded faults": text}, DOCS / "proofs.md" if docs else None)
    if any(each.changes and each.status == "proved" for each in sizes["all"]):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
