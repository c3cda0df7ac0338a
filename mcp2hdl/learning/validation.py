"""Folds of the training rows, each with its own teachers, and how well models do on the rows held back."""

import copy
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..encoder.columns import Floats, Indices
from .candidates import bit_features
from .dataset import FEW_ROWS, shuffled_by_class
from .model import Feature
from .rows import Rows
from .scorer import softmax
from .teacher import Committee, Regression, best_blend
from .variables import Codes

_FOLDS = 5
_ENOUGH_HELD_ROWS = 1400
_SCOUTED_ROWS = 200
_CLASS_FITS = 20
_MOST_VARIABLES = 400
_ROWS_FOR_CUTS = 20_000
_PROBES = 1200
_STRENGTHS = (0.01, 0.1, 0.3, 1, 3, 10, 100, 1000)


class Mistakes(NamedTuple):
    """The weight of the held rows that a model gets wrong, and what the committee expects it to lose."""

    wrong: float
    regret: float


class Fold:
    def __init__(self, training: Rows, held: Rows, blend: Floats | None = None) -> None:
        self.training, self.held, self.blend, self.regression = training, held, blend, Regression(training)

    @property
    def is_whole(self) -> bool:
        return self.held is self.training

    @cached_property
    def committee(self) -> Committee:
        return Committee(self.training, self.regression)

    @cached_property
    def chosen(self) -> list[int]:
        """The variables that models may read: of a very wide table, those that the teachers lean on most."""
        if len(self.training.variables) <= _MOST_VARIABLES:
            return list(range(len(self.training.variables)))
        return sorted(np.argsort(-self.committee.reliance(), kind="stable")[:_MOST_VARIABLES].tolist())

    @cached_property
    def bits(self) -> list[Feature]:
        return bit_features(self.training.sample(_ROWS_FOR_CUTS), self.chosen)

    def best_chances(self, codes: Codes) -> Floats:
        assert self.blend is not None
        return softmax(np.tensordot(self.blend, self.committee.votes(codes), 1))

    @cached_property
    def probes(self) -> tuple[Codes, Floats, Floats]:
        """The held rows and made-up ones close to them, with the committee's chances and their weights."""
        held = self.held
        extra, near = held.made_up(_PROBES * self.training.leave_gaps, held.reach / 2)
        codes, weights = np.vstack([held.codes, extra]), np.append(held.weights, held.weights[near])
        # A penalised teacher is too modest, and would make straying from it look cheaper than it is.
        sharpened = self.best_chances(codes) ** 2
        return codes, sharpened / sharpened.sum(axis=0), weights * held.weights.sum() / weights.sum()

    def mistakes(self, predict: Callable[[Codes], Indices]) -> Mistakes:
        codes, chances, weights = self.probes
        given = predict(codes)
        wrong = self.held.weights @ (given[: len(self.held)] != self.held.targets)
        return Mistakes(wrong, weights @ (chances.max(axis=0) - chances[given, np.arange(len(codes))]))


