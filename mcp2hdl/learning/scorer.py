"""Fit the output's scores: logistic loss on the rows, plus a price for each LUT."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..encoder.columns import Floats, Indices
from .cost import FULL_ADDER, making, summing, width
from .model import Feature, Model, Singles, Term, values_of
from .quadratic import Quadratic
from .variables import Codes, Variable

_NEWCOMERS = 40
_RIVALS = 3
_FINER_SHARES = (1.1, 2)
_SUREST = 300
_DAMPING = 4
_CAUTIONS = (1, 3, 10, 100)
_ROWS_FOR_CURVATURE = 600


@dataclass(frozen=True, eq=False)
class Lesson:
    """Rows to fit. `chances` has a row per class: the labels themselves, or what a teacher makes of them."""

    codes: Codes
    chances: Floats
    row_weights: Floats
    ridge: float


@dataclass(eq=False)
class State:
    """Weights in units of log odds, on centred terms. With two classes, class 0 stays at a score of 0.

    `powers` are the exponentials of the scores, kept since a step changes those of only one class.
    """

    weights: Floats
    bias: Floats
    scores: Floats
    powers: Floats

    def copy(self) -> "State":
        return State(self.weights.copy(), self.bias.copy(), self.scores.copy(), self.powers.copy())


@dataclass(frozen=True, eq=False)
class _Local:
    """One class's loss near its present weights, over the `chosen` terms. `lift` is the step of its bias."""

    row: int
    chosen: Indices
    problem: Quadratic
    centres: Singles
    lift: float


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=0))
    return powers / powers.sum(axis=0)


