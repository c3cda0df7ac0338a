"""Random numbers that are the same under every version of NumPy, which only its raw streams promise."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..trace import Bits


class Dice:
    def __init__(self, seed: int) -> None:
        self._source = np.random.PCG64(seed)

    def uniform(self, *shape: int) -> NDArray[np.float64]:
        return (self._source.random_raw(math.prod(shape)) >> np.uint64(11)).reshape(shape) / 2.0**53

    def below(self, limit: int, *shape: int) -> NDArray[np.intp]:
        return (self.uniform(*shape) * limit).astype(np.intp)

    def choice(self, options: Sequence[float], count: int) -> NDArray[np.float64]:
        return np.array(options, float)[self.below(len(options), count)]

    def order(self, count: int) -> NDArray[np.intp]:
        return np.argsort(self.uniform(count), kind="stable")

    def bits(self, rows: int, chances: NDArray[np.float64]) -> Bits:
        """A column for each chance of a 1, which counts in 256ths."""
        size = rows * len(chances)
        noise = self._source.random_raw(size // 8 + 1).astype("<u8").view(np.uint8)[:size]
        return (noise.reshape(rows, len(chances)) < np.rint(256 * chances).astype(np.uint16)).view(np.uint8)
