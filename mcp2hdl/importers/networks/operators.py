"""What each operator that treats its items alone does, as steps."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import onnx

from ...circuit import Shape
from .graph import Node
from .steps import MAX_BITS, ROUNDINGS, Constant, Step, bipolar, linear, rounder

_ARITHMETIC = {"Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "Div": np.divide}
_BOUNDS = {"Max": np.maximum, "Min": np.minimum}
_COMPARISONS = {"Greater": np.greater, "GreaterOrEqual": np.greater_equal}
_COMPARISONS |= {"Less": np.less, "LessOrEqual": np.less_equal}
QUANTISING = {"Quant", "IntQuant", "BipolarQuant", "Trunc", "MultiThreshold"}
QUANTISING |= {"DequantizeLinear", "BatchNormalization"}
ITEMWISE = {*QUANTISING, *_ARITHMETIC, *_BOUNDS, *_COMPARISONS}
ITEMWISE |= {"Neg", "Relu", "Clip", "Sign", "Where", "Cast", "QuantizeLinear"}
_FLOAT32 = (onnx.TensorProto.UNDEFINED, onnx.TensorProto.FLOAT)
TRAINING = "it is in training mode; export the network in evaluation mode"


def steps_of(node: Node, place: int, shape: tuple[int, ...], others: Sequence[Constant | None]) -> list[Step]:
    """What a node does to its input number `place`, of this shape. `others` are its other inputs."""
    op, given = node.op, [each for each in others if each is not None]
    if place and op not in ("Add", "Sub", "Mul", *_BOUNDS):
        node.fail(f"only its first input may depend on the network's input, and input {place + 1} does")
    if op in _ARITHMETIC or op == "BatchNormalization":
        check_float32(node, given)
    elif op in ("Quant", "IntQuant", "BipolarQuant", "Trunc") and (np.frexp(given[0].exact)[0] != 0.5).any():
        check_float32(node, given[:1])  # a scale that is a power of two rounds alike in every type
    if op in _ARITHMETIC:
        (constant,) = given
        flipped = place and op == "Sub"
        steps = [linear(np.multiply, -1), Step(np.add, (constant,))] if flipped else None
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


def check_float32(node: Node, constants: Sequence[Constant | None]) -> None:
    """Integers wrap and divide otherwise, and other floats round otherwise."""
    for each in constants:
        if each and each.rounded.dtype != np.float32:
            node.fail(f"it computes with {each.rounded.dtype}; only arithmetic in float32 can be imported")


def _is_idle(step: Step) -> bool:
    neutral = int(step.function in (np.multiply, np.divide))
    return step.is_linear and all(each.size == 1 and each.item() == neutral for each in step.constants[0])


def _along(axis: int, shape: tuple[int, ...], constant: Constant) -> Constant:
    """Turn a number per channel so that it broadcasts."""
    if constant.rounded.size == 1:
        return constant.each(lambda values: values.reshape(()))
    return constant.each(lambda values: values.reshape(shape[axis], *[1] * (len(shape[axis:]) - 1)))


def _quant(
    node: Node, shape: tuple[int, ...], scale: Constant, zero: Constant, width: Constant
) -> list[Step]:
    low, high = _codes(node, width, narrow_by_default=True)
    is_bipolar = node.attributes.get("signed", 1) and width.rounded.item() == 1
    code = bipolar() if is_bipolar else [rounder(low, high, _rounding(node, "ROUND"))]
    before = [Step(np.divide, (scale,)), Step(np.add, (zero,))]
    return [*before, *code, Step(np.subtract, (zero,)), Step(np.multiply, (scale,))]


def _trunc(
    node: Node, shape: tuple[int, ...], scale: Constant, zero: Constant, *rest: Constant
) -> list[Step]:
    """Version 1 drops bits and does not saturate. Version 2 has one more input, the new scale, and does."""
    if len(rest) == 2:
        divisor, new_scale, new_zero = Constant.of(2.0 ** (rest[0].exact - rest[1].exact)), scale, zero
        low, high = -(1 << MAX_BITS), 1 << MAX_BITS
    else:
        _, new_scale, width = rest
        divisor = Constant.of(2 ** np.rint(np.log2(new_scale.rounded / scale.rounded)))
        new_zero = zero.each(lambda values: values / divisor.rounded)
        low, high = _codes(node, width, narrow_by_default=False)
    whole = [Step(np.divide, (scale,)), Step(np.add, (zero,)), Step(np.rint)]
    code = [Step(np.divide, (divisor,)), rounder(low, high, _rounding(node, "FLOOR"))]
    return [*whole, *code, Step(np.subtract, (new_zero,)), Step(np.multiply, (new_scale,))]


def _codes(node: Node, width: Constant, narrow_by_default: bool) -> tuple[int, int]:
    if width.rounded.size != 1 or width.rounded.item() not in range(1, 33):
        node.fail("it must have one width, of 1 to 32 whole bits")
    half, narrow = 1 << int(width.rounded.item()) - 1, bool(node.attributes.get("narrow", narrow_by_default))
    return (narrow - half, half - 1) if node.attributes.get("signed", 1) else (0, 2 * half - 1 - narrow)


def _rounding(node: Node, default: str) -> str:
    if (mode := node.attributes.get("rounding_mode", default).upper()) not in ROUNDINGS:
        node.fail(f"its rounding {mode!r} is none of {', '.join(ROUNDINGS)}")
    return mode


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
    return [Step(met, (channel,), (0, count)), linear(np.multiply, scale), linear(np.add, bias)]


def _batch_normalisation(node: Node, shape: tuple[int, ...], *constants: Constant) -> list[Step]:
    """In ONNX Runtime's order of operations, which the qonnx executor uses too."""
    if node.attributes.get("training_mode") or any(node.proto.output[1:]):  # the sign of it before opset 14
        node.fail(TRAINING)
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
    scale, zero = _scale_and_zero(node, shape, scale, zero or Constant.of(np.zeros((), kind)))
    if not (whole := re.fullmatch(r"(u?)int([0-9]+)", zero.rounded.dtype.name)):
        node.fail(f"it quantises to {zero.rounded.dtype}; only integers can be imported")
    codes = Shape(1, int(whole[2]), not whole[1])
    shift = [Step(np.rint), Step(np.add, (zero,))] if zero.rounded.astype(bool).any() else []
    return [Step(np.divide, (scale,)), *shift, rounder(codes.lowest, codes.highest)]


