"""Every threshold function of a few inputs, so that the common questions need no solver."""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from ..truth import ones
from .answers import Weights

MAX_INPUTS = 5
_LARGEST_WEIGHT = (0, 1, 1, 2, 3, 5)  # by number of inputs; the tests confirm these with the solver
_MAX_TOTAL = 48  # up to here, trying every split of the total is quicker than the solver


@cache
def bit_rows(size: int) -> NDArray[np.int8]:
    """Every row of `size` inputs, counting upwards with input 0 as the lowest bit."""
    rows = (np.arange(1 << size)[:, None] >> np.arange(size) & 1).astype(np.int8)
    rows.flags.writeable = False
    return rows


@cache
def catalogue(size: int) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """Each threshold function's truth table and its smallest weights, the lightest function first."""
    rows, largest = bit_rows(size), _LARGEST_WEIGHT[size]
    weights = np.indices((largest + 1,) * size).reshape(size, (largest + 1) ** size).T
    weights = weights[np.argsort(weights.sum(axis=1), kind="stable")]
    thresholds = np.arange(size * largest + 2)
    fires = ((weights @ rows.T)[:, None, :] >= thresholds[:, None]).reshape(-1, len(rows))
    kept = _first_of_each(_packed(fires))
    fires, weights = fires[kept], weights[kept // len(thresholds)]
    # Every other threshold function is one of these with some inputs inverted.
    inversions = np.arange(len(rows))
    tables = _packed(fires[:, inversions[:, None] ^ inversions].reshape(-1, len(rows)))
    kept = _first_of_each(tables)
    return tables[kept], weights[kept // len(rows)] * (1 - 2 * rows[kept % len(rows)])


def _packed(fires: NDArray[np.bool_]) -> NDArray[np.uint32]:
    packed = np.zeros((len(fires), 4), np.uint8)
    packed[:, : (fires.shape[1] + 7) // 8] = np.packbits(fires, axis=1, bitorder="little")
    return packed.view("<u4")[:, 0]


def _first_of_each(tables: NDArray[np.uint32]) -> NDArray[np.intp]:
    return np.sort(np.unique(tables, return_index=True)[1])


def look_up(on: int, off: int, size: int) -> Weights | None:
    """The lightest neuron that fires on all of `on` and none of `off`."""
    tables, weights = catalogue(size)
    fits = tables & np.uint32(on | off) == np.uint32(on)
    index = int(fits.argmax())
    if not fits[index]:
        return None
    sums = (bit_rows(size) @ weights[index]).tolist()
    firing = [total for row, total in enumerate(sums) if int(tables[index]) >> row & 1]
    return Weights(tuple(weights[index].tolist()), min(firing, default=1))


def helper_for(table: int, size: int) -> int | None:
    """The lightest threshold function that, as one more input, lets a neuron make `table`."""
    values, stated = _needs(table, size)
    for helpers in np.split(catalogue(size)[0].astype(np.uint16)[:, None], [64, 320]):
        if (fits := (helpers & stated == values).any(axis=1)).any():
            return int(helpers[fits.argmax(), 0])
    return None


def can_help(helper: int, table: int, size: int) -> bool:
    """Whether a neuron can make `table`, with `helper` as one more input."""
    values, stated = _needs(table, size)
    return values.size > 0 and bool((stated & helper == values).any())


@lru_cache(maxsize=1 << 15)
def _needs(table: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    """For each neuron that some helper could put right: where that must be 1, and where it matters."""
    wrong_at_0, wrong_at_1 = (half ^ table for half in _halves(size + 1))
    usable = np.flatnonzero(wrong_at_0 & wrong_at_1 == 0)
    return wrong_at_0[usable], wrong_at_0[usable] | wrong_at_1[usable]


@cache
def _halves(size: int) -> tuple[NDArray[np.uint16], NDArray[np.uint16]]:
    """Each function's table where its last input is 0, and where it is 1."""
    tables = catalogue(size)[0]
    return (tables & ones(size - 1)).astype(np.uint16), (tables >> (1 << size - 1)).astype(np.uint16)


def lightest_falling(firing: NDArray[np.int8], silent: NDArray[np.int8]) -> Weights | None:
    """The lightest positive weights, each at most the one before, that part these rows, if they are small."""
    size = firing.shape[1]
    for total in range(size, _MAX_TOTAL + 1):
        weights = _falling(total, size)
        thresholds = (firing @ weights).min(axis=0)
        if (fits := thresholds > (silent @ weights).max(axis=0)).any():
            index = fits.argmax()
            return Weights(tuple(weights[:, index].astype(int).tolist()), int(thresholds[index]))
    return None


@cache
def _falling(total: int, size: int) -> NDArray[np.float32]:
    """A column for each way to split `total` into falling parts: the last is 1, or all are more."""
    if total < size or not size:
        return np.zeros((size, int(total == size)), np.float32)
    shorter = _falling(total - 1, size - 1)
    return np.hstack(
        [
            np.vstack([shorter, np.ones_like(shorter, shape=shorter.shape[1])]),
            _falling(total - size, size) + 1,
        ]
    )
