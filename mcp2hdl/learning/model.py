"""A learned classifier, before it has ports and names: whole weights on features of the variables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..circuit.shapes import Integers
from ..encoder.columns import Floats, Indices
from .thresholds import losses
from .variables import Codes, Variable

Singles = NDArray[np.float32]


@dataclass(frozen=True, order=True)
class Feature:
    """With a `cut`, the bit `code >= cut`, or its opposite if `below`. Else `code >> shift`."""

    variable: int
    cut: int = 0
    below: bool = False
    shift: int = 0

    def values(self, codes: Codes) -> Integers:
        column = codes[:, self.variable]
        if not self.cut:
            return column >> self.shift
        return column < self.cut if self.below else column >= self.cut


@dataclass(frozen=True)
class Unit:
    """A hidden neuron: how many thresholds its sum reaches, or with `parity` whether that count is odd."""

    features: tuple[Feature, ...]
    weights: tuple[int, ...]
    thresholds: tuple[int, ...]
    parity: bool = False

    def values(self, codes: Codes) -> Integers:
        sums, count = np.zeros((2, len(codes)), np.int32)
        for feature, weight in zip(self.features, self.weights, strict=True):
            sums += np.int32(weight) * feature.values(codes)
        for threshold in self.thresholds:
            count += sums >= threshold
        return count & 1 if self.parity else count


Term = Feature | Unit


def values_of(terms: Sequence[Term], codes: Codes) -> Singles:
    """A row per term and a column per example."""
    codes = np.asfortranarray(codes)
    values = np.empty((len(terms), len(codes)), np.float32)
    for row, term in zip(values, terms, strict=True):
        row[:] = term.values(codes)
    return values


@dataclass(frozen=True, eq=False)
class Model:
    """A score per row of weights. One row answers class 1 from 0 up; of several, the highest wins."""

    terms: tuple[Term, ...]
    weights: Integers
    bias: Integers

    @classmethod
    def of_used(cls, terms: Sequence[Term], weights: Integers, bias: Integers) -> "Model":
        used = np.flatnonzero(weights.any(axis=0))
        return cls(
            tuple(terms[each] for each in used.tolist()), weights[:, used].astype(int), bias.astype(int)
        )

    @classmethod
    def of_any(cls, patterns: Sequence[Unit], answer: int) -> "Model":
        """Gives `answer`, 0 or 1, where any pattern holds. A pattern of one condition needs no neuron."""
        alone = [unit for unit in patterns if len(unit.features) == 1]
        terms = [unit.features[0] if unit in alone else unit for unit in patterns]
        weights = np.array([[unit.weights[0] if unit in alone else 1 for unit in patterns]], int)
        bias = (weights < 0).sum(axis=1) - 1
        return cls.of_used(terms, *((weights, bias) if answer else (-weights, -bias - 1)))

    @property
    def units(self) -> list[Unit]:
        return [term for term in self.terms if isinstance(term, Unit)]

    @property
    def features(self) -> list[Feature]:
        """Each one that the output or a hidden neuron reads."""
        direct = {term for term in self.terms if isinstance(term, Feature)}
        return sorted(direct.union(*(unit.features for unit in self.units)))

    def sums(self, codes: Codes) -> Floats:
        return self.weights.astype(float) @ values_of(self.terms, codes)

    def predict(self, codes: Codes) -> Indices:
        scores = self.sums(codes) + self.bias[:, None]
        return (scores[0] >= 0).astype(np.intp) if len(scores) == 1 else scores.argmax(axis=0)

    def with_best_threshold(self, codes: Codes, chances: Floats, row_weights: Floats) -> "Model":
        """The threshold with the fewest errors expected, where each row is of class 1 with the given chance.

        Of several, the nearest to the present one.
        """
        sums = self.sums(codes)[0].astype(int)
        candidates = np.unique(np.concatenate([sums, sums + 1, -self.bias]))
        both_ways = np.concatenate([chances * row_weights, (1 - chances) * row_weights])
        errors = losses(np.tile(sums, 2), np.repeat([True, False], len(sums)), both_ways, candidates)
        return replace(self, bias=-candidates[np.lexsort((abs(candidates + self.bias), errors))[:1]])

    def reduced(self) -> "Model":
        """The same single neuron, without a factor that all its weights share."""
        factor = max(1, int(np.gcd.reduce(self.weights[0])))
        return replace(self, weights=self.weights // factor, bias=self.bias // factor)

    def as_cut(self, variables: Sequence[Variable]) -> "Model":
        """A single neuron of weight 1 or -1 on one number is a cut, and reads better as one."""
        if self.weights.shape != (1, 1) or not isinstance(term := self.terms[0], Feature) or term.cut:
            return self
        below, shape = bool(self.weights[0, 0] < 0), variables[term.variable].shape
        cut = int(self.bias[0] + 1 if below else -self.bias[0]) << term.shift
        if not shape.is_number or not 0 < cut <= shape.highest:
            return self
        return Model((Feature(term.variable, cut, below),), np.ones((1, 1), int), np.array([-1]))

    def oriented(self) -> "Model":
        """The same function, with each cut turned the way in which most of its weights are positive."""
        votes: Counter[Term] = Counter(dict(zip(self.terms, np.sign(self.weights).sum(axis=0), strict=True)))
        for unit in self.units:
            votes.update(dict(zip(unit.features, np.sign(unit.weights) * (not unit.parity), strict=True)))
        turned: dict[Term, Feature] = {
            each: replace(each, below=not each.below)
            for each in self.features
            if each.cut and votes[each] < 0
        }

        def turn(terms: Sequence[Term], weights: Integers) -> tuple[tuple, Integers, Integers]:
            which = np.array([term in turned for term in terms], bool)
            return tuple(turned.get(t, t) for t in terms), np.where(which, -weights, weights), weights @ which

        terms, weights, moved = turn(self.terms, self.weights)
        for unit in self.units:
            features, inner, shift = turn(unit.features, np.array(unit.weights))
            thresholds = tuple((np.array(unit.thresholds) - shift).tolist())
            again = Unit(features, tuple(inner.tolist()), thresholds, unit.parity)
            terms = tuple(again if term is unit else term for term in terms)
        return Model(terms, weights, self.bias + moved)
