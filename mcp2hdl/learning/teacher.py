"""Models in floating point, for small models to imitate.

A teacher's chances say more than the labels do, and it can label made-up rows, so a model of a few coarse
terms fits the boundary rather than the noise of the few rows near it.
"""

import warnings

import numpy as np
from scipy.optimize import minimize
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression

from ..encoder.columns import Floats, Indices
from .rows import Rows
from .scores import softmax
from .variables import Codes

_REGRESSION_CELLS = 2e7
_FOREST_CELLS = 1e6
_TREES = 40
_KERNEL_ROWS = 1600
_KERNEL_SHARPNESS = (0.4, 2.0)
_ROWS_AT_ONCE = 4000


class Regression:
    """Logistic regression, which is the best that one layer of weights can do."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows.sample(max(2000, _REGRESSION_CELLS / len(rows.variables) / rows.classes))
        self.centre, spread = self.rows.codes.mean(axis=0), self.rows.codes.std(axis=0)
        # A floor on the spread keeps a column that seldom moves from being blown up.
        floor = np.where(rows.highest > 1, 0.2, 0.5) * rows.highest
        self.spread = np.maximum(spread, np.minimum(floor, 4 * spread + 0.5))
        self.model = LogisticRegression(max_iter=200, warm_start=True)

    def scaled(self, codes: Codes) -> np.ndarray:
        return (codes.astype(np.float32) - self.centre.astype(np.float32)) / self.spread.astype(np.float32)

    def fit(self, strength: float) -> "Regression":
        rows = self.rows
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.model.set_params(C=strength).fit(self.scaled(rows.codes), rows.targets, rows.weights)
        return self

    def scores(self, codes: Codes) -> Floats:
        raw = (self.model.coef_ @ self.scaled(codes).T + self.model.intercept_[:, None]).astype(float)
        return np.vstack([0 * raw, raw]) if len(raw) == 1 else raw

    def chances(self, codes: Codes) -> Floats:
        return softmax(self.scores(codes))


class Committee:
    """The regression, a forest and two kernel machines, whose scores are blended.

    It shows whether anything beats one layer on this table, and teaches hidden neurons where something does.
    """

    def __init__(self, rows: Rows, regression: Regression) -> None:
        self.regression = regression
        some = rows.sample(np.clip(_FOREST_CELLS / len(rows.variables), 2000, 10_000))
        tried = min(int(0.4 * len(rows.variables)) + 1, 30)
        self.forest = ExtraTreesClassifier(
            _TREES, min_samples_split=4, max_features=tried, random_state=rows.seed
        )
        self.forest.fit(some.codes, some.targets, some.weights)
        some = rows.sample(_KERNEL_ROWS)
        inputs, wanted = regression.scaled(some.codes).astype(float), some.chances.T - 1 / rows.classes
        variance, weights = inputs.var(axis=0).sum() + 1e-3, some.weights / some.weights.mean()
        self.kernels = [
            KernelRidge(0.15 * sharpness, kernel="rbf", gamma=sharpness / variance).fit(
                inputs, wanted, weights
            )
            for sharpness in _KERNEL_SHARPNESS
        ]

    def reliance(self) -> Floats:
        """How much the regression and the forest depend on each variable."""
        regression = self.regression
        sway = np.linalg.norm(regression.model.coef_, axis=0) * regression.scaled(regression.rows.codes).std(
            axis=0
        )
        return sway / (sway.sum() + 1e-12) + self.forest.feature_importances_

    def votes(self, codes: Codes) -> Floats:
        """Scores by member, class and example."""
        return np.dstack(
            [self._votes(part) for part in np.array_split(codes, len(codes) // _ROWS_AT_ONCE + 1)]
        )

    def _votes(self, codes: Codes) -> Floats:
        inputs = self.regression.scaled(codes).astype(float)
        kernels = [4 * kernel.predict(inputs).T for kernel in self.kernels]
        return np.array(
            [self.regression.scores(codes), np.log(self.forest.predict_proba(codes).T + 0.02), *kernels]
        )


def best_blend(votes: Floats, targets: Indices, row_weights: Floats) -> Floats:
    """The proportions with the lowest log loss, for votes on rows that the members did not learn from."""
    truth = targets, np.arange(len(targets))

    def loss(blend: Floats) -> tuple[float, Floats]:
        chances = softmax(np.tensordot(blend, votes, 1))
        total = -row_weights @ np.log(chances[truth] + 1e-300) + blend @ blend / 2
        chances[truth] -= 1
        return float(total), np.tensordot(votes, chances * row_weights, 2) + blend

    return minimize(loss, np.full(len(votes), 0.3), jac=True, bounds=[(0, None)] * len(votes)).x