class Validation:
    """Five folds, or as few of them as give a steady estimate on a large table.

    A table of very few rows, such as a truth table, is its own one fold: there is nothing to hold back.
    """

    def __init__(self, rows: Rows) -> None:
        spare = np.flatnonzero(np.bincount(rows.targets)[rows.targets] > 1)  # no class may vanish from a fold
        self.rows, self.holds_back = rows, len(spare) >= FEW_ROWS
        self._folds = self._split(spare) if self.holds_back else [Fold(rows, rows)]
        self.targets = np.concatenate([fold.held.targets for fold in self._folds])
        self.weights = np.concatenate([fold.held.weights for fold in self._folds])
        self.shares = self.weights / self.weights.sum()
        self._tune_regression()
        votes = np.dstack([fold.committee.votes(fold.held.codes) for fold in self._folds])
        self._blend = best_blend(votes, self.targets, self.weights)
        for fold in self._folds:
            fold.blend = self._blend
        self.best_chances = softmax(np.tensordot(self._blend, votes, 1))
        # Each class takes a fit of its own, so a table of many classes tries its models on fewer folds.
        self.folds = self._folds[: max(2, _CLASS_FITS // rows.classes - 2)]
        self.scouts = min(len(self.folds), 1 if len(self.folds[0].held) >= _SCOUTED_ROWS else 2)
        scouts = self.folds[: self.scouts]
        self.scouts_suffice = scouts == self.folds or sum(len(fold.held) for fold in scouts) >= _SCOUTED_ROWS
        self._missed = self.best_chances.argmax(axis=0) != self.targets
        self.error_rate = float(self.shares @ self._missed)
        self.linear_merit = self.judge([fold.mistakes(fold.regression.predict) for fold in scouts])[1]
        self.best_merit = 1 - self._on_first(self.scouts)[2] / self._on_first(self.scouts)[1]

    def _split(self, spare: Indices) -> list[Fold]:
        rows, parts = self.rows, np.full(len(self.rows), -1)
        parts[spare] = shuffled_by_class(rows.targets[spare], rows.seed) % _FOLDS
        telling = min(len(rows), 4 * (len(rows) - np.bincount(rows.targets).max()))
        used = int(np.clip(np.rint(_ENOUGH_HELD_ROWS * _FOLDS / telling), 1, _FOLDS))
        return [Fold(rows.select(parts != part), rows.select(parts == part)) for part in range(used)]

    def _tune_regression(self) -> None:
        """Weaken its penalty for as long as the held rows' log loss falls."""
        lowest = np.inf
        for strength in _STRENGTHS:
            earlier = [copy.deepcopy(fold.regression.model) for fold in self._folds]
            chances = np.hstack(
                [fold.regression.fit(strength).chances(fold.held.codes) for fold in self._folds]
            )
            loss = -self.shares @ np.log(chances[self.targets, np.arange(len(self.targets))] + 1e-3)
            if loss > 0.997 * lowest:
                for fold, model in zip(self._folds, earlier, strict=True):
                    fold.regression.model = model
                return
            lowest, self._strength, self.linear_chances = loss, strength, chances

    @cached_property
    def whole(self) -> Fold:
        """All the rows, for the model that is kept."""
        fold = Fold(self.rows, self.rows, self._blend)
        fold.regression.fit(self._strength)
        return fold

    def lead(self) -> tuple[float, float]:
        """By how much the committee's accuracy beats the regression's, and the standard error of that."""
        best, linear = (
            each.argmax(axis=0) == self.targets for each in (self.best_chances, self.linear_chances)
        )
        return float(self.shares @ best - self.shares @ linear), float(
            np.sqrt(self.shares**2 @ (best != linear))
        )

    def _on_first(self, folds: int) -> tuple[int, float, float]:
        """How many rows these folds hold back, their weight, and that of the committee's mistakes."""
        count = sum(len(fold.held) for fold in self.folds[:folds])
        return count, self.weights[:count].sum(), self.weights[:count] @ self._missed[:count]

    def noise(self, folds: int) -> float:
        """The standard error of an accuracy on the first folds."""
        return float(np.sqrt(max(self.error_rate, 0.02) / self._on_first(folds)[0]))

    def judge(self, mistakes: Sequence[Mistakes]) -> tuple[float, float]:
        """The accuracy on the first folds, and a steadier figure to rank by.

        A few hundred labels cannot tell two good models apart, so the committee's chances count too.
        """
        wrong, regret = np.sum(mistakes, axis=0)
        count, total, missed = self._on_first(len(mistakes))
        trust = min(0.7 if self.rows.leave_gaps else 0.5, 1000 / count)
        expected = wrong + self.holds_back * trust * (missed + regret - wrong)
        # A model that beats the committee beyond doubt is judged by the labels.
        proven = wrong + np.sqrt((missed + wrong) * total / count) / 2
        return float(1 - wrong / total), float(
            1 - (min(expected, proven) if wrong < missed / 2 else expected) / total
        )
