"""Code the training rows, with each number's range narrowed to where the label is in doubt.

A model reads only the top few bits of a number. They say more where none of the range is spent on rows
that are plain anyway.
"""

from collections.abc import Sequence

import numpy as np

from ..encoder import ColumnKey
from ..encoder.columns import Floats
from .dataset import Dataset
from .rows import Rows
from .scorer import softmax
from .settings import Settings
from .teacher import Regression
from .variables import codes_of, fixed_point, variables_of

_PILOT_ROWS = 5000
_PILOT_STRENGTH = 0.3
_TAILS = np.array([0.03, 0.01])
_HARM = 0.002
"""The share by which moving one end of a range may raise the regression's loss."""
_FEWEST_BITS = 5
_PLAIN_SHARE = 0.1
_WORTH_NARROWING = 0.85


def focused_rows(data: Dataset, keys: Sequence[ColumnKey], settings: Settings) -> Rows:
    variables = variables_of(data, keys, settings.input_bits)
    if not variables:
        data.table.fail("no column is left to learn from")
    codes, weights = codes_of(variables, data.table), data.row_weights(settings.class_weight)
    ternary = settings.method == "ternary"
    rows = Rows(variables, codes, data.targets, weights, len(data.labels), ternary, settings.seed)
    for index, span in _narrower_spans(rows.sample(_PILOT_ROWS)):
        variables[index] = fixed_point(data.table[variables[index].column], span, settings.input_bits)
        codes[:, index] = codes_of([variables[index]], data.table)[:, 0]
    return rows


def _narrower_spans(rows: Rows) -> list[tuple[int, tuple[float, float]]]:
    """For the variables that gain by one: a span that holds nearly all the errors of a regression."""
    regression = Regression(rows).fit(_PILOT_STRENGTH)
    scores, slopes = regression.scores(rows.codes), regression.slopes
    doubt = rows.weights * abs(softmax(scores) - rows.chances).sum(axis=0)
    doubt += _PLAIN_SHARE * doubt.mean()

    def loss(scores: Floats, which: np.ndarray) -> float:
        truth = softmax(scores)[rows.targets[which], np.arange(len(which))]
        return float(-rows.weights[which] @ np.log(truth + 1e-3))

    allowed = _HARM * loss(scores, np.arange(len(rows)))

    def is_harmless(index: int, low: int, high: int) -> bool:
        moves = rows.codes[:, index].clip(low, high) - rows.codes[:, index]
        moved = np.flatnonzero(moves)
        before = scores[:, moved]
        return loss(before + np.outer(slopes[:, index], moves[moved]), moved) - loss(before, moved) < allowed

    spans = []
    for index, variable in enumerate(rows.variables):
        if variable.shape.bits < _FEWEST_BITS:
            continue
        shares, top = [_TAILS, 1 - _TAILS], variable.shape.highest
        lows, highs = np.quantile(rows.codes[:, index], shares, weights=doubt, method="inverted_cdf").tolist()
        low = next((each for each in lows if is_harmless(index, each, top)), 0)
        high = next((each for each in highs if is_harmless(index, 0, each)), top)
        if 0 < high - low < _WORTH_NARROWING * top:
            spans.append((index, (variable.value_at(low), variable.value_at(high + 1))))
    return spans
