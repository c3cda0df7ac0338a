"""A logistic regression in floating point, for small models to imitate.

Its chances say more than the labels do, and it can label made-up rows, so a model of a few coarse terms
fits the boundary rather than the noise of the few rows near it.
"""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ..encoder.columns import Floats, Indices
from .scores import softmax
from .variables import Codes, Variable

_JITTER = 0.35


class Teacher:
    def __init__(self, variables: Sequence[Variable], codes: Codes, classes: int) -> None:
        self.classes = classes
        self.highest = np.array([variable.shape.highest for variable in variables])
        self.centre = codes.mean(axis=0).astype(np.float32)
        # A floor on the spread keeps a column that seldom moves from being blown up.
        floor = np.where(self.highest > 1, 0.2, 0.5) * self.highest
        self.spread = np.maximum(codes.std(axis=0), np.minimum(floor, 4 * codes.std(axis=0) + 0.5))
        self.regression = LogisticRegression(max_iter=300, warm_start=True)

    def _scaled(self, codes: Codes) -> np.ndarray:
        return (codes.astype(np.float32) - self.centre) / self.spread.astype(np.float32)

    def fit(self, codes: Codes, targets: Indices, row_weights: Floats, strength: float) -> None:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.regression.set_params(C=strength).fit(self._scaled(codes), targets, row_weights)

    def chances(self, codes: Codes) -> Floats:
        """A row per class."""
        raw = self.regression.coef_ @ self._scaled(codes).T + self.regression.intercept_[:, None]
        scores = np.full((self.classes, len(codes)), -np.inf)
        scores[self.regression.classes_] = np.vstack([0 * raw, raw]) if len(raw) == 1 else raw
        return softmax(scores)

    def made_up(self, codes: Codes, count: int, random: np.random.RandomState) -> tuple[Codes, Indices]:
        """New rows, and the row that each is near. Each moves by part of the difference of two others."""
        near, one, other = np.arange(count) % len(codes), *random.randint(len(codes), size=(2, count))
        moves = _JITTER * (codes[one] - codes[other])
        moved = np.floor(codes[near] + moves + random.random_sample(moves.shape))
        return moved.clip(0, self.highest).astype(np.int32), near
