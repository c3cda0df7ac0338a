"""Models in floating point, for small models to imitate.

A teacher's chances say more than the labels do, and it can label made-up rows, so a model of a few coarse
terms fits the boundary rather than the noise of the few rows near it.
"""

import warnings

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ..encoder.columns import Floats, Indices
from .model import Singles
from .rows import Rows
from .scorer import softmax
from .variables import Codes

_REGRESSION_CELLS = 2e7
_FOREST_CELLS = 1e6
_TREES = 40
_KERNEL_ROWS = 1600
_KERNEL_SHARPNESS = (0.4, 2.0)
_ROWS_AT_ONCE = 256


class Regression:
    """Logistic regression, which is the best that one layer of weights can do."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows.sample(max(2000, _REGRESSION_CELLS / len(rows.variables) / rows.classes))
        self.centre, spread = self.rows.codes.mean(axis=0), self.rows.codes.std(axis=0)
        # A floor on the spread keeps a column that seldom moves from being blown up.
        floor = np.where(rows.highest > 1, 0.2, 0.5) * rows.highest
        self.spread = np.maximum(spread, np.minimum(floor, 4 * spread + 0.5))
        self.model = LogisticRegression(max_iter=200, warm_start=True)

    def scaled(self, codes: Codes) -> Singles:
        return (codes.astype(np.float32) - self.centre.astype(np.float32)) / self.spread.astype(np.float32)

    def fit(self, strength: float) -> "Regression":
        rows = self.rows
        # scikit-learn 1.10 replaces C with its inverse, alpha.
        penalty = {"alpha": 1 / strength} if hasattr(self.model, "alpha") else {"C": strength}
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.model.set_params(**penalty).fit(self.scaled(rows.codes), rows.targets, rows.weights)
        return self

    def scores(self, codes: Codes) -> Floats:
        raw = (self.model.coef_ @ self.scaled(codes).T + self.model.intercept_[:, None]).astype(float)
        return np.vstack([0 * raw, raw]) if len(raw) == 1 else raw

    @property
    def slopes(self) -> Floats:
        """What a step of each code adds to each class's score."""
        slopes = self.model.coef_ / self.spread
        return np.vstack([0 * slopes, slopes]) if len(slopes) == 1 else slopes

    def chances(self, codes: Codes) -> Floats:
        return softmax(self.scores(codes))

    def predict(self, codes: Codes) -> Indices:
        return self.scores(codes).argmax(axis=0)


class Kernels:
    """Gaussian kernel ridge regressions, a broad and a sharp one.

    They share their distances and work in single precision, at a fifth of the time of `KernelRidge`.
    """

    def __init__(self, inputs: Singles, wanted: Floats, row_weights: Floats) -> None:
        self.unit = 1 / np.sqrt(inputs.var(axis=0).sum() + 1e-3)
        self.anchors = inputs * self.unit
        nearness, self.weights = self._nearness(inputs), []
        for sharpness in _KERNEL_SHARPNESS:
            gram = _kernel(nearness, sharpness)
            gram[np.diag_indices_from(gram)] += (0.15 * sharpness * row_weights.mean() / row_weights).clip(
                1e-2
            )
            factors = cho_factor(gram.T, overwrite_a=True, check_finite=False)
            self.weights.append(cho_solve(factors, wanted.T.astype(np.float32), check_finite=False))

    def _nearness(self, inputs: Singles) -> Singles:
        """Minus the squared distance from each row to each anchor."""
        inputs = inputs * self.unit
        nearness = 2 * inputs @ self.anchors.T
        nearness -= np.einsum("rv,rv->r", inputs, inputs)[:, None]
        nearness -= np.einsum("av,av->a", self.anchors, self.anchors)
        return nearness

    def scores(self, inputs: Singles) -> Singles:
        """By kernel, class and example."""
        parts = map(self._nearness, np.array_split(inputs, len(inputs) // _ROWS_AT_ONCE + 1))
        pairs = list(zip(_KERNEL_SHARPNESS, self.weights, strict=True))
        return np.dstack([[(_kernel(part, sharp) @ weights).T for sharp, weights in pairs] for part in parts])


def _kernel(nearness: Singles, sharpness: float) -> Singles:
    """The floor keeps products out of the subnormal numbers, which are slow."""
    powers = sharpness * nearness
    return np.exp(powers.clip(-20, 0, out=powers), out=powers)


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
        self.kernels = Kernels(regression.scaled(some.codes), some.chances - 1 / rows.classes, some.weights)

    def reliance(self) -> Floats:
        """How much the regression and the forest depend on each variable."""
        regression = self.regression
        sway = np.linalg.norm(regression.model.coef_, axis=0) * regression.scaled(regression.rows.codes).std(
            axis=0
        )
        return sway / (sway.sum() + 1e-12) + self.forest.feature_importances_

    def votes(self, codes: Codes) -> Floats:
        """Scores by member, class and example."""
        forest = np.log(self.forest.predict_proba(codes).T + 0.02)
        kernels = 4 * self.kernels.scores(self.regression.scaled(codes))
        return np.array([self.regression.scores(codes), forest, *kernels])


def best_blend(votes: Floats, targets: Indices, row_weights: Floats) -> Floats:
    """The proportions with the lowest log loss, for votes on rows that the members did not learn from."""
    truth = targets, np.arange(len(targets))

    def loss(blend: Floats) -> tuple[float, Floats]:
        chances = softmax(np.tensordot(blend, votes, 1))
        total = -row_weights @ np.log(chances[truth] + 1e-300) + blend @ blend / 2
        chances[truth] -= 1
        return float(total), np.tensordot(votes, chances * row_weights, 2) + blend

    return minimize(loss, np.full(len(votes), 0.3), jac=True, bounds=[(0, None)] * len(votes)).x
