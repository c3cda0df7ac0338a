"""Finding the whole numbers behind floats."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

ROUNDOFF = 2.0**-24
"""The most by which one operation in float32 is wrong, as a share of its result."""

# Whole multiples up to the first number, within the second as a share: as a quantiser gives them, and as
# they are once they have been stored in float32. Chance alone almost never puts a layer on either.
_GRIDS = ((1 << 20, 2.0**-45), (1 << 10, 4 * ROUNDOFF))


def common_step(values: np.ndarray, stored: bool = True) -> float | None:
    """The largest number of which all values are small multiples. `stored` allows for float32's rounding."""
    sizes = np.unique(abs(values[values != 0]))
    if not sizes.size:
        return 1.0
    for largest, tolerance in _GRIDS[: 1 + stored]:
        count = 1
        while (multiples := sizes / sizes[0] * count)[-1] <= largest:
            off = multiples[abs(multiples - multiples.round()) > tolerance * multiples]
            if not off.size:
                return float(sizes[0] / count)
            count *= max(2, Fraction(off[0]).limit_denominator(int(largest / multiples[-1])).denominator)
    return None


def lowest_bit(values: np.ndarray) -> np.ndarray:
    """The largest power of two that divides each float32; infinity for 0."""
    mantissas, exponents = np.frexp(values)
    whole = np.ldexp(mantissas, 24).astype(np.int32)
    return np.where(whole == 0, np.inf, np.ldexp((whole & -whole).astype(np.float64), exponents - 24))


def first_passing(
    passes: Callable[[np.ndarray], np.ndarray], low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """For each item, the least number from `low` to `high` that passes a rising test, or else `high` + 1."""
    end = high + 1
    while True:
        middle = (low + end) >> 1
        passed = passes(middle) | (low >= end)
        low, end = np.where(passed, low, middle + 1), np.where(passed, middle, end)
        if (low >= end).all():
            return end
