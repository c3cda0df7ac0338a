"""What a spec means, as plain gates. These are one side of each comparison, and so are trusted."""

from collections import deque
from collections.abc import Sequence
from itertools import pairwise

from ..readback import FALSE, TRUE
from .forms import Equation, Form, number
from .graph import Graph, Word

Deciders = list[tuple[int, bool]]
"""Literals in order. One marked true fires the neuron if it is 1; any other silences it if it is 0."""


def word_of(graph: Graph, form: Form, width: int) -> list[int]:
    """The low bits of a form's value, in two's complement."""
    weighted = [(TRUE, form.constant), *((2 * node, weight) for node, weight in form.terms.items())]
    if sum(weight < 0 for weight in form.terms.values()) > 1:  # a lone sign bit extends without adders
        weighted = [(TRUE, form.lowest), *form.upwards()]
    columns: list[deque[int]] = [deque() for _ in range(width + 1)]
    for literal, weight in weighted:
        weight %= 1 << width
        for power in range(weight.bit_length()):
            if weight >> power & 1:
                columns[power].append(literal)
    for column, carries in pairwise(columns):
        while len(column) > 1:
            a, b, c = column.popleft(), column.popleft(), column.popleft() if column else FALSE
            column.append(graph.xor(a, b, c))
            carries.append(graph.majority(a, b, c))
    return [column[0] if column else FALSE for column in columns[:width]]


def peeled(form: Form) -> tuple[Deciders, Form]:
    """Whether a form is 0 or more: the inputs that decide alone, and the form that is left to decide."""
    ranked = sorted(form.upwards(), key=lambda each: each[1])
    lowest, highest, deciders = form.lowest, form.highest, Deciders()
    while lowest < 0 <= highest:
        literal, weight = ranked[-1]
        fires = lowest + weight >= 0
        if not fires and highest - weight >= 0:
            return deciders, Form(ranked, lowest)
        lowest, highest = (lowest, highest - weight) if fires else (lowest + weight, highest)
        deciders.append((literal, fires))
        ranked.pop()
    return deciders, Form((), lowest)


def decided(graph: Graph, deciders: Deciders, otherwise: int) -> int:
    for literal, fires in reversed(deciders):
        otherwise = graph.either(literal, otherwise) if fires else graph.both(literal, otherwise)
    return otherwise


def not_negative(graph: Graph, form: Form) -> int:
    deciders, core = peeled(form)
    if not core.terms:
        return decided(graph, deciders, int(core.constant >= 0))
    needed, carry = -core.lowest, TRUE
    for power, bit in enumerate(word_of(graph, core.shifted(needed), (core.highest + needed).bit_length())):
        carry = graph.majority(bit, ~needed >> power & 1, carry)
    return decided(graph, deciders, carry)


def value_of(graph: Graph, fact: Equation) -> tuple[Form, int] | None:
    """A form over a true equation's bits that equals its terms, and a literal that is always 1.

    The literal says that the bits are in range, which a check that takes them as free cannot know.
    """
    if not fact.modulus:
        return fact.bits, TRUE
    lowest, span = fact.terms.lowest, fact.terms.highest - fact.terms.lowest
    if span >= fact.modulus:
        return None
    above = number(word_of(graph, fact.bits.shifted(-lowest), fact.modulus.bit_length() - 1))
    return above.shifted(lowest), not_negative(graph, above.times(-1).shifted(span))


def winner_of(graph: Graph, scores: Sequence[Form], width: int, one_hot: bool) -> list[int]:
    """The index of the highest score. Neighbours meet in rounds, and the later must be strictly higher."""

    def chosen(select: int, then: Word, otherwise: Word) -> list[int]:
        return [graph.choose(select, *pair) for pair in zip(then, otherwise, strict=True)]

    size = 1 + max(max(score.highest, -score.lowest).bit_length() for score in scores)
    digits = max(1, (len(scores) - 1).bit_length()) if one_hot else width
    left = [
        (word_of(graph, score, size), [index >> power & 1 for power in range(digits)])
        for index, score in enumerate(scores)
    ]
    while len(left) > 1:
        through = []
        for (first, first_index), (second, second_index) in zip(left[::2], left[1::2], strict=False):
            later = FALSE
            for power, (a, b) in enumerate(zip(first, second, strict=True), 1):
                later = graph.majority(a ^ (power < size), b ^ (power == size), later)
            through.append((chosen(later, second, first), chosen(later, second_index, first_index)))
        left = through + left[2 * len(through) :]
    index = left[0][1]
    if not one_hot:
        return index
    return [graph.any_of(bit ^ row >> at & 1 for at, bit in enumerate(index)) ^ 1 for row in range(width)]
