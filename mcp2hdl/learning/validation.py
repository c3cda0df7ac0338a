"""Folds of the training rows, each with its own teacher, and how well models do on the rows held back."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..encoder.columns import Floats
from .dataset import shuffled_by_class
from .families import Rows
from .model import Model
from .teacher import Teacher

_FOLDS = 5
_ENOUGH_HELD_ROWS = 2500
_STRENGTHS = (0.01, 0.1, 0.3, 1, 3, 10, 100, 1000)
_TEACHER_CELLS = 1e7


@dataclass(eq=False)
class Fold:
    training: Rows
    held: Rows
    teacher: Teacher

    def teach(self, strength: float) -> Floats:
        """Fit the teacher, and return its chances on the held rows."""
        _teach(self.teacher, self.training, strength)
        return self.teacher.chances(self.held.codes)


def _teach(teacher: Teacher, rows: Rows, strength: float) -> None:
    rows = rows.sample(max(2000, _TEACHER_CELLS / len(rows.variables) / rows.classes * 2))
    teacher.fit(rows.codes, rows.targets, rows.weights, strength)


class Validation:
    """Five folds, or as few of them as give a steady estimate on a large table."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        count = min(_FOLDS, len(rows))
        parts = shuffled_by_class(rows.targets, rows.seed) % count
        alone = np.bincount(rows.targets)[rows.targets] == 1  # a class must not vanish from a fold
        rarest = len(rows) - np.bincount(rows.targets).max()
        used = int(np.clip(np.ceil(_ENOUGH_HELD_ROWS * count / min(len(rows), 4 * rarest)), 1, count))
        self.folds = [
            Fold(rows.select((parts != part) | alone), rows.select(parts == part), self._new_teacher())
            for part in range(used)
        ]
        self.targets = np.concatenate([fold.held.targets for fold in self.folds])
        self.shares = np.concatenate([fold.held.weights for fold in self.folds])
        self.shares /= self.shares.sum()
        self._tune()

    def _new_teacher(self) -> Teacher:
        return Teacher(self.rows.variables, self.rows.codes, self.rows.classes)

    def _tune(self) -> None:
        """Weaken the teachers' penalty for as long as the held rows' log loss falls."""
        lowest = np.inf
        for strength in _STRENGTHS:
            earlier = [copy.deepcopy(fold.teacher) for fold in self.folds]
            chances = np.hstack([fold.teach(strength) for fold in self.folds])
            loss = -self.shares @ np.log(chances[self.targets, np.arange(len(self.targets))] + 1e-3)
            if loss > 0.997 * lowest:
                for fold, teacher in zip(self.folds, earlier, strict=True):
                    fold.teacher = teacher
                return
            lowest, self.strength, self.chances = loss, strength, chances

    @cached_property
    def teacher(self) -> Teacher:
        """Fitted to all the rows."""
        teacher = self._new_teacher()
        _teach(teacher, self.rows, self.strength)
        return teacher

    def judge(self, models: Sequence[Model], imitating: bool) -> tuple[float, float]:
        """The accuracy of one model per fold, and a steadier figure to rank by.

        An imitation is also judged by what its departures from the teacher should cost. Any other model
        gives up a standard error of its difference from the teacher, so that it does not win by luck.
        """
        given = np.concatenate([m.predict(fold.held.codes) for m, fold in zip(models, self.folds, strict=True)])
        right, taught = given == self.targets, self.chances.argmax(axis=0) == self.targets
        accuracy = 1 - float(self.shares @ ~right)
        if imitating:
            regret = self.chances.max(axis=0) - self.chances[given, np.arange(len(given))]
            return accuracy, (accuracy + 2 * float(self.shares @ (taught - regret))) / 3
        return accuracy, accuracy - float(np.sqrt(self.shares**2 @ (right != taught)))
