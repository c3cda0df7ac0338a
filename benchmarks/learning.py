"""Accuracy and area of `learn`, beside logistic regression and its route to hardware."""

import logging
import re
import tempfile
import time
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import learning_peer as peer
from benchmarks.pages import DOCS, publish, table
from benchmarks.speed import COMMAND, measured
from mcp2hdl import Options, learn, to_verilog
from mcp2hdl.learning.dataset import from_arrays, split

Case = tuple[str, pd.DataFrame, np.ndarray, dict[str, Any]]

_QUICK = ("breast_cancer", "wine", "iris")
_LABEL_FIRST = ("house-votes-84",)
_WITH_HEADER = ("optdigits",)
_ID_FIRST = ("breast-cancer-wisconsin",)


def _case(name: str) -> Case:
    """One of scikit-learn's tables, or a file without a header whose last column is the label."""
    name, _, limit = name.partition("@")
    source, _, hidden = name.partition("+")
    choices = {key: int(value) for key, value in (("hidden", hidden), ("max_luts", limit)) if value}
    title = Path(source).stem + "".join(f", `--{key.replace('_', '-')} {n}`" for key, n in choices.items())
    if not Path(source).is_file():
        rows, labels = getattr(datasets, f"load_{source}")(return_X_y=True, as_frame=True)
        return title, rows, labels.to_numpy(), choices
    stem = Path(source).stem
    cells = pd.read_csv(
        source, header=None, skiprows=int(stem in _WITH_HEADER), na_values="?", skipinitialspace=True
    )
    labels = cells.pop(cells.columns[0 if stem in _LABEL_FIRST else -1])
    rows = cells.iloc[:, int(stem in _ID_FIRST) :].add_prefix("c")
    return title, rows, pd.factorize(labels, sort=True)[0], choices


def _measure(case: Case, splits: int, with_peer: bool) -> list[list[str]]:
    name, rows, labels, choices = case
    numbers, models, figures, tried = pd.get_dummies(rows).to_numpy(float), [], [], []
    for seed in range(splits):
        train, test = split(labels, 0.2, seed)
        start = time.process_time()
        labelled = rows.assign(label=labels)
        learned = learn(
            labelled.iloc[train],
            "label",
            test=labelled.iloc[test],
            seed=seed,
            raw_inputs=True,
            target="ice40",
            **choices,
        )
        seconds = time.process_time() - start
        regression = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(max_iter=1000))
        reference = regression.fit(numbers[train], labels[train]).score(numbers[test], labels[test])
        assert learned.test is not None
        models.append(learned.spec.circuit)
        figures.append((learned.test.baseline, reference, learned.test.accuracy, learned.luts, seconds))
        if with_peer:
            data = from_arrays(rows, labels)
            tried.append(
                [peer.quantisations(data.select(train), data.select(test), each) for each in (False, True)]
            )
    baseline, reference, accuracy, luts, seconds = np.mean(figures, axis=0)
    line = [name, f"{baseline:.1%}", f"{reference:.1%}", f"{accuracy:.1%}", f"{luts:,.0f}", f"{seconds:.1f}"]
    if not with_peer:
        return [line]
    typical, lines = int(abs(np.array(figures)[:, 3] - luts).argmin()), []
    ours = peer.ice40_cells(to_verilog(models[typical], Options(target="ice40")), "classifier", [True])
    for ranges, by_split in zip(("usual", "narrowed"), zip(*tried, strict=True), strict=True):
        widths, held = peer.fewest_bits(by_split, accuracy)
        theirs = peer.peer_cells(by_split[typical][widths][0])
        sizes = f"{widths[0]}, {widths[1]}", f"{held:.1%}", f"{theirs:,}", f"{ours / theirs:.2f}"
        lines.append([*line, f"{ours:,}", ranges, *sizes])
    return lines


def _large_table() -> str:
    """The whole command, on a CSV file."""
    rows, labels = datasets.make_classification(100_000, 100, n_informative=20, random_state=0)
    cells, lines = pd.DataFrame(rows).add_prefix("c").assign(label=labels).round(4), []
    for count in 10_000, 100_000:
        with tempfile.TemporaryDirectory() as folder:
            cells[:count].to_csv(Path(folder, "large.csv"), index=False)
            words = [*COMMAND, "learn", "large.csv", "--label", "label"]
            seconds, megabytes, printed = measured(words, Path(folder))
        ((luts, accuracy),) = re.findall(r"Area: ([\d,]+).*Held out: .*?\((.*?)\)", printed, re.DOTALL)
        lines.append([f"{count:,}", f"{seconds:.0f}", f"{megabytes:,.0f}", accuracy, luts])
    return table(["rows", "CPU seconds", "peak memory, MB", "held-out accuracy", "LUTs"], lines)


@click.command()
@click.argument("names", nargs=-1)
@click.option(
    "--splits", default=10, show_default=True, help="Seeded, stratified 80:20 splits of each table."
)
@click.option("--peer", "with_peer", is_flag=True, help="Also synthesise ours and alkaid's.")
@click.option("--large", is_flag=True, help="Time a generated table of 100,000 rows instead.")
@click.option("--docs", is_flag=True, help="Write the result of --large into the docs.")
def main(names: tuple[str, ...], splits: int, with_peer: bool, large: bool, docs: bool) -> None:
    """Learn each table, and print means over the splits.

    A name is one of scikit-learn's tables (breast_cancer, digits, iris, wine), or a CSV file with no header
    and the label last. NAME+32 asks for 32 hidden neurons, and NAME@50 for at most 50 LUTs.
    """
    logging.disable(logging.WARNING)
    if large:
        publish({"Large tables": _large_table()}, DOCS / "learning-figures.md" if docs else None)
        return
    heads = ["table", "majority", "logistic regression", "mcp2hdl", "LUTs", "CPU seconds"]
    heads += [
        "our cells",
        "peer's ranges",
        "peer's bits",
        "peer's accuracy",
        "peer's cells",
        "ratio",
    ] * with_peer
    click.echo(f"| {' | '.join(heads)} |\n|---{'|--:' * (len(heads) - 1)}|")
    for name in names or _QUICK:
        for line in _measure(_case(name), splits, with_peer):
            click.echo(f"| {' | '.join(line)} |")


if __name__ == "__main__":
    main()
