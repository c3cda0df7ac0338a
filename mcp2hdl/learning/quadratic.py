"""Least squares in which every weight is paid for in LUTs: first in real numbers, then in whole ones."""

from dataclasses import dataclass, replace

import numpy as np

from ..circuit.shapes import Integers
from ..encoder.columns import Floats, Indices
from .cost import signed_digits

_USUAL_DIGITS = 1.15
_PARTNERS = 16
_TINY = 1e-7


@dataclass(frozen=True, eq=False)
class Quadratic:
    """Minimise `w @ gram @ w / 2 - pull @ w`, plus `opening` per weight and `per_digit` per digit."""

    gram: Floats
    pull: Floats
    opening: Floats
    per_digit: Floats

    def in_steps_of(self, step: float) -> "Quadratic":
        return replace(self, gram=self.gram * step**2, pull=self.pull * step)

    def stiffened(self, factor: float, start: Floats) -> "Quadratic":
        """The same slope at `start`, with more curvature."""
        return replace(self, gram=self.gram * factor, pull=self.pull + (factor - 1) * (self.gram @ start))

    def price(self, weights: Floats) -> float:
        """What real weights are expected to cost once they are whole."""
        return float((self.opening + _USUAL_DIGITS * self.per_digit) @ (weights != 0))

    def sparse_solution(self, start: Floats) -> Floats:
        """Add, drop or swap one term at a time, each judged with all the other weights fitted again."""
        prices, diagonal = self.opening + _USUAL_DIGITS * self.per_digit, self.gram.diagonal()
        active = np.flatnonzero(start)
        inverse: np.ndarray = np.linalg.inv(self.gram[np.ix_(active, active)])
        explained = inverse @ self.gram[active]
        for _ in range(3 * len(prices)):
            rows, weights = self.gram[active], inverse @ self.pull[active]
            slope = self.pull - weights @ rows
            spread = (diagonal - np.einsum("af,af->f", rows, explained)).clip(_TINY * diagonal)
            adding = slope**2 / (2 * spread) - prices
            dropping = prices[active] - weights**2 / (2 * inverse.diagonal())
            adding[active] = -np.inf
            enter, leave = None, None
            if dropping.max(initial=0) > _TINY:
                leave = dropping.argmax()
            elif adding.max() > _TINY:
                enter = adding.argmax()
            else:
                share = explained / inverse.diagonal()[:, None]
                swapping = (slope + share * weights[:, None]) ** 2 / (2 * (spread + share * explained))
                swapping += dropping[:, None] - prices
                swapping[:, active] = -np.inf
                if swapping.max(initial=0) <= 0.02 * prices.min():
                    break
                leave, enter = np.unravel_index(swapping.argmax(), swapping.shape)
            if leave is not None:
                active, inverse, explained = _without(int(leave), active, inverse, explained)
            if enter is not None:
                active, inverse, explained = self._with(enter, active, inverse, explained)
        solution = np.zeros(len(prices))
        solution[active] = inverse @ self.pull[active]
        return solution

    def _with(self, term: int, active: Indices, inverse: Floats, explained: Floats) -> tuple:
        through = explained[:, term]
        rest = self.gram[term] - through @ self.gram[active]
        spread = max(rest[term], _TINY * self.gram[term, term])
        column = np.append(-through, 1)
        grown = np.outer(column, column / spread)
        grown[:-1, :-1] += inverse
        wider = np.outer(column, rest / spread)
        wider[:-1] += explained
        return np.append(active, term), grown, wider

    def whole_solution(self, start: Floats, largest: int) -> Integers:
        """Round one weight at a time, so that the rest make up for it, then search among whole numbers."""
        values = np.arange(-largest, largest + 1)
        prices = np.outer(self.opening, values != 0) + np.outer(self.per_digit, signed_digits(values))
        active = np.flatnonzero(start)
        active = active[np.argsort(-self.gram.diagonal()[active], kind="stable")]
        inverse = np.linalg.inv(self.gram[np.ix_(active, active)])
        real, weights = inverse @ self.pull[active], np.zeros(len(start), int)
        for place, term in enumerate(active):
            column = inverse[place].copy()
            errors = (values - real[place]) ** 2 / (2 * column[place])
            weights[term] = values[(errors + prices[term]).argmin()]
            real += column * (weights[term] - real[place]) / column[place]
            inverse -= np.outer(column, column / column[place])
        return self._descend(weights, values, prices)

    def _descend(self, weights: Integers, values: Integers, prices: Floats) -> Integers:
        """Change the one weight that gains most, or else a pair, until nothing gains."""
        terms, diagonal, largest = np.arange(len(weights)), self.gram.diagonal(), values[-1]
        cheap = values[signed_digits(values) <= 1]
        nearest_cheap = cheap[abs(values[:, None] - cheap).argmin(axis=1)]
        # Two changes gain together what neither does alone only where their terms are alike.
        likeness = -(self.gram**2) / diagonal
        likeness[terms, terms] = np.inf
        count = min(_PARTNERS, len(terms) - 1)
        partners = likeness.argpartition(count, axis=1)[:, :count]
        while True:
            slope, steps = self.pull - self.gram @ weights, values - weights[:, None]
            paid = prices[terms, weights + largest]
            change = steps * (steps * diagonal[:, None] / 2 - slope[:, None]) + prices - paid[:, None]
            if change.min() < -_TINY:
                term, value = np.unravel_index(change.argmin(), change.shape)
                weights[term] = values[value]
                continue
            if not (active := np.flatnonzero(weights)).size * count:
                return weights
            change[terms, weights + largest] = np.inf
            first = np.tile(active, 3)
            choice = np.concatenate([*change[active].argsort(axis=1)[:, :2].T, np.full(len(active), largest)])
            others = partners[first]
            slopes = slope[others] - steps[first, choice][:, None] * self.gram[first[:, None], others]
            now, bends = weights[others], diagonal[others]
            second = nearest_cheap[
                np.rint(now + slopes / bends).clip(-largest, largest).astype(int) + largest
            ]
            moves = second - now
            both = moves * (moves * bends / 2 - slopes) + prices[others, second + largest] - paid[others]
            both += change[first, choice][:, None]
            if both.min() >= -_TINY:
                return weights
            pair, other = divmod(both.argmin(), count)
            weights[first[pair]], weights[others[pair, other]] = values[choice[pair]], second[pair, other]


def _without(place: int, active: Indices, inverse: Floats, explained: Floats) -> tuple:
    kept = np.arange(len(active)) != place
    column = inverse[kept, place] / inverse[place, place]
    smaller = inverse[kept][:, kept] - np.outer(column, inverse[place, kept])
    return active[kept], smaller, explained[kept] - np.outer(column, explained[place])
