"""Every threshold function of a few inputs, so that the common questions need no solver."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from .answers import Weights

MAX_INPUTS = 5
_LARGEST_WEIGHT = (0, 1, 1, 2, 3, 5)  # by number of inputs; the tests confirm these with the solver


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
    helpers = catalogue(size)[0]
    wider = catalogue(size + 1)[0]
    every = (1 << (1 << size)) - 1
    wrong_at_0, wrong_at_1 = wider & every ^ table, wider >> (1 << size) ^ table
    usable = wrong_at_0 & wrong_at_1 == 0
    # The helper must be 1 wherever the neuron would be wrong with a 0, and the other way round.
    needs_1, needs_0 = wrong_at_0[usable, None], wrong_at_1[usable, None]
    fits = ((needs_1 & ~helpers | needs_0 & helpers) == 0).any(axis=0)
    return int(helpers[fits.argmax()]) if fits.any() else None