class Scorer:
    """Newton steps, one class at a time. Each step is a `Quadratic` over the terms that look promising."""

    def __init__(
        self,
        lesson: Lesson,
        variables: Sequence[Variable],
        terms: Sequence[Term],
        making_is_free: bool = False,
    ) -> None:
        self.lesson, self.variables, self.making_is_free = lesson, variables, making_is_free
        classes, rows = lesson.chances.shape
        self.free = range(classes == 2, classes)
        bias = np.log(lesson.chances @ lesson.row_weights + 0.1)
        bias -= bias[0]
        scores = np.repeat(bias[:, None], rows, 1)
        self.state = State(np.zeros((classes, 0)), bias, scores, np.exp(scores))
        self._considered: dict[int, Indices] = {}
        self.terms: list[Term] = []
        self.values = self._room = np.zeros((0, rows), np.float32)
        self.facts = np.zeros((5, 0))
        self._draws = np.random.RandomState(0).random_sample(rows)
        self._own_groups = itertools.count(-1, -1)
        self.add(terms)

    def add(self, terms: Sequence[Term]) -> None:
        known = set(self.terms)
        terms = [term for term in dict.fromkeys(terms) if term not in known]
        values = values_of(terms, self.lesson.codes)
        means = values.mean(axis=1)
        values -= means[:, None]
        widths = np.array([width(term, self.variables) for term in terms])
        swings = np.where(widths > 1, 4 * np.einsum("tr,tr->t", values, values) / values.shape[1] + 0.1, 1)
        luts = [0 if self.making_is_free else making(term, self.variables) for term in terms]
        groups = [t.variable if isinstance(t, Feature) else next(self._own_groups) for t in terms]
        self.terms += terms
        if len(self.terms) > len(self._room):
            spare = np.empty((len(terms) * bool(known), values.shape[1]), np.float32)
            self._room = np.vstack([self.values, values, spare]) if known else values
        else:
            self._room[len(known) : len(self.terms)] = values
        self.values = self._room[: len(self.terms)]
        self.facts = np.hstack([self.facts, [means, self.lesson.ridge * swings, luts, widths, groups]])
        self.means, self.ridges, self.luts, self.widths, self.groups = self.facts
        self.state.weights = np.pad(self.state.weights, ((0, 0), (0, len(terms))))

    def forget(self, kept: int) -> None:
        """Drop the terms after the first `kept` that no class uses, so that a long search stays quick."""
        stay = self.state.weights.any(axis=0) | (np.arange(len(self.terms)) < kept)
        self.terms = list(itertools.compress(self.terms, stay))
        self._room[kept : len(self.terms)] = self.values[kept:][stay[kept:]]
        self.values, self.facts = self._room[: len(self.terms)], self.facts[:, stay]
        self.means, self.ridges, self.luts, self.widths, self.groups = self.facts
        self.state.weights = self.state.weights[:, stay]

    def loss(self, state: State) -> float:
        scores = state.scores.clip(-_SUREST, _SUREST)
        each = np.log(state.powers.sum(axis=0)) - np.einsum("kr,kr->r", self.lesson.chances, scores)
        return each @ self.lesson.row_weights + (state.weights**2 @ self.ridges).sum() / 2

    def slopes(self, state: State, row: int) -> tuple[Floats, Floats]:
        """Each example's pull on one class's score, and a curvature that stays above 0 where it is wrong."""
        given, wanted = state.powers[row] / state.powers.sum(axis=0), self.lesson.chances[row]
        curvature = (given * (1 - given) + wanted * (1 - wanted)) / 2 + (wanted - given) ** 2 / 4
        curvature = np.maximum(curvature, 0.8 * given * (1 - given)) + 1e-4
        return (wanted - given) * self.lesson.row_weights, curvature * self.lesson.row_weights

    def refit(self, price: float, sweeps: int) -> None:
        """Move the real weights towards the best for this price per LUT."""
        loss = self.loss(self.state)
        for row in list(self.free) * sweeps:
            local = self._local(self.state, row, price)
            self._considered[row] = local.chosen
            start = self.state.weights[row, local.chosen]
            # Where the sample misjudged the curvature, a full step overshoots; then take a shorter one.
            for caution in _CAUTIONS:
                problem = local.problem.stiffened(caution, start)
                solution = problem.sparse_solution(start)
                moved = self._moved(self.state, local, solution)
                if (after := self.loss(moved)) < 1.02 * loss + problem.price(start) - problem.price(solution):
                    self.state, loss = moved, after
                    break

    def whole(self, price: float, largest: int, tries: int) -> Model:
        """The best of several tries at whole weights, each with another value for a weight of 1."""
        best, lowest, best_step = self.state, np.inf, 1.0
        if (sizes := abs(self.state.weights[self.state.weights != 0])).size:
            shares = (0.7, 0.45, 0.25, 0.14, 0.9) if largest > 1 else (1.5, 1, 2, 3, 1.2)
            first = self._local(self.state, self.free[0], price, again=True)
            fair = self.loss(self.state) + price * 1.5 * self._area(np.sign(self.state.weights))
            # Beside heavy patterns, the light weights of numbers can all round to 0; then finer steps follow.
            for place, share in enumerate((*shares[:tries], *_FINER_SHARES * (largest > 1))):
                if place >= tries and lowest < fair:
                    break
                step = float(np.quantile(sizes, 0.9)) / largest / share
                state = self._rounded(first, price, step, largest)
                if (total := self.loss(state) + price * self._area(np.rint(state.weights / step))) < lowest:
                    best, lowest, best_step = state, total, step
        weights, bias = np.rint(best.weights / best_step), (best.bias - best.weights @ self.means) / best_step
        if len(weights) == 2:
            return Model.of_used(self.terms, weights[1:], np.floor(bias[1:]))
        shifts = bias - np.arange(8)[:, None] / 8
        bias = np.rint(shifts[(shifts - np.rint(shifts)).var(axis=1).argmin()])
        return Model.of_used(self.terms, weights, bias - bias.min())

    def _rounded(self, first: _Local, price: float, step: float, largest: int) -> State:
        state = self.state
        for row in self.free:
            local = first if row == first.row else self._local(state, row, price, again=True)
            whole = local.problem.in_steps_of(step).whole_solution(state.weights[row, local.chosen], largest)
            state = self._moved(state, local, step * whole)
        return state

    def _area(self, weights: Floats) -> float:
        return float(summing(weights[self.free], self.widths) + weights.any(axis=0) @ self.luts)

    def _local(self, state: State, row: int, price: float, again: bool = False) -> _Local:
        """Over the terms that look promising, or `again` over those of the class's last real step."""
        pulls, curvature = self.slopes(state, row)
        weights = state.weights[row]
        # Rows far from the boundary hardly bend the loss, so a sample of them stands for the rest.
        wanted = max(_ROWS_FOR_CURVATURE, 20 * np.count_nonzero(weights))
        odds = np.minimum(1, curvature / curvature.mean() * wanted / len(curvature) * 2)
        rows = np.flatnonzero(self._draws < odds)
        bend = (curvature[rows] / odds[rows]).astype(np.float32)
        among = self._considered[row] if again else slice(None)
        values = self.values[among]
        sample = values.take(rows, axis=1)
        centres = sample @ bend / bend.sum()
        sample -= centres[:, None]
        sample *= np.sqrt(bend)
        slope = values @ pulls.astype(np.float32) - centres * pulls.sum() - (self.ridges * weights)[among]
        shared = np.count_nonzero(state.weights, axis=0) > (weights != 0)
        opening, per_digit = price * np.where(shared, 0, self.luts), price * FULL_ADDER * self.widths
        if again:
            chosen = self._considered[row]
        else:
            chosen = self._promising(sample, slope, np.flatnonzero(weights), opening + per_digit)
            sample, slope, centres = sample[chosen], slope[chosen], centres[chosen]
        sample = sample.astype(float)
        # The damping keeps a term that the sample missed from taking a wild step.
        damping = _DAMPING * curvature.mean() * self.ridges[chosen] / self.lesson.ridge
        gram = sample @ sample.T + np.diag(self.ridges[chosen] + damping)
        problem = Quadratic(gram, slope + gram @ weights[chosen], opening[chosen], per_digit[chosen])
        return _Local(row, chosen, problem, centres, pulls.sum() / curvature.sum())

    def _moved(self, state: State, local: _Local, solution: Floats) -> State:
        state, change = state.copy(), solution - state.weights[local.row, local.chosen]
        moved, lift = np.flatnonzero(change), local.lift - change @ local.centres
        state.weights[local.row, local.chosen] = solution
        state.bias[local.row] += lift
        state.scores[local.row] += change[moved].astype(np.float32) @ self.values[local.chosen[moved]] + lift
        state.powers[local.row] = np.exp(state.scores[local.row].clip(-_SUREST, _SUREST))
        return state

    def _promising(self, sample: np.ndarray, slope: Floats, active: Indices, prices: Floats) -> Indices:
        """The terms in use, those most like them, and those that would gain most: two per variable."""
        diagonal = np.einsum("tr,tr->t", sample, sample) + self.ridges
        rows = (sample[active] @ sample.T).astype(float)
        explained = (
            np.linalg.inv(rows[:, active] + np.diag(self.ridges[active] + 1e-5 * diagonal[active])) @ rows
        )
        spread = (diagonal - np.einsum("at,at->t", rows, explained)).clip(1e-2 * diagonal)
        gain = (slope - slope[active] @ explained) ** 2 / spread / prices
        order = np.lexsort((-gain, self.groups))
        leading = order[self.groups[order] != np.append([np.nan] * 2, self.groups[order])[:-2]]
        newcomers = leading[np.argsort(-gain[leading], kind="stable")[: _NEWCOMERS + len(active) // 2]]
        likeness = -(rows**2) / diagonal
        rivals = likeness.argpartition(min(_RIVALS, len(slope) - 1), axis=1)[:, : _RIVALS + 1]
        return np.unique(np.concatenate([active, newcomers, rivals.ravel()]))
