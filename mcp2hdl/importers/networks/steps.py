"""Operators that treat each item alone, as chains of steps. Every step is monotonic, rounding and all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import onnx

from .onnx_file import Node

MAX_BITS = 24  # float32 holds no wider whole number
_ROUNDINGS: dict[str, tuple[Callable[[Any], Any], str | None]] = {
    "ROUND": (np.rint, "nearest"),
    "HALF_EVEN": (np.rint, "nearest"),
    "FLOOR": (np.floor, "down"),
    "CEIL": (np.ceil, "up"),
    "DOWN": (np.trunc, "toward-zero"),
    "UP": (lambda x: np.copysign(np.ceil(abs(x)), x), None),
    "HALF_UP": (lambda x: np.copysign(np.floor(abs(x) + 0.5), x), None),
    "HALF_DOWN": (lambda x: np.sign(x) * np.ceil(abs(x) - 0.5), None),
}
_ARITHMETIC = {"Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "Div": np.divide}
_BOUNDS = {"Max": np.maximum, "Min": np.minimum}
_COMPARISONS = {"Greater": np.greater, "GreaterOrEqual": np.greater_equal}
_COMPARISONS |= {"Less": np.less, "LessOrEqual": np.less_equal}
QUANTISING = {"Quant", "IntQuant", "BipolarQuant", "MultiThreshold", "DequantizeLinear", "BatchNormalization"}
ITEMWISE = {*QUANTISING, *_ARITHMETIC, *_BOUNDS, *_COMPARISONS}
ITEMWISE |= {"Neg", "Relu", "Clip", "Sign", "Where", "Cast", "QuantizeLinear"}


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
        return self.function in _ARITHMETIC.values()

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


def steps_of(node: Node, place: int, shape: tuple[int, ...], others: Sequence[Constant | None]) -> list[Step]:
    """What a node does to its input number `place`, of this shape. `others` are its other inputs."""
    op, given = node.op, [each for each in others if each is not None]
    if place and op not in ("Add", "Sub", "Mul", *_BOUNDS):
        node.fail(f"only its first input may depend on the network's input, and input {place + 1} does")
    if op in _ARITHMETIC:
        (constant,) = given
        flipped = place and op == "Sub"
        steps = [_linear(np.multiply, -1), Step(np.add, (constant,))] if flipped else None
        steps = steps or [Step(_ARITHMETIC[op], (constant,))]
    elif op in _BOUNDS:
        steps = [Step(_BOUNDS[op], (each,)) for each in given]
    elif op in _COMPARISONS:
        steps = [Step(_COMPARISONS[op], (given[0],), (0, 1))]
    else:
        steps = _OTHERS[op](node, shape, *others)
    for step in filter(lambda step: step.is_linear, steps):
        values = step.constants[0].rounded
        if not np.isfinite(values).all() or (step.function is np.divide and not values.all()):
            node.fail("its constants make an infinity or a NaN")
    return [step for step in steps if not _is_idle(step)]


def _is_idle(step: Step) -> bool:
    neutral = int(step.function in (np.multiply, np.divide))
    return step.is_linear and all(each.size == 1 and each.item() == neutral for each in step.constants[0])


def _linear(function: Callable[..., np.ndarray], value: float) -> Step:
    return Step(function, (Constant.of(np.float32(value)),))


def _along(axis: int, shape: tuple[int, ...], constant: Constant) -> Constant:
    """Turn a number per channel so that it broadcasts."""
    if constant.rounded.size == 1:
        return constant.each(lambda values: values.reshape(()))
    return constant.each(lambda values: values.reshape(shape[axis], *[1] * (len(shape[axis:]) - 1)))


def bipolar() -> list[Step]:
    sign = Step(np.greater_equal, (Constant.of(0.0),), (0, 1))
    return [sign, _linear(np.multiply, 2), _linear(np.subtract, 1)]


def rounder(low: int, high: int, mode: str = "ROUND") -> Step:
    function, name = _ROUNDINGS[mode]
    return Step(lambda x: function(np.clip(x, low, high)), (), (low, high), name)


def _quant(
    node: Node, shape: tuple[int, ...], scale: Constant, zero: Constant, width: Constant
) -> list[Step]:
    signed, narrow = (int(bool(node.attributes.get(name, 1))) for name in ("signed", "narrow"))
    mode = node.attributes.get("rounding_mode", "ROUND").upper()
    bits = width.rounded.item()
    if bits not in range(1, 33) or mode not in _ROUNDINGS:
        node.fail(f"it must have from 1 to 32 bits, and one of the roundings {', '.join(_ROUNDINGS)}")
    half = 1 << int(bits) - 1
    low, high = (narrow - half, half - 1) if signed else (0, 2 * half - 1 - narrow)
    code = bipolar() if signed and bits == 1 else [rounder(low, high, mode)]
    before = [Step(np.divide, (scale,)), Step(np.add, (zero,))]
    return [*before, *code, Step(np.subtract, (zero,)), Step(np.multiply, (scale,))]


def _multi_threshold(node: Node, shape: tuple[int, ...], thresholds: Constant) -> list[Step]:
    table = np.sort(thresholds.rounded, axis=1)
    channels, count = table.shape

    def met(values: np.ndarray, channel: np.ndarray) -> np.ndarray:
        rows, found = channel.astype(np.intp), np.zeros(np.broadcast(values, channel).shape, np.intp)
        for power in reversed(range(count.bit_length())):
            more = np.minimum(found + (1 << power), count)
            found = np.where(values >= table[rows, more - 1], more, found)
        return found

    layout = node.attributes.get("data_layout") or ("NWC" if len(shape) == 3 else "NC")
    channel = _along(layout.index("C"), shape, Constant.of(np.arange(channels)))
    scale, bias = node.attributes.get("out_scale", 1), node.attributes.get("out_bias", 0)
    return [Step(met, (channel,), (0, count)), _linear(np.multiply, scale), _linear(np.add, bias)]


def _batch_normalisation(node: Node, shape: tuple[int, ...], *constants: Constant) -> list[Step]:
    """In ONNX Runtime's order of operations, which the qonnx executor uses too."""
    if node.attributes.get("training_mode"):
        node.fail("it is in training mode; export the network in evaluation mode")
    factors, shifts = [], []
    for gain, bias, mean, variance in zip(*(_along(1, shape, each) for each in constants), strict=True):
        factors.append(1 / np.sqrt(variance + np.float32(node.attributes.get("epsilon", 1e-5))) * gain)
        shifts.append(bias - mean * factors[-1])
    return [Step(np.multiply, (Constant(*factors),)), Step(np.add, (Constant(*shifts),))]


