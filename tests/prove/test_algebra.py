"""Each step that a proof rests on, against every input of small random cases."""

import itertools
import random

import pytest

from mcp2hdl.prove.arithmetic import not_negative, value_of, winner_of, word_of
from mcp2hdl.prove.deciding import Deadline, Effort, OutOfTime, equal_nearby, settle
from mcp2hdl.prove.discovery import behind_comparator, counted_forwards, word_equation
from mcp2hdl.prove.facts import Facts
from mcp2hdl.prove.forms import Equation, Form, number
from mcp2hdl.prove.graph import Graph, all_patterns, lanes_of
from mcp2hdl.prove.rewriting import rewritten
from mcp2hdl.prove.thresholds import equivalent_cut
from mcp2hdl.readback import MAJORITY, TRUE, XOR

INPUTS = 6


def start(seed):
    graph = Graph()
    return random.Random(seed), graph, [graph.free() for _ in range(INPUTS)]


def random_form(rng, literals, largest=9):
    weighted = [(each ^ rng.randrange(2), rng.randint(-largest, largest)) for each in literals]
    return Form(weighted, rng.randint(-largest, largest))


def values(graph, form):
    lanes = [0, *all_patterns(INPUTS)] + [0] * (len(graph) - INPUTS - 1)
    graph.evaluate(range(INPUTS + 1, len(graph)), lanes)
    return [
        form.constant + sum(w * (lanes_of(lanes, 2 * node) >> row & 1) for node, w in form.terms.items())
        for row in range(1 << INPUTS)
    ]


def holds(graph, equation):
    gaps = values(graph, equation.bits.plus(equation.terms, -1))
    return not any(gap % equation.modulus if equation.modulus else gap for gap in gaps)


def test_the_spec_as_gates_is_the_spec():
    for seed in range(200):
        rng, graph, inputs = start(seed)
        forms = [random_form(rng, inputs, rng.choice([1, 9, 2**70])) for _ in range(rng.randint(1, 5))]
        sums, width = [values(graph, form) for form in forms], rng.randint(1, 8)
        assert values(graph, number(word_of(graph, forms[0], width))) == [s % 2**width for s in sums[0]]
        assert values(graph, number([not_negative(graph, forms[0])])) == [s >= 0 for s in sums[0]]
        best = [scores.index(max(scores)) for scores in zip(*sums, strict=True)]
        assert values(graph, number(winner_of(graph, forms, 3, False))) == best
        assert values(graph, number(winner_of(graph, forms, len(forms), True))) == [1 << i for i in best]


def test_rewriting_and_discovery_are_true_of_any_gates():
    for seed in range(300):
        rng, graph, literals = start(seed)
        sources, wanted = set(range(1, INPUTS + 1)), random_form(rng, literals, 2)
        for _ in range(12):
            operands = [each ^ rng.randrange(2) for each in rng.sample([0, *literals], 3)]
            literals += [graph.gate(kind, *operands) for kind in (XOR, MAJORITY) if rng.random() < 0.8]
        form, modulus = random_form(rng, literals[-6:]).times(rng.choice([1, 8])), rng.choice([0, 2, 16, 64])
        gates = graph.cone(literals[-1:])[0]
        equations = [
            Equation(form, rewritten(graph, form, sources, modulus), modulus),
            word_equation(graph, form, modulus, wanted, sources),
            counted_forwards(graph, gates, wanted),
            *behind_comparator(graph, literals[-1], gates, wanted, sources),
        ]
        assert all(holds(graph, equation) for equation in equations)


def test_only_true_claims_are_admitted_and_only_truths_follow():
    made_exact = 0
    for seed in range(300):
        rng, graph, inputs = start(seed)
        facts, literals = Facts(graph), inputs
        for _ in range(2):
            form, width = random_form(rng, inputs[:3], 2).plus(number(literals[-3:])), rng.randint(2, 5)
            literals = word_of(graph, form, width)
            claim = Equation(number(literals), form, 1 << width)
            assert not facts.admit(Equation(claim.bits, form.shifted(1), 1 << width))
            assert not facts.admit(Equation(claim.bits, form.plus(number(inputs[:1])), 1 << width))
            if not facts.admit(claim):
                continue
            expanded, exact = facts.expanded(claim, ()), facts.exact(claim)
            assert holds(graph, expanded)
            assert exact is None or (exact.modulus == 0 and holds(graph, exact))
            made_exact += exact is not None
            if value := value_of(graph, expanded):
                assert values(graph, value[0]) == values(graph, expanded.terms)
                assert all(values(graph, number([value[1]])))
    assert 50 < made_exact < 550


def test_a_cut_is_found_exactly_when_there_is_one():
    found = 0
    for seed in range(500):
        rng, graph, inputs = start(seed)
        wanted = random_form(rng, inputs, 20)
        scale = rng.choice([-1, 1]) * rng.choice([1, 2, 0.5, 0.3])
        counted = Form([(2 * node, round(w * scale)) for node, w in wanted.terms.items()], rng.randint(-5, 5))
        fires, sums = [each >= 0 for each in values(graph, wanted)], values(graph, counted)
        cuts = itertools.product((1, -1), range(-300, 300))
        if cut := equivalent_cut(wanted, counted):
            found += abs(scale) < 1
            assert fires == [cut[0] * each >= cut[1] for each in sums]
        elif len(set(fires)) == 2:
            assert not any(
                all((s * each >= t) == f for each, f in zip(sums, fires, strict=True)) for s, t in cuts
            )
    assert 20 < found < 240


@pytest.mark.parametrize("width", [8, 24])
def test_one_pattern_of_difference_is_found_by_table_and_by_sat(width):
    graph, deadline, effort = Graph(), Deadline(600), Effort(10_000, 100_000, levels=2)
    inputs = [graph.free() for _ in range(width)]
    counted = number(word_of(graph, Form((each, 1) for each in inputs), 6))
    some = not_negative(graph, counted.shifted(-1))
    assert equal_nearby(graph, [(some, graph.any_of(inputs))], (), effort, deadline)
    assert not equal_nearby(graph, [(some, TRUE)], (), effort, deadline)
    assert settle(graph, [(some, graph.any_of(inputs[1:]))], deadline) == {1}
    assert settle(graph, [(some, graph.any_of(inputs))], deadline) is None
    with pytest.raises(OutOfTime):
        settle(graph, [(some, graph.any_of(inputs))], Deadline(-1))
