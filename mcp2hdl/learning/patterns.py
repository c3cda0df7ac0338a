"""Hidden neurons found by search: conjunctions of conditions, and parities."""

from collections.abc import Sequence

import numpy as np

from ..circuit.shapes import Integers
from ..encoder.columns import Floats
from .model import Feature, Unit, values_of
from .variables import Codes

_LONGEST = 5
_SEARCH_SIZE = 4e7
_KEPT_PER_LENGTH = 12
_MOST_PARITY_BITS = 128
_PARITY_TRIES = 40


class Conjunctions:
    """A beam search for sets of conditions that pick out rows which the model gets wrong."""

    def __init__(self, features: Sequence[Feature], codes: Codes) -> None:
        self.features = features
        self.bits = values_of(features, codes)
        self.variables = np.array([feature.variable for feature in features])
        self.beam = int(np.clip(_SEARCH_SIZE / self.bits.size, 8, 48))

    def find(self, pulls: Floats, curvature: Floats) -> list[Unit]:
        """A condition is an index into the features, or that plus their number for its opposite."""
        count, total = len(self.features), curvature.sum()
        both = np.stack([pulls - curvature * pulls.sum() / total, curvature]).astype(np.float32)
        beam: list[tuple[int, ...]] = [()]
        masks, found = np.ones((1, len(pulls)), np.float32), []
        for length in range(1, _LONGEST + 1):
            picked = both[:, None] * masks
            inside, within = picked.sum(axis=2, keepdims=True), picked.reshape(2 * len(beam), -1) @ self.bits.T
            within = within.reshape(2, len(beam), count)
            pull, bend = np.concatenate([within, inside - within], axis=2)
            gain = pull**2 / (bend * (1 - bend / total).clip(0) + 0.5)
            gain[bend > 0.98 * inside[1]] = -1  # such a condition changes nothing
            beam = self._best(beam, gain)
            if not beam:
                break
            masks = np.array([np.prod([self._holds(each) for each in chosen], axis=0) for chosen in beam])
            if length > 1:
                found += map(self._unit, beam[:_KEPT_PER_LENGTH])
        return found

    def _holds(self, condition: int) -> np.ndarray:
        opposite, feature = divmod(condition, len(self.features))
        return 1 - self.bits[feature] if opposite else self.bits[feature]

    def _best(self, beam: list[tuple[int, ...]], gain: np.ndarray) -> list[tuple[int, ...]]:
        """The best extensions, one for each set of variables and directions, so that near twins leave room."""
        flat, count = -gain.ravel(), len(self.features)
        top = flat.argpartition(min(12 * self.beam, len(flat) - 1))[: 12 * self.beam]
        kept: dict[frozenset, tuple[int, ...]] = {}
        for place in top[np.lexsort((top, flat[top]))].tolist():
            if len(kept) == self.beam or flat[place] > 0:
                break
            chosen = (*beam[place // (2 * count)], place % (2 * count))
            kind = frozenset((self.variables[each % count], each >= count) for each in chosen)
            if len(kind) == len(chosen):
                kept.setdefault(kind, chosen)
        return list(kept.values())

    def _unit(self, conditions: tuple[int, ...]) -> Unit:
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
    equations = np.packbits(np.column_stack([classes, np.ones_like(classes), bits]), axis=1, bitorder="little")
    random, best, most = np.random.RandomState(0), [], 0.75
    for _ in range(_PARITY_TRIES):
        rows = random.permutation(len(bits))[: 4 * len(features) + 20]
        solution = _solve([int.from_bytes(row.tobytes(), "little") for row in equations[rows]])
        used = [index for index in range(len(features)) if solution >> index + 2 & 1]
        agreement = np.mean((bits[:, used].sum(axis=1) + (solution >> 1)) % 2 == classes)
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