def _dequantize_linear(
    node: Node, shape: tuple[int, ...], scale: Constant, zero: Constant | None = None
) -> list[Step]:
    if node.attributes.get("output_dtype", 0) not in _FLOAT32:
        node.fail("its output_dtype is not float32")
    scale, zero = _scale_and_zero(node, shape, scale, zero or Constant.of(0))
    return [Step(np.subtract, (zero,)), Step(np.multiply, (scale,))]


def _scale_and_zero(node: Node, shape: tuple[int, ...], scale: Constant, zero: Constant) -> list[Constant]:
    check_float32(node, [scale])
    if node.attributes.get("block_size"):
        node.fail("it has a block_size; only one scale, or one for each channel, can be imported")
    if node.attributes.get("precision", 0) not in _FLOAT32:
        node.fail("its precision is not float32")
    return [_along(node.attributes.get("axis", 1), shape, each) for each in (scale, zero)]


_OTHERS: dict[str, Callable[..., list[Step]]] = {
    "Quant": _quant,
    "IntQuant": _quant,
    "BipolarQuant": lambda node, shape, scale: [*bipolar(), Step(np.multiply, (scale,))],
    "Trunc": _trunc,
    "MultiThreshold": _multi_threshold,
    "Sign": lambda node, shape: [Step(np.sign, (), (-1, 1))],
    "BatchNormalization": _batch_normalisation,
    "Relu": lambda node, shape: [Step(np.maximum, (Constant.of(0.0),))],
    "Neg": lambda node, shape: [linear(np.multiply, -1)],
    "Where": lambda node, shape, yes, no: [Step(np.where, (yes, no))],
    "Clip": _clip,
    "Cast": _cast,
    "QuantizeLinear": _quantize_linear,
    "DequantizeLinear": _dequantize_linear,
}
