"""Find an equation between a spec's sum and bits of the hardware, where no claim gives one.

Each equation comes from rewriting, and so is true. A poor guess only gives one that is of no use.
"""

import heapq
from collections.abc import Collection, Iterator
from math import gcd

from ..readback import MAJORITY, XOR
from .facts import made_exact
from .forms import Equation, Form
from .graph import Graph
from .rewriting import rewritten

_DIVISIBLE = 1 << 192  # a weight that can be halved at every carry on the way down


def _operand_nodes(graph: Graph, node: int) -> tuple[int, ...]:
    return tuple(operand >> 1 for operand in graph.nodes[node][1:])


def _totals(graph: Graph, gates: list[int]) -> set[tuple[int, ...]]:
    return {_operand_nodes(graph, node) for node in gates if graph.nodes[node][0] == XOR}


def word_equation(graph: Graph, word: Form, modulus: int, wanted: Form, sources: Collection[int]) -> Equation:
    """What a word adds up. Whatever is not a source, such as a dropped low bit, joins the word's side."""
    found = rewritten(graph, word, sources, modulus)
    rest = Form(((2 * node, w) for node, w in found.terms.items() if node not in sources), found.constant)
    bits, terms = word.plus(rest, -1), found.plus(rest, -1)
    divisor = gcd(modulus, bits.constant, *bits.terms.values(), *terms.terms.values()) or 1
    bits, terms = (
        Form(((2 * node, w // divisor) for node, w in each.terms.items()), each.constant // divisor)
        for each in (bits, terms)
    )
    if modulus := modulus // divisor:
        for sign in 1, -1:
            if not any(weight % modulus for weight in terms.plus(wanted, -sign).terms.values()):
                return Equation(bits, wanted.shifted(-wanted.constant).times(sign), modulus)
        terms = Form(
            (2 * node, (w + modulus // 2) % modulus - modulus // 2) for node, w in terms.terms.items()
        )
    return Equation(bits, terms, modulus)


def behind_comparator(
    graph: Graph, result: int, gates: list[int], wanted: Form, sources: Collection[int]
) -> Iterator[Equation]:
    """A comparator is a run of carries without totals, and the word that it reads is what feeds them."""
    totals, inside = _totals(graph, gates), set(gates)
    word, waiting, seen = Form([(result, _DIVISIBLE)]), [-(result >> 1)], {0}
    while waiting:
        if (node := -heapq.heappop(waiting)) in seen:
            continue
        seen.add(node)
        kind, *operands = graph.nodes[node]
        if node in inside and kind == MAJORITY and _operand_nodes(graph, node) not in totals:
            half = word.terms.pop(node, 0) // 2
            word.add((operand, half) for operand in operands)
            for operand in operands:
                heapq.heappush(waiting, -(operand >> 1))
    word = Form((2 * node, w) for node, w in word.terms.items() if node in inside or node in wanted.terms)
    if not word.terms:
        return
    yield word_equation(graph, word, 0, wanted, sources)
    yield word_equation(graph, word, _modulus(word), wanted, sources)
    # Excitation may be compared with inhibition, and then each is a word of its own.
    bits, terms = Form(), Form()
    for excites in True, False:
        side = Form(
            (2 * node, weight)
            for node, weight in word.terms.items()
            if (wanted.terms.get(_a_source(graph, node, sources), 0) > 0) == excites
        )
        fact = word_equation(graph, side, _modulus(side), wanted, sources)
        if (exact := made_exact(fact, fact.terms.lowest, fact.terms.highest)) is None:
            return
        bits, terms = bits.plus(exact.bits), terms.plus(exact.terms)
    yield Equation(bits, terms)


def _modulus(word: Form) -> int:
    return 1 << max(map(abs, word.terms.values()), default=0).bit_length()


def _a_source(graph: Graph, node: int, sources: Collection[int]) -> int:
    while graph.is_gate(node) and node not in sources:
        node = max(_operand_nodes(graph, node))
    return node


def counted_forwards(graph: Graph, gates: list[int], wanted: Form) -> Equation:
    """Push a sum through each adder whose inputs are all in it, whatever reads the bits that are left."""
    totals, nodes = _totals(graph, gates), graph.nodes
    # An AND or an OR without a total is half an adder only if more adders follow it.
    feeding: set[int] = set()
    for node in reversed(gates):
        operands = _operand_nodes(graph, node)
        if nodes[node][0] == XOR or all(operands) or node in feeding:
            feeding.update(operands)
    bits = wanted.shifted(0)
    for node in gates:
        kind, *inputs = nodes[node]
        operands = _operand_nodes(graph, node)
        if kind != MAJORITY or not (all(operands) or operands in totals or node in feeding):
            continue
        weights = [bits.terms.get(each >> 1, 0) * (-1 if each & 1 else 1) for each in inputs if each >> 1]
        if min(weights) > 0 or max(weights) < 0:
            share = _common_digit([abs(weight) for weight in weights]) * (1 if weights[0] > 0 else -1)
            bits.add(
                [
                    *((each, -share) for each in inputs),
                    (graph.total_beside(node), share),
                    (2 * node, 2 * share),
                ]
            )
    return Equation(bits, wanted)


def _common_digit(weights: list[int]) -> int:
    """The weight itself if all have the same, or else the lowest power of two that is in all."""
    common = weights[0]
    for weight in weights:
        common &= weight
    return common if len(set(weights)) == 1 else common & -common
