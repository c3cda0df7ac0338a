"""Accuracy and area of `learn`, beside logistic regression and its route to hardware."""

import logging
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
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
from mcp2hdl import Options, learn, to_verilog
from mcp2hdl.learning.dataset import from_arrays, split

Case = tuple[str, pd.DataFrame, np.ndarray, dict[str, Any]]

_QUICK = ("breast_cancer", "wine", "iris")
_LABEL_FIRST = ("house-votes-84",)
_ID_FIRST = ("breast-cancer-wisconsin",)


def _case(name: str) -> Case:
    """One of scikit-learn's tables, or a file without a header whose last column is the label."""
    source, _, hidden = name.partition("+")
    choices = {"hidden": int(hidden)} if hidden else {}
    if not Path(source).is_file():
        rows, labels = getattr(datasets, f"load_{source}")(return_X_y=True, as_frame=True)
        return name, rows, labels.to_numpy(), choices
    stem, table = Path(source).stem, pd.read_csv(source, header=None, na_values="?", skipinitialspace=True)
    labels = table.pop(table.columns[0 if stem in _LABEL_FIRST else -1])
    rows = table.iloc[:, int(stem in _ID_FIRST) :].add_prefix("c")
    return stem + f"+{hidden}" * bool(hidden), rows, pd.factorize(labels, sort=True)[0], choices


def _measure(case: Case, splits: int, with_peer: bool) -> list[str]:
    name, rows, labels, choices = case
    numbers, models, figures, tried = pd.get_dummies(rows).to_numpy(float), [], [], []
    for seed in range(splits):
        train, test = split(labels, 0.2, seed)
        start = time.process_time()
        table = rows.assign(label=labels)
        learned = learn(
            table.iloc[train],
            "label",
            test=table.iloc[test],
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
            tried.append(peer.quantisations(data.select(train), data.select(test)))
    baseline, reference, accuracy, luts, seconds = np.mean(figures, axis=0)
    line = [name, f"{baseline:.1%}", f"{reference:.1%}", f"{accuracy:.1%}", f"{luts:,.0f}", f"{seconds:.1f}"]
    if with_peer:
        typical = int(abs(np.array(figures)[:, 3] - luts).argmin())
        ours = peer.ice40_cells(to_verilog(models[typical], Options(target="ice40")), "classifier", [True])
        widths, held = peer.fewest_bits(tried, accuracy)
        theirs = peer.peer_cells(tried[typical][widths][0])
        line += [
            f"{ours:,}",
            f"{widths[0]}, {widths[1]}",
            f"{held:.1%}",
            f"{theirs:,}",
            f"{ours / theirs:.2f}",
        ]
    return line


def _large_table() -> Iterator[str]:
    """From a CSV file. Memory is the peak of what Python and NumPy allocate, in a run of its own."""
    yield "| rows of 100 columns | CPU seconds | memory, MB | accuracy | LUTs |\n|--:|--:|--:|--:|--:|"
    rows, labels = datasets.make_classification(100_000, 100, n_informative=20, random_state=0)
    for count in 10_000, 100_000:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "large.csv")
            pd.DataFrame(rows).add_prefix("c").assign(label=labels)[:count].round(4).to_csv(file, index=False)
            start = time.process_time()
            learned = learn(file, "label")
            seconds = time.process_time() - start
            tracemalloc.start()
            learn(file, "label")
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        assert learned.test is not None
        result = f"{learned.test.accuracy:.1%} | {learned.luts:,}"
        yield f"| {count:,} | {seconds:.0f} | {peak / 1e6:.0f} | {result} |"


@click.command()
@click.argument("names", nargs=-1)
@click.option(
    "--splits", default=10, show_default=True, help="Seeded, stratified 80:20 splits of each table."
)
@click.option("--peer", "with_peer", is_flag=True, help="Also synthesise ours and alkaid's.")
@click.option("--large", is_flag=True, help="Time a generated table of 100,000 rows instead.")
def main(names: tuple[str, ...], splits: int, with_peer: bool, large: bool) -> None:
    """Learn each table, and print means over the splits.

    A name is one of scikit-learn's tables (breast_cancer, digits, iris, wine), or a CSV file with no header
    and the label last. NAME+32 asks for 32 hidden neurons.
    """
    logging.disable(logging.WARNING)
    if large:
        for line in _large_table():
            click.echo(line)
        return
    heads = ["table", "majority", "logistic regression", "mcp2hdl", "LUTs", "CPU seconds"]
    heads += ["our cells", "peer's bits", "peer's accuracy", "peer's cells", "ratio"] * with_peer
    click.echo(f"| {' | '.join(heads)} |\n|---{'|--:' * (len(heads) - 1)}|")
    for name in names or _QUICK:
        click.echo(f"| {' | '.join(_measure(_case(name), splits, with_peer))} |")


if __name__ == "__main__":
    main()
