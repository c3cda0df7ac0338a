"""A hidden layer trained by gradient descent, with whole weights and real thresholds in the forward pass."""

from collections.abc import Sequence

import numpy as np

from ..encoder.columns import Floats
from .model import Feature, Singles, Unit, values_of
from .scorer import softmax
from .variables import Codes

_LEVELS = 3
_BATCH = 256
_SMOOTH_SHARE = 0.5
_RATE = 0.06
"""For a run of `_SHORT_RUN` steps. A longer one goes more gently."""
_SHORT_RUN = 1200
_SPARSITY = 1e-4
_DECAY = 3e-5


class Network:
    """Each neuron counts how many of three even thresholds its sum reaches, so two bits come of one sum.

    The first half of training is in real numbers. In the second, weights are rounded to 0, 1, 2 or 4 and
    activations to whole counts, and the gradient passes through the rounding as if it were not there.
    """

    def __init__(
        self, features: Sequence[Feature], codes: Codes, neurons: int, ternary: bool, seed: int
    ) -> None:
        self.features, self.neurons, self.ternary = features, neurons, ternary
        self.random = np.random.RandomState(seed)
        values = values_of(features, codes).T
        tops = np.maximum(values.max(axis=0), 1)
        # A bit spans less than a number does, so its weights are shifted up, which costs nothing.
        self.shifts = 2 ** np.floor(np.log2(tops.max() / tops)).clip(0, 2).astype(np.float32)
        self.centre = values.mean(axis=0)
        self.spread = float(np.sqrt((values * self.shifts).var(axis=0).mean())) + 1e-3
        self.inputs = self._scaled(values)

    def _scaled(self, values: Singles) -> Singles:
        return np.ascontiguousarray((values - self.centre) * self.shifts / self.spread)

    def _whole(self, inner: Singles) -> Singles:
        size = abs(inner) / self.steps
        return np.sign(inner) * ((size > 0.6) + (0 if self.ternary else (size > 1.5) + 2 * (size > 3)))

    def train(self, chances: Floats, row_weights: Floats, steps: int) -> None:
        random, count, classes = self.random, self.inputs.shape[1], len(chances)
        shapes = [(count, self.neurons), (self.neurons,), (self.neurons, classes), (classes,)]
        ends = np.cumsum([np.prod(shape) for shape in shapes])
        flat, gradient, mean, square = np.zeros((4, ends[-1]), np.float32)
        parts, slopes = (
            list(map(np.reshape, np.split(each, ends[:-1]), shapes)) for each in (flat, gradient)
        )
        inner, offsets, outer, bias = parts
        inner += random.normal(size=inner.shape) * 2 / np.sqrt(count)
        offsets += random.uniform(0, 2, self.neurons)
        outer += random.normal(size=outer.shape) * 0.5 / np.sqrt(self.neurons)
        wanted, weights = (
            chances.astype(np.float32),
            (row_weights / row_weights.mean() / _BATCH).astype(np.float32),
        )
        switch, rate = int(steps * _SMOOTH_SHARE), _RATE * max(0.6, _SHORT_RUN / steps)
        for step in range(steps):
            if step == switch:
                top = np.quantile(abs(inner), 1 - 1 / max(count, 2) ** 0.9, axis=0) + 1e-6
                self.steps = (top / (1.3 if self.ternary else 4)).astype(np.float32)
            rows = random.randint(len(weights), size=_BATCH)
            batch = self.inputs.take(rows, axis=0)
            used = inner if step < switch else (self._whole(inner) * self.steps).astype(np.float32)
            # A column per example, since NumPy is slow along short rows.
            sums = used.T @ batch.T + offsets[:, None]
            counts = (sums if step < switch else np.rint(sums)).clip(0, _LEVELS)
            errors = (softmax(outer.T @ counts + bias[:, None]) - wanted.take(rows, axis=1)) * weights[rows]
            back = outer @ errors * (abs(sums - _LEVELS / 2) < _LEVELS / 2 + 0.25 * (step >= switch))
            slopes[0][:] = (back @ batch).T + _SPARSITY * np.sign(inner) + _DECAY * inner
            slopes[2][:] = counts @ errors.T + _DECAY * outer
            slopes[1][:], slopes[3][:] = back.sum(axis=1), errors.sum(axis=1)
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            flat -= rate * min(1, 1.6 * (1 - step / steps)) ** 2 * mean / (np.sqrt(square) + 1e-7)
        self.weights, self.offsets, self.outer, self.bias = self._whole(inner), offsets, outer, bias

    def units(self) -> list[Unit]:
        weights = (self.weights * self.shifts[:, None]).astype(int)
        levels = (np.arange(_LEVELS)[:, None] + 0.5 - self.offsets) * self.spread / self.steps
        thresholds = np.ceil(levels + self.centre @ weights).clip(-(2**30), 2**30).astype(int)
        return [
            Unit(
                tuple(self.features[i] for i in np.flatnonzero(row).tolist()),
                tuple(row[row != 0].tolist()),
                tuple(cuts),
            )
            for row, cuts in zip(weights.T, thresholds.T.tolist(), strict=True)
            if row.any()
        ]

    def chances(self, codes: Codes) -> Floats:
        sums = self._scaled(values_of(self.features, codes).T) @ (self.weights * self.steps) + self.offsets
        return softmax((np.rint(sums).clip(0, _LEVELS) @ self.outer + self.bias).T.astype(float))
