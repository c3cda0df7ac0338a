"""Rewrite a linear form backwards through adders.

A full adder gives a + b + c = total + 2 * carry. So an even multiple of a carry is a linear form in the
adder's inputs and its total, and the total then cancels. Where a total has half the modulus as its weight,
the carry does not count. Every step is an identity, so the result equals the form however it ends.
"""

import heapq
from collections.abc import Container

from ..readback import MAJORITY, XOR
from .forms import Form
from .graph import Graph


def rewritten(graph: Graph, form: Form, stop: Container[int], modulus: int = 0) -> Form:
    """An equal form, modulo `modulus` unless that is 0, as near to the nodes in `stop` as adders lead."""
    nodes, form = graph.nodes, form.shifted(0)
    terms, queued, waiting = form.terms, set(), list[tuple[int, int, int]]()

    def enqueue(node: int) -> None:
        kind, a, b, c = nodes[node]
        if kind >= XOR and node not in queued and node not in stop:
            queued.add(node)
            # By the latest operand, a node comes after all its readers and a total after its carry.
            heapq.heappush(waiting, (-(max(a, b, c) >> 1), -kind, node))

    for node in terms:
        enqueue(node)
    while waiting:
        node = heapq.heappop(waiting)[2]
        kind, a, b, c = nodes[node]
        weight = terms.get(node, 0)
        if not (weight % modulus if modulus else weight):
            continue
        if kind == MAJORITY and weight % 2 == 0:
            total, weight = graph.total_beside(node), weight // 2
            form.add(((total, -weight),))
            enqueue(total >> 1)
        elif not (kind == XOR and modulus and 2 * weight % modulus == 0):
            continue
        del terms[node]
        form.add(((a, weight), (b, weight), (c, weight)))
        for operand in a, b, c:
            enqueue(operand >> 1)
    if modulus:
        form.terms = {node: weight for node, weight in terms.items() if weight % modulus}
    return form
