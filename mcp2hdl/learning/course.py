"""The whole course of learning: read, split, fit on the training rows, score the spec, and save it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..collector import collector_paused
from ..diagnostics import InputError, Problem, import_extra
from ..encoder import ColumnKey, DataTable, read_table
from ..files import real_path, write_files
from ..reference import evaluate
from ..spec import Spec, check_replaceable, save
from .assembly import Frame
from .classic import fit_classic
from .confusion import Score
from .cost import measured_luts
from .dataset import FEW_ROWS, Dataset, labelled, split
from .perceptron import fit_perceptron
from .plots import check_picture, picture
from .results import Fit, Learned
from .screening import useful_columns
from .settings import Settings
from .thresholds import loss_curve, trials
from .variables import codes_of
from .words import rule_in_words

FilePath = str | os.PathLike[str]

TEST_FRACTION = 0.2


def learn(
    data: Any,
    label: ColumnKey,
    output: FilePath | None = None,
    *,
    test: Any = None,
    test_fraction: float | None = None,
    header: bool | None = None,
    ignore: ColumnKey | Sequence[ColumnKey] = (),
    keep: ColumnKey | Sequence[ColumnKey] = (),
    sweep: bool = False,
    plot: FilePath | None = None,
    force: bool = False,
    **choices: Any,
) -> Learned:
    """Learn a spec from a table (a file, a data frame or an array), and save it if `output` is given.

    The rows of `test`, or else a stratified `test_fraction` of `data`, are only scored. `ignore` drops
    columns, and `keep` holds on to those that look like IDs. `sweep` measures the area of every size that
    was tried. `plot` names a picture to write. The other keywords are those of `Settings`.
    """
    settings = Settings(**choices)
    if test_fraction is not None and not 0 <= test_fraction < 1:
        raise InputError(f"the test fraction is at least 0 and below 1, not {test_fraction}")
    if sweep and settings.method in ("classic", "perceptron"):
        raise InputError(f"the {settings.method} method has one fixed size, so there is nothing to sweep")
    _check_destinations(output, plot, (data, test), force)
    ignore, keep = ([each] if isinstance(each, str | int) else list(each) for each in (ignore, keep))
    table = read_table(data, header, [key for key in (label, *ignore, *keep) if isinstance(key, str)])
    label = table[label].key
    training = labelled(table, table[label])
    if test is None:
        if test_fraction is None:
            # A table this small is a truth table or a toy, and every row of it is needed.
            test_fraction = 0 if len(training) < FEW_ROWS and settings.method != "classic" else TEST_FRACTION
        rows, held = split(training.targets, test_fraction, settings.seed)
        training, testing = training.select(rows), training.table.select(held)
    else:
        testing = read_table(test, table.names is not None if table.file else header)
        testing = testing.select(testing.rows_with_labels(testing[label]))
    keys = useful_columns(table, training.table, [table[key] for key in (label, *ignore)], keep)
    name = Path(output).stem if output else "classifier"
    frame = Frame(name, (), training.labels, label, len(table.columns), settings.raw_inputs)
    fit = fit_rows(training, keys, frame, settings, sweep or plot is not None)
    learned = _report(fit, training, testing, settings)
    drawn = {Path(plot): picture(learned, Path(plot))} if plot else {}
    if output:
        save(learned.spec, Path(output), force=force, comment=_comment(learned))
    write_files(drawn)
    return learned


def fit_rows(
    data: Dataset, keys: Sequence[ColumnKey], frame: Frame, settings: Settings, sweep: bool = False
) -> Fit:
    if settings.method == "classic":
        return fit_classic(data, keys, frame, settings)
    if settings.method == "perceptron":
        return fit_perceptron(data, keys, frame, settings)
    with collector_paused():
        import_extra("sklearn", "learn")
        from .selection import fit_sized

    return fit_sized(data, keys, frame, settings, sweep)


def _check_destinations(output: FilePath | None, plot: FilePath | None, sources: tuple, force: bool) -> None:
    """Refuse before the training, not after it."""
    if plot:
        check_picture(Path(plot))
    if output:
        check_replaceable(Path(output), force=force)
    taken = [real_path(Path(each)) for each in sources if isinstance(each, str | os.PathLike)]
    for path in map(Path, filter(None, (output, plot))):
        if real_path(path) in taken:
            raise InputError(
                Problem("this file is in use as data or as another output; give a new name", path)
            )
        taken.append(real_path(path))


def _report(fit: Fit, training: Dataset, testing: DataTable, settings: Settings) -> Learned:
    """Scores come from the spec itself, by the path that `predict` takes."""
    circuit, encoder = fit.frame.assemble(fit.model)
    labels, row_weights = fit.frame.labels, training.row_weights(settings.class_weight)
    majority = labels.index(training.labels[np.bincount(training.targets).argmax()])

    def score(table: DataTable) -> Score:
        given = encoder.indices(evaluate(circuit, encoder.encode(table, circuit)))
        return Score.of(labels, encoder.truth(table), given, majority)

    if not fit.trials and len(labels) == 2:
        sums = fit.model.sums(codes_of(fit.frame.variables, training.table))[0].astype(int)
        thresholds = np.union1d(np.union1d(sums, sums + 1), -fit.model.bias)
        fit = replace(fit, trials=trials(sums, training.targets == 1, row_weights, thresholds))
    return Learned(
        Spec(circuit, replace(encoder, losses=loss_curve(fit.trials) or None)),
        settings.method,
        rule_in_words(fit.model, fit.frame),
        score(training.table),
        score(testing) if len(testing) else None,
        measured_luts(circuit, settings.target),
        int(-fit.model.bias[0]) if len(labels) == 2 else None,
        fit.trials,
        fit.sweep,
        fit.remarks,
    )


def _comment(learned: Learned) -> str:
    scores = [f"Training: {learned.train.summary}"]
    if learned.test:
        scores.append(f"Held out: {learned.test.summary}")
    return "\n".join([f"Learned by the {learned.method} method.", *scores, "", learned.rule])
