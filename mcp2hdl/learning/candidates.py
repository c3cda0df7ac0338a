"""The features that training may choose from."""

from collections.abc import Sequence

import numpy as np

from .model import Feature
from .rows import Rows

_CUTS_IN_ALL = 700
_LEVEL_BITS = (2, 3, 4, 5, 6)
_FEW_LEVEL_BITS = (2, 4)
_MANY_NUMBERS = 150


def bit_features(rows: Rows, chosen: Sequence[int], most_cuts: int = 15) -> list[Feature]:
    """Each bit, and for each number cuts near its quantiles and those that best part the classes."""
    variables, codes, targets = rows.variables, rows.codes, rows.targets
    numbers = sum(variables[index].shape.is_number for index in chosen)
    count = int(np.clip(_CUTS_IN_ALL // max(1, numbers), 1, most_cuts))
    features = []
    for index in chosen:
        if not variables[index].shape.is_number:
            features.append(Feature(index))
            continue
        values, places, counts = np.unique(codes[:, index], return_inverse=True, return_counts=True)
        if len(values) <= count + 1:
            cuts = set(map(_roundest, values[:-1], values[1:]))
        else:
            shares = (np.arange(count)[:, None] + [0.7, 1.3]) / (count + 1)
            spans = values[counts.cumsum().searchsorted(shares * len(places))]
            cuts = {_roundest(low, max(high, low + 1)) for low, high in spans if low < values[-1]}
            tally = np.zeros((len(values), targets.max() + 1))
            np.add.at(tally, (places, targets), 1)
            cuts |= {_roundest(values[gap], values[gap + 1]) for gap in _best_gaps(tally, 1 + (count > 3))}
        features += [Feature(index, cut) for cut in sorted(cuts or {1})]
    return features


def level_features(rows: Rows, chosen: Sequence[int]) -> list[Feature]:
    """Each chosen number's top bits, at several lengths."""
    widths = {index: rows.variables[index].shape.bits for index in chosen}
    lengths = _LEVEL_BITS if sum(bits > 1 for bits in widths.values()) <= _MANY_NUMBERS else _FEW_LEVEL_BITS
    return [
        Feature(index, shift=bits - kept)
        for index, bits in widths.items()
        for kept in lengths
        if kept <= bits
    ]


def _roundest(low: int, high: int) -> int:
    """The cut above `low`, and at most `high`, with the most trailing zeros: its comparator is smallest."""
    shift = int(low ^ high).bit_length() - 1
    return int(high) >> shift << shift


def _best_gaps(tally: np.ndarray, depth: int) -> list[int]:
    """Where a small decision tree would split these counts, a row per value and a column per class."""
    if not depth or len(tally) < 2:
        return []
    below = tally.cumsum(axis=0)[:-1]
    purity = sum((side**2).sum(axis=1) / side.sum(axis=1) for side in (below, tally.sum(axis=0) - below))
    gap = int(np.argmax(purity))
    lower, upper = _best_gaps(tally[: gap + 1], depth - 1), _best_gaps(tally[gap + 1 :], depth - 1)
    return [gap, *lower, *(gap + 1 + each for each in upper)]
