"""The learners as a scikit-learn classifier."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, validate_data

from ..circuit import Circuit
from ..diagnostics import InputError
from ..encoder import DataTable, read_table
from ..spec import Spec
from .assembly import Frame
from .course import fit_rows
from .dataset import MAX_CLASSES, Dataset
from .screening import useful_columns
from .settings import Settings
from .variables import codes_of
from .words import rule_in_words


class ThresholdClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of adders and comparators. The parameters are those of `Settings`, with `random_state` for
    its seed. It takes arrays and data frames, with categories and missing values, and learns from every row.

    After `fit`, `spec_` can be saved and built, `circuit_` is its circuit, and `rule_` says it in words.
    """

    def __init__(
        self,
        method: str = "integer",
        *,
        hidden: int | str = "auto",
        class_weight: str | Mapping[Any, float] | None = None,
        max_luts: int | None = None,
        raw_inputs: bool = False,
        input_bits: int | None = None,
        target: str = "generic",
        random_state: int | None = 0,
    ) -> None:
        self.method = method
        self.hidden = hidden
        self.class_weight = class_weight
        self.max_luts = max_luts
        self.raw_inputs = raw_inputs
        self.input_bits = input_bits
        self.target = target
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = self.method != "classic"
        tags.classifier_tags.poor_score = self.method in ("classic", "perceptron")
        return tags

    def fit(self, X: Any, y: ArrayLike) -> Self:
        choices = self.get_params()
        settings = Settings(seed=choices.pop("random_state") or 0, **choices)
        y = validate_data(self, y=y)
        table = self._table(X, fitting=True)
        check_consistent_length(table.columns[0].values, y)
        check_classification_targets(y)
        self.classes_, targets = np.unique(y, return_inverse=True)
        if not 2 <= len(self.classes_) <= MAX_CLASSES:
            raise InputError(f"y has {len(self.classes_)} class(es); learning takes from 2 to {MAX_CLASSES}")
        if self.method == "classic" and len(self.classes_) > 2:
            raise InputError("Only binary classification is supported by the classic method")
        labels = tuple(self.classes_.tolist())
        frame = Frame("classifier", (), labels, table_width=len(table.columns), raw_inputs=self.raw_inputs)
        self._fit = fit_rows(
            Dataset(table, labels, targets), useful_columns(table, table, ()), frame, settings
        )
        self.spec_ = Spec(*self._fit.frame.assemble(self._fit.model))
        self.rule_ = rule_in_words(self._fit.model, self._fit.frame)
        return self

    @property
    def circuit_(self) -> Circuit:
        return self.spec_.circuit

    def decision_function(self, X: Any) -> np.ndarray:
        """The hardware's scores. With two classes: the sum less the threshold, plus a half."""
        check_is_fitted(self)
        model, frame = self._fit.model, self._fit.frame
        scores = model.sums(codes_of(frame.variables, self._table(X))).T + model.bias
        if len(self.classes_) > 2:
            return scores
        return (scores[:, 0] + 0.5) * (1 if frame.labels[1] == self.classes_[1] else -1)

    def predict(self, X: Any) -> np.ndarray:
        scores = self.decision_function(X)
        return self.classes_[scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0).astype(int)]

    def _table(self, X: Any, fitting: bool = False) -> DataTable:
        rows = X
        if not isinstance(X, pd.DataFrame):
            rows = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
            if rows.dtype == object and not any(isinstance(cell, str) for cell in rows.flat):
                rows = rows.astype(float)
        validate_data(self, X, reset=fitting, skip_check_array=True)
        names = getattr(self, "feature_names_in_", range(self.n_features_in_))
        return read_table(pd.DataFrame(rows).set_axis(names, axis=1))