def _clip(
    node: Node, shape: tuple[int, ...], low: Constant | None = None, high: Constant | None = None
) -> list[Step]:
    low = low or Constant.of(node.attributes.get("min", -np.inf))
    high = high or Constant.of(node.attributes.get("max", np.inf))
    return [Step(np.maximum, (low,)), Step(np.minimum, (high,))]


def _cast(node: Node, shape: tuple[int, ...]) -> list[Step]:
    if node.attributes["to"] != onnx.TensorProto.FLOAT:
        node.fail("only a cast to float32 can be imported")
    return []


def _quantize_linear(
    node: Node, shape: tuple[int, ...], scale: Constant, zero: Constant | None = None
) -> list[Step]:
    kind = onnx.helper.tensor_dtype_to_np_dtype(node.attributes.get("output_dtype") or onnx.TensorProto.UINT8)
    zero = zero or Constant.of(np.zeros((), kind))
    limits = np.iinfo(zero.rounded.dtype)
    scale, zero = (_along(node.attributes.get("axis", 1), shape, each) for each in (scale, zero))
    shift = [Step(np.rint), Step(np.add, (zero,))] if zero.rounded.any() else []
    return [Step(np.divide, (scale,)), *shift, rounder(limits.min, limits.max)]


def _dequantize_linear(
    node: Node, shape: tuple[int, ...], scale: Constant, zero: Constant | None = None
) -> list[Step]:
    scale, zero = (
        _along(node.attributes.get("axis", 1), shape, each or Constant.of(0)) for each in (scale, zero)
    )
    return [Step(np.subtract, (zero,)), Step(np.multiply, (scale,))]


_OTHERS: dict[str, Callable[..., list[Step]]] = {
    "Quant": _quant,
    "IntQuant": _quant,
    "BipolarQuant": lambda node, shape, scale: [*bipolar(), Step(np.multiply, (scale,))],
    "MultiThreshold": _multi_threshold,
    "Sign": lambda node, shape: [Step(np.sign, (), (-1, 1))],
    "BatchNormalization": _batch_normalisation,
    "Relu": lambda node, shape: [Step(np.maximum, (Constant.of(0.0),))],
    "Neg": lambda node, shape: [_linear(np.multiply, -1)],
    "Where": lambda node, shape, yes, no: [Step(np.where, (yes, no))],
    "Clip": _clip,
    "Cast": _cast,
    "QuantizeLinear": _quantize_linear,
    "DequantizeLinear": _dequantize_linear,
}
