"""The textbook's lines as gates, in the shape that they have when the Verilog is read back."""

from itertools import islice

from ..netlist import Operation
from ..readback import FALSE
from ..readback.words import Words, inverted, resized
from .forms import Equation, number
from .graph import Graph


class _Ripples(Words):
    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def node(self, kind: int, a: int = FALSE, b: int = FALSE, c: int = FALSE) -> int:
        return self.graph.unmerged(kind, a, b, c)

    def both(self, a: int, b: int) -> int:
        return self.graph.both(a, b)


def operate(graph: Graph, line: Operation, inputs: list[int]) -> tuple[list[int], Equation | None]:
    """The bits of the result, and for arithmetic what they should add up to."""
    bits, ripples, operator = iter(inputs), _Ripples(graph), line.operator
    operands = [(list(islice(bits, width)), signed) for width, signed in line.operands]
    signed = any(signed for _, signed in operands[-2:])
    width = len(line.outputs)
    if operator in (">=", ">", "=="):
        width = max(len(word) + (signed and not own) for word, own in operands)
    words = [resized(word, width, signed) for word, signed in operands]
    a, b = words[0], words[-1]
    if operator == ">=":
        return [ripples.at_least(a, b, signed)], None
    if operator == ">":
        return [ripples.at_least(b, a, signed) ^ 1], None
    if operator == "==":
        return [graph.any_of(map(graph.xor, a, b)) ^ 1], None
    if operator == "~":
        return inverted(a), None
    if operator == "?":
        return [graph.choose(inputs[0], *pair) for pair in zip(words[1], b, strict=True)], None
    if operator in "&|":
        return list(map(graph.both if operator == "&" else graph.either, a, b)), None
    first, second = (number(*operand) for operand in operands)
    if operator == "*":
        result, terms = ripples.multiply(a, b), first.times(second.constant)
    elif operator == "+":
        result, terms = ripples.add(a, b)[:width], first.plus(second)
    else:
        result, terms = ripples.subtract(a, b)[:width], first.plus(second, -1)
    return result, Equation(number(result, signed or operator == "-"), terms, 1 << width)
