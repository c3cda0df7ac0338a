"""The textbook procedure: every weight 1, each column cut at its midpoint, and every threshold tried."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..circuit import Circuit
from ..diagnostics import InputError, printable
from ..encoder import ColumnKey, Cuts, read_table
from ..spec import Spec
from .assembly import Frame
from .dataset import Dataset, from_arrays
from .model import Feature, Model, values_of
from .results import Fit
from .screening import is_bit, is_numeric
from .settings import Settings
from .thresholds import Trial, trials
from .variables import Variable, category_bits, codes_of, finite, fixed_point, middle, plain_bit


def textbook_bits(
    data: Dataset, keys: Sequence[ColumnKey], settings: Settings
) -> tuple[list[Variable], list[Feature]]:
    """A bit that is set at or below the midpoint of each column's range, and bits for categories."""
    variables: list[Variable] = []
    cuts = {}
    for column in map(data.table.__getitem__, keys):
        if not is_numeric(column):
            bits = category_bits(column)
            if settings.method == "classic" and bits:
                # With equal weights, a bit for every category would add the same 1 to every row.
                leaning = (data.targets - data.targets.mean()) @ codes_of(bits, data.table)
                bits = [bits[leaning.argmax()]]
            variables += bits
        elif is_bit(column) or not finite(column).size:
            variables.append(plain_bit(column))
        else:
            span = float(finite(column).min()), float(finite(column).max())
            midpoint = float(f"{span[0] / 2 + span[1] / 2:.15g}")
            variable = Variable(
                column.key, Cuts((column.key,), "at_most", ((midpoint,),), missing=middle(column))
            )
            if settings.raw_inputs:
                variable = fixed_point(column, span, settings.input_bits)
                cuts[len(variables)] = int((midpoint - variable.grid.offset) / variable.grid.step) + 1
            variables.append(variable)
    return variables, [Feature(each, cuts.get(each, 0), each in cuts) for each in range(len(variables))]


def fit_classic(data: Dataset, keys: Sequence[ColumnKey], frame: Frame, settings: Settings) -> Fit:
    if len(data.labels) != 2:
        data.table.fail(
            f"one classic neuron tells 2 labels apart, not {len(data.labels)}; use another method"
        )
    variables, features = textbook_bits(data, keys, settings)
    sums = values_of(features, codes_of(variables, data.table)).sum(axis=0).astype(int)
    thresholds, weights = np.arange(len(features) + 1), data.row_weights(settings.class_weight)
    tried = [trials(sums, data.targets == fires, weights, thresholds) for fires in (0, 1)]
    best = [min(each, key=lambda trial: trial.loss) for each in tried]
    fires = int(best[1].loss <= best[0].loss)
    winner, loser = printable(data.labels[fires]), printable(data.labels[1 - fires])
    remarks = (
        f"b = {best[fires].threshold} has the lowest loss, {best[fires].loss:.10g}, with {winner} as the"
        " label that fires.",
        f"With {loser} firing, the lowest loss is {best[1 - fires].loss:.10g}.",
    )
    model = Model(tuple(features), np.ones((1, len(features)), int), np.array([-best[fires].threshold]))
    frame = replace(frame, variables=variables, labels=(data.labels[1 - fires], data.labels[fires]))
    return Fit(model, frame, trials=tried[fires], remarks=remarks)


class ClassicNeuron:
    """The 1943 neuron: it fires when at least `b` of its inputs are 1.

    Given `b`, it takes rows of bits. After `fit`, it takes raw rows like those it learned from, and has
    `trials`, the loss and accuracy of each b, and `spec`, which can be saved and built.
    """

    def __init__(self, b: int | None = None) -> None:
        self.b = b
        self.trials: tuple[Trial, ...] = ()
        self._fit: Fit | None = None

    def fit(self, X: Any, y: ArrayLike) -> Self:
        data = from_arrays(X, y)
        keys = [column.key for column in data.table.columns]
        frame = Frame("classic", (), data.labels, table_width=len(keys))
        self._fit = fit_classic(data, keys, frame, Settings("classic"))
        self.b, self.trials = int(-self._fit.model.bias[0]), self._fit.trials
        examples = np.unique(data.targets, return_index=True)[1]
        order = [examples[data.labels.index(label)] for label in self._fit.frame.labels]
        self._answers = np.asarray(y)[data.table.columns[0].lines[order] - 1]
        return self

    def model(self, x: Any) -> Any:
        """The number of inputs that are 1: of one row, or of each row of a table."""
        if np.ndim(x) == 1:
            return int(self.model([x])[0])
        if self._fit is not None:
            return codes_of(self._fit.frame.variables, read_table(x)).sum(axis=1)
        if not np.isin(x, (0, 1)).all():
            raise InputError("before `fit`, the inputs must be 0 or 1")
        return np.sum(x, axis=1, dtype=int)

    def predict(self, X: Any) -> Any:
        if self.b is None:
            raise InputError("the neuron has no threshold yet: call `fit`, or give `b`")
        fires = np.asarray(self.model(X) >= self.b).astype(int)
        return fires[()] if self._fit is None else self._answers[fires]

    @property
    def spec(self) -> Spec:
        if self._fit is None or self.b is None:
            raise InputError("the neuron has no inputs yet: call `fit`")
        return Spec(*self._fit.frame.assemble(replace(self._fit.model, bias=np.array([-self.b]))))

    @property
    def circuit(self) -> Circuit:
        return self.spec.circuit
