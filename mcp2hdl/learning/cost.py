"""Area in LUTs: estimates that are quick enough to train against, and the compiler's own count."""

import math
from collections.abc import Sequence

import numpy as np

from ..circuit import Circuit
from ..circuit.shapes import Integers
from ..options import Options
from .model import Feature, Model, Term
from .variables import Variable

FULL_ADDER = 1.6
_LUTS_PER_SCORE_BIT = 3


def measured_luts(circuit: Circuit, target: str) -> int:
    from ..lower import area, lower

    return area(lower(circuit, Options(target=target)))


def signed_digits(weights: Integers) -> Integers:
    """How many powers of two must be added or subtracted to make each weight."""
    size = abs(weights).astype(np.int64)
    return np.bitwise_count((3 * size ^ size) >> 1)


def width(term: Term, variables: Sequence[Variable]) -> int:
    """The bits that a term brings to a sum, for each signed digit of its weight."""
    if isinstance(term, Feature):
        return 1 if term.cut else variables[term.variable].shape.bits - term.shift
    return 1 if term.parity else len(term.thresholds).bit_length()


def making(term: Term, variables: Sequence[Variable]) -> float:
    """The LUTs that compute a term, once for all its readers. A round cut reads only the top bits."""
    if isinstance(term, Feature):
        read = variables[term.variable].shape.bits - (term.cut & -term.cut).bit_length() + 1
        return math.ceil((read - 1) / 3) if term.cut else 0
    if len(term.thresholds) == 1:
        return math.ceil((len(term.features) - 1) / 3) + sum(making(f, variables) for f in term.features) / 2
    bits = signed_digits(np.array(term.weights)) @ [width(each, variables) for each in term.features]
    return FULL_ADDER * bits + len(term.thresholds)


def summing(weights: Integers, widths: Integers) -> float:
    """The LUTs of the scores' adders, and of finding the highest score where there are several."""
    adders = FULL_ADDER * (signed_digits(weights) @ widths - 3.0).clip(0.6).sum()
    score_bits = np.log2(1 + abs(weights) @ (2.0**widths - 1)).mean()
    return adders + _LUTS_PER_SCORE_BIT * score_bits * (len(weights) - 1)


def estimated_luts(model: Model, variables: Sequence[Variable]) -> float:
    widths = np.array([width(term, variables) for term in model.terms])
    return summing(model.weights, widths) + sum(making(term, variables) for term in model.terms)
