"""The smallest weights by integer programming. Only the rows that turn out to matter reach the solver."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ..diagnostics import import_extra
from .answers import Contradiction, Weights

Matrix = NDArray[np.int8]
Floats = NDArray[np.float64]

# Counts, not seconds, so that a slow machine gives the same spec.
_MAX_ROUNDS = 400
_MAX_WORK = 3_000_000  # rows times inputs, over all rounds
_MAX_NODES = 2_000
_MAX_WEIGHT = 2**24  # beyond this the solver's floats cannot tell neighbouring sums apart
_MAX_FOR_FEWEST = 1_000  # rows times inputs; past this, any contradiction will do
_MAX_FOR_WHOLE = 12_000  # past this, real weights are scaled and rounded
_MAX_REPEATS = 10_000
_INFEASIBLE = 2


class Rows(Protocol):
    """A function of `size` inputs, which may be far too wide to list."""

    @property
    def size(self) -> int: ...

    def hardest(self, weights: Floats) -> tuple[Matrix, Matrix]:
        """Some rows that must fire, the lightest among them; and some that must not, with the heaviest."""


@dataclass(frozen=True, eq=False)
class TableRows:
    firing: Matrix
    silent: Matrix

    @property
    def size(self) -> int:
        return self.firing.shape[1]

    def hardest(self, weights: Floats) -> tuple[Matrix, Matrix]:
        return self._lightest(self.firing, weights), self._lightest(self.silent, -weights)

    def _lightest(self, rows: Matrix, weights: Floats) -> Matrix:
        count = 2 * self.size
        if len(rows) <= 2 * count:
            return rows
        sums = np.einsum("ij,j->i", rows, weights)
        # Rows from all over the table rule out far more than a cluster of near neighbours does.
        pieces = np.array_split(sums, count)
        starts = np.cumsum([0, *map(len, pieces[:-1])])
        return rows[starts + [piece.argmin() for piece in pieces]]


def separate(
    rows: Rows, *, explain: bool = True, likely: tuple[Matrix, Matrix] | None = None
) -> Weights | Contradiction | None:
    """The smallest weights, or the rows that rule out any. None means that the search was too hard.

    Without `explain`, it also stands for "there are none". `likely` are rows to start from.
    """
    firing, silent = likely or rows.hardest(np.zeros(rows.size))
    if not len(firing) or not len(silent):
        return Weights((0,) * rows.size, int(not len(firing)))
    whole, fractional, work = False, None, 0
    for _ in range(_MAX_ROUNDS):
        if (work := work + firing.size + silent.size) > _MAX_WORK:
            break
        result = _lightest_weights(firing, silent, whole)
        if result.status == _INFEASIBLE and not whole:
            return _contradiction(firing, silent) if explain else None
        if result.x is None:
            break
        work += (firing.size + silent.size) * (result.mip_node_count or 0) // 8
        weights = result.x[: rows.size] - result.x[rows.size : -1]
        if abs(weights).max() > _MAX_WEIGHT:
            break
        is_whole = whole or np.allclose(weights, weights.round(), rtol=0, atol=1e-6)
        weights = weights.round() if is_whole else weights
        light, heavy = rows.hardest(weights)
        if (light @ weights).min() - (heavy @ weights).max() < 1 - 1e-6:
            firing = np.unique(np.vstack([firing, light]), axis=0)
            silent = np.unique(np.vstack([silent, heavy]), axis=0)
        elif is_whole:
            threshold = int((light @ weights).min())
            return Weights(tuple(weights.astype(int).tolist()), threshold, result.status == 0)
        else:
            whole, fractional = True, weights
            if firing.size + silent.size > _MAX_FOR_WHOLE:
                break
    return None if fractional is None else _scaled(rows, fractional)


def _scaled(rows: Rows, fractional: Floats) -> Weights | None:
    """Round the least multiple of real weights that survives rounding."""
    for factor in range(1, rows.size + 2):
        weights = (fractional * factor).round()
        light, heavy = rows.hardest(weights)
        if (threshold := (light @ weights).min()) > (heavy @ weights).max():
            return Weights(tuple(weights.astype(int).tolist()), int(threshold), is_smallest=False)
    return None


def _lightest_weights(firing: Matrix, silent: Matrix, whole: bool) -> Any:
    """The unknowns are the weights' positive parts, their negative parts, and the threshold."""
    size = firing.shape[1]
    signs = np.repeat([1, -1], [len(firing), len(silent)])[:, None]
    signed = np.vstack([firing, silent]) * signs
    return import_extra("scipy.optimize", "import").milp(
        [*[1] * (2 * size), 0],
        constraints=(np.hstack([signed, -signed, -signs]), signs[:, 0] < 0, np.inf),
        integrality=int(whole),
        bounds=([*[0] * (2 * size), -np.inf], np.inf),
        options={"node_limit": _MAX_NODES, "mip_rel_gap": 0},
    )


def _contradiction(firing: Matrix, silent: Matrix) -> Contradiction | None:
    """Farkas's lemma: where no weights exist, some multiples of the rows cancel. Find few."""
    is_firing = np.repeat([1, 0], [len(firing), len(silent)])
    balance = np.vstack([np.vstack([firing, -silent]).T, 2 * is_firing - 1])
    solve = partial(
        import_extra("scipy.optimize", "import").milp,
        is_firing,
        constraints=[(balance, 0, 0), (is_firing, 1, np.inf)],
        options={"node_limit": _MAX_NODES // 10},
    )
    shares = solve(integrality=1).x if balance.size <= _MAX_FOR_FEWEST else None
    if shares is None and (shares := solve().x) is None:
        return None
    fractions = [Fraction(each).limit_denominator(_MAX_REPEATS) for each in shares]
    if (repeats := math.lcm(*(each.denominator for each in fractions))) > _MAX_REPEATS:
        return None
    times = np.array([int(each * repeats) for each in fractions])
    if (balance @ times).any():
        return None
    rows = [tuple(row) for row in np.repeat(np.vstack([firing, silent]), times, axis=0).tolist()]
    return Contradiction(tuple(rows[: len(rows) // 2]), tuple(rows[len(rows) // 2 :]))
