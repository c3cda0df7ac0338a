"""Rosenblatt's rule on the textbook's bits: after a mistake, move the weights by that row's inputs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..diagnostics import counted
from ..encoder import ColumnKey
from ..progress import progress
from .assembly import Frame
from .classic import textbook_bits
from .dataset import Dataset
from .model import Model, values_of
from .results import Fit
from .settings import Settings
from .variables import codes_of

_ROW_VISITS = 200_000
_PASSES_SHOWN = 20


def fit_perceptron(data: Dataset, keys: Sequence[ColumnKey], frame: Frame, settings: Settings) -> Fit:
    variables, features = textbook_bits(data, keys, settings)
    codes, row_weights = codes_of(variables, data.table), data.row_weights(settings.class_weight)
    bits = np.column_stack([values_of(features, codes).T, np.ones(len(data))])
    two = len(data.labels) == 2
    weights = np.zeros((1 if two else len(data.labels), bits.shape[1]))
    random, passes = np.random.RandomState(settings.seed), int(np.clip(_ROW_VISITS // len(data), 3, 1000))
    mistakes, kept, fewest = list[int](), None, np.inf
    with progress("perceptron", passes, "pass") as bar:
        while len(mistakes) < passes and 0 not in mistakes[-1:]:
            mistakes.append(0)
            for row in random.permutation(len(data)):
                scores, truth = weights @ bits[row], data.targets[row]
                if (given := int(scores[0] >= 0 if two else scores.argmax())) != truth:
                    mistakes[-1] += 1
                    if two:
                        weights[0] += (truth - given) * bits[row]
                    else:
                        weights[truth] += bits[row]
                        weights[given] -= bits[row]
            # The rule never settles on rows that no neuron separates, so the best pass is kept.
            model = Model.of_used(features, weights[:, :-1], weights[:, -1])
            if two:
                model = model.with_best_threshold(codes, data.targets.astype(float), row_weights)
            if (errors := row_weights @ (model.predict(codes) != data.targets)) <= fewest:
                kept, fewest = model, errors
            bar.update()
    assert kept is not None
    shown = ", ".join(map(str, mistakes[:_PASSES_SHOWN])) + ", ..." * (len(mistakes) > _PASSES_SHOWN)
    ending = f"It had not settled after {len(mistakes)} passes; the best of them is kept."
    if not mistakes[-1]:
        ending = f"It settled after {counted(sum(mistakes), 'correction')}."
    return Fit(kept, replace(frame, variables=variables), remarks=(f"Mistakes in each pass: {shown}", ending))
