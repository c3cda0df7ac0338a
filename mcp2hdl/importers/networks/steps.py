"""Chains of steps, which treat each item alone. Every step is monotonic, rounding and all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

MAX_BITS = 24  # float32 holds no wider whole number
ROUNDINGS: dict[str, tuple[Callable[[Any], Any], str | None]] = {
    "ROUND": (np.rint, "nearest"),
    "HALF_EVEN": (np.rint, "nearest"),
    "FLOOR": (np.floor, "down"),
    "CEIL": (np.ceil, "up"),
    "DOWN": (np.trunc, "toward-zero"),
    "UP": (lambda x: np.copysign(np.ceil(abs(x)), x), None),
    "HALF_UP": (lambda x: np.copysign(np.floor(abs(x) + 0.5), x), None),
    "HALF_DOWN": (lambda x: np.sign(x) * np.ceil(abs(x) - 0.5), None),
}


class Constant(NamedTuple):
    """A tensor as the graph computes it, and as it would be without float32's rounding."""

    rounded: np.ndarray
    exact: np.ndarray

    @classmethod
    def of(cls, value: Any) -> "Constant":
        array = np.asarray(value)
        return cls(array, array.astype(np.float64) if array.dtype.kind == "f" else array)

    def each(self, change: Callable[[np.ndarray], np.ndarray]) -> "Constant":
        return Constant(change(self.rounded), change(self.exact))


@dataclass(frozen=True)
class Step:
    """`function(x, *constants)`. A quantiser has `codes`: the least and greatest integer that it gives.

    `rounding` is the encoder's name for a quantiser that only rounds and saturates.
    """

    function: Callable[..., np.ndarray]
    constants: tuple[Constant, ...] = ()
    codes: tuple[int, int] | None = None
    rounding: str | None = None

    @property
    def is_linear(self) -> bool:
        return self.function in (np.add, np.subtract, np.multiply, np.divide)

    def each(self, change: Callable[[np.ndarray], np.ndarray]) -> "Step":
        return replace(self, constants=tuple(constant.each(change) for constant in self.constants))


def run(steps: Sequence[Step], values: np.ndarray, exact: bool = False) -> np.ndarray:
    """In float32 as the graph does, or else in float64, where a product of two float32s is exact."""
    kind = np.float64 if exact else np.float32
    with np.errstate(all="ignore"):
        values = values.astype(kind)
        for step in steps:
            constants = (np.asarray(each[exact], kind) for each in step.constants)
            values = np.asarray(step.function(values, *constants), kind)
    return values


def applied(steps: Sequence[Step], constant: Constant) -> Constant:
    """A weight keeps the code that the graph gives it; only what follows is made exact."""
    for step in steps:
        rounded = run([step], constant.rounded)
        constant = (
            Constant.of(rounded) if step.codes else Constant(rounded, run([step], constant.exact, True))
        )
    return constant


def linear(function: Callable[..., np.ndarray], value: float) -> Step:
    return Step(function, (Constant.of(np.float32(value)),))


def bipolar() -> list[Step]:
    sign = Step(np.greater_equal, (Constant.of(0.0),), (0, 1))
    return [sign, linear(np.multiply, 2), linear(np.subtract, 1)]


def rounder(low: int, high: int, mode: str = "ROUND") -> Step:
    function, name = ROUNDINGS[mode]
    return Step(lambda x: function(np.clip(x, low, high)), (), (low, high), name)
