"""Hidden neurons found by search: conjunctions of conditions, and parities."""

from collections.abc import Callable, Sequence

import numpy as np

from ..circuit.shapes import Integers
from ..encoder.columns import Floats, Indices
from .model import Feature, Unit, values_of
from .variables import Codes

_LONGEST = 5
_PURITY = 12
_SEARCH_SIZE = 2e4
_SEARCHED_ROWS = 1000
_MOST_PARITY_BITS = 128
_PARITY_TRIES = 40


class Conjunctions:
    """A beam search for sets of conditions that must all hold."""

    def __init__(self, features: Sequence[Feature], codes: Codes, classes: int, widest: int = 40) -> None:
        self.features = features
        self.bits = np.ascontiguousarray(values_of(features, codes).T, bool)
        # A condition is an index into the features, or that plus their number for its opposite.
        variables = np.array([feature.variable for feature in features])
        self.kinds = np.concatenate([2 * variables, 2 * variables + 1])
        self.marks = np.random.RandomState(0).randint(2**60, size=self.kinds.max() + 1, dtype=np.int64)
        self.beam = int(np.clip(_SEARCH_SIZE / len(features) / (classes - 1), 8, widest))
        self.random = np.random.RandomState(0)

    def find(self, pulls: Floats, curvature: Floats) -> list[Unit]:
        """Those that would lower the loss most, were they given a weight."""
        # Rows that are plainly right say little, so a sample of them stands for the rest.
        telling = abs(pulls) + curvature
        odds = np.minimum(1, telling / telling.sum() * max(_SEARCHED_ROWS, len(pulls) / 4))
        rows = np.flatnonzero(self.random.random_sample(len(odds)) < odds)
        pulls, curvature = pulls[rows] / odds[rows], curvature[rows] / odds[rows]
        total = float(curvature.sum())

        def gain(pull: Floats, bend: Floats) -> Floats:
            return pull**2 / (bend * (1 - bend / total).clip(0) + 0.5)

        beams = self._beams(self.bits[rows], pulls - curvature * pulls.sum() / total, curvature, gain)
        return [self._unit(each) for beam, _ in beams[1:] for each in beam[: self.beam // 3 + 1].tolist()]

    def purest(self, wanted: Floats, unwanted: Floats) -> Unit | None:
        """The one that holds for many wanted rows and hardly any others. Both are weights, by row."""

        def gain(hits: Floats, held: Floats) -> Floats:
            return hits * (hits.clip(0) / (held.clip(0) + 1)) ** _PURITY

        beams = self._beams(self.bits, wanted, wanted + unwanted, gain)
        if not beams:
            return None
        return self._unit(max(beams, key=lambda each: each[1] * 0.9 ** each[0].shape[1])[0][0].tolist())

    def _beams(
        self, bits: np.ndarray, first: Floats, second: Floats, gain: Callable[[Floats, Floats], Floats]
    ) -> list[tuple[Indices, float]]:
        """For each length, the best sets and the highest gain, a function of two sums over a set's rows."""
        count, both = len(self.features), np.array([first, second], np.float32)
        numbers = bits.astype(np.float32)
        beam, masks, beams = np.zeros((1, 0), np.intp), np.ones((1, len(bits)), bool), []
        for _ in range(_LONGEST):
            picked = both[:, None] * masks.astype(np.float32)
            inside = picked.sum(axis=2, keepdims=True)
            within = (picked.reshape(2 * len(beam), -1) @ numbers).reshape(2, len(beam), count)
            sums = np.concatenate([within, inside - within], axis=2)
            gains = gain(*sums)
            gains[sums[1] > 0.98 * inside[1]] = -1  # such a condition changes nothing
            sets, conditions = self._best(beam, gains)
            if not len(sets):
                break
            beam = np.column_stack([beam[sets], conditions])
            beams.append((beam, float(gains[sets[0], conditions[0]])))
            masks = masks[sets] & (bits[:, conditions % count] != (conditions >= count)).T
        return beams

    def _best(self, beam: Indices, gains: Floats) -> tuple[Indices, Indices]:
        """The best extensions, one for each set of variables and directions, to keep out near twins."""
        flat = -gains.ravel()
        top = flat.argpartition(min(12 * self.beam, len(flat) - 1))[: 12 * self.beam]
        sets, conditions = np.divmod(top[np.lexsort((top, flat[top]))], gains.shape[1])
        old, new = self.kinds[beam[sets]], self.kinds[conditions]
        fit = np.flatnonzero((gains[sets, conditions] >= 0) & (old != new[:, None]).all(axis=1))
        hashes = self.marks[old].sum(axis=1) + self.marks[new]
        kept = fit[np.sort(np.unique(hashes[fit], return_index=True)[1])[: self.beam]]
        return sets[kept], conditions[kept]

    def _unit(self, conditions: list[int]) -> Unit:
        count = len(self.features)
        pairs = sorted((self.features[each % count], 1 if each < count else -1) for each in conditions)
        features, weights = zip(*pairs, strict=True)
        return Unit(features, weights, (weights.count(1),))


def parities(features: Sequence[Feature], codes: Codes, classes: Integers) -> list[Unit]:
    """A parity of bits that matches a 0/1 class on most rows, if there is one.

    No part of a parity says anything of the whole, so no greedy search finds it. Elimination modulo 2 does,
    from any few rows without a wrong label.
    """
    features = features[:_MOST_PARITY_BITS]
    bits = values_of(features, codes).T.astype(np.uint8)
    equations = np.packbits(
        np.column_stack([classes, np.ones_like(classes), bits]), axis=1, bitorder="little"
    )
    random, best, most = np.random.RandomState(0), [], 0.75
    for _ in range(_PARITY_TRIES):
        rows = random.permutation(len(bits))[: 4 * len(features) + 20]
        solution = _solve([int.from_bytes(row.tobytes(), "little") for row in equations[rows]])
        used = [index for index in range(len(features)) if solution >> index + 2 & 1]
        agreement = np.mean((bits[:, used].sum(axis=1) + (solution >> 1 & 1)) % 2 == classes)
        if len(used) > 1 and agreement > most:
            chosen = tuple(features[index] for index in used)
            best, most = [Unit(chosen, (1,) * len(used), tuple(range(1, len(used) + 1)), True)], agreement
    return best


def _solve(equations: list[int]) -> int:
    """Bit 0 of an equation is its right side. One that contradicts the earlier ones is passed over."""
    pivots: dict[int, int] = {}
    for equation in equations:
        while equation.bit_length() in pivots:
            equation ^= pivots[equation.bit_length()]
        if equation > 1:
            pivots[equation.bit_length()] = equation
    solution = 1
    for length in sorted(pivots):
        solution |= ((pivots[length] & solution).bit_count() & 1) << length - 1
    return solution
