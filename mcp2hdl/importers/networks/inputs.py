"""The network's input as a port, and its quantisation as the encoder's rule."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...circuit import Shape
from ...diagnostics import InputError
from ...encoder import Cuts, FixedPoint, Rule
from .activations import check_size
from .graph import Node
from .grids import first_passing
from .steps import MAX_BITS, Constant, Step, bipolar, rounder, run
from .sums import Levels

_LARGEST_FLOAT = int(np.finfo(np.float32).max.view(np.int32))
_MAX_CUTS = 1 << 16


@dataclass(frozen=True)
class Input:
    """`is_given` says that the graph reads values that are quantised already, and does not do it itself."""

    shape: Shape
    rule: Rule
    levels: Levels
    is_given: bool


def fixed_point(text: str) -> list[Step]:
    """Round to a format such as Q6.10, whose 6 integer bits include the sign, or the unsigned UQ0.8."""
    match = re.fullmatch(r"(U?)Q([0-9]{1,3})\.([0-9]{1,3})", text.strip().upper())
    bits = int(match[2]) + int(match[3]) if match else 0
    if not match or not (1 if match[1] else 2) <= bits <= MAX_BITS:
        raise InputError(
            f"{text!r} is not a fixed-point format of up to {MAX_BITS} bits. Q6.10 has 6 bits before "
            "the point, with the sign, and 10 after it; UQ8.0 is a byte without a sign"
        )
    shape, step = Shape(1, bits, not match[1]), (Constant.of(2.0 ** -int(match[3])),)
    return [Step(np.divide, step), rounder(shape.lowest, shape.highest), Step(np.multiply, step)]


def annotated(kind: str) -> list[Step] | None:
    """Round to one of FINN's data types, unless it is a float."""
    if kind in ("BIPOLAR", "TERNARY", "BINARY"):
        return bipolar() if kind == "BIPOLAR" else [rounder(-(kind == "TERNARY"), 1)]
    if (match := re.fullmatch(r"(U?)INT([0-9]{1,2})", kind)) and 2 <= int(match[2]) <= MAX_BITS:
        return fixed_point(f"{match[1]}Q{match[2]}.0")
    return None


def quantise(
    parts: tuple[Sequence[Step], Sequence[Step], tuple[int, int]], size: int, node: Node, is_given: bool
) -> Input:
    before, after, (low, high) = parts
    if high - low >> MAX_BITS:
        node.fail(f"its input has more than the limit of {MAX_BITS} bits")
    levels = Levels.after(after, low, max(high, low + 1), size, node)
    low, high = levels.low, levels.high
    shape = Shape.holding(low, high, size)
    if shape.is_number and (simple := _as_fixed_point(before, shape, levels)):
        return Input(shape, simple, levels, is_given)
    first, last = run(before, _floats(np.array([[-_LARGEST_FLOAT], [_LARGEST_FLOAT]])))
    check_size(levels, len(first), node, _MAX_CUTS)
    # Cuts count upwards, so under a negative scale the port's number is the code mirrored.
    sign = np.where(last < first, -1, 1)
    start = np.where(sign < 0, low + high, 0)
    numbers = np.arange(low + 1, high + 1)[:, None]
    ends = np.array([[-_LARGEST_FLOAT]]), np.array(_LARGEST_FLOAT)
    found = first_passing(lambda at: start + sign * run(before, _floats(at)) >= numbers, *ends)
    cuts = np.where(found == -_LARGEST_FLOAT, np.float32(-np.inf), _floats(found)).T
    cuts = cuts[:1] if (cuts == cuts[0]).all() else cuts
    rows = tuple(map(tuple, cuts.astype(str).astype(float).tolist()))
    rule = Cuts(None, "at_least", rows, tuple(range(low, high + 1)) if low else None, float32=True)
    return Input(shape, rule, levels.renumbered(low, high, sign, start), is_given)


def _floats(places: np.ndarray) -> np.ndarray:
    """The float32 at each place in the order of all of them, where 0 is at 0."""
    return np.copysign(abs(places).astype(np.int32).view(np.float32), places.astype(np.float32))


def _as_fixed_point(steps: Sequence[Step], shape: Shape, levels: Levels) -> FixedPoint | None:
    """Where the graph only divides by one step and rounds, the encoder can do the very same."""
    *scaling, quantiser = steps
    if not quantiser.rounding or [each.function for each in scaling] not in ([], [np.divide]):
        return None
    step = np.unique(scaling[0].constants[0].rounded if scaling else 1).astype(np.float32)
    if step.size > 1:
        return None
    limits = None if (levels.low, levels.high) == (shape.lowest, shape.highest) else (levels.low, levels.high)
    return FixedPoint(None, float(step[0]), 0, quantiser.rounding, limits, float32=True)
