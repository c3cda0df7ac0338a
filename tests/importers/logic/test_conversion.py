import itertools
import random

import numpy as np
import pytest

from mcp2hdl import Trace, evaluate
from mcp2hdl.threshold_functions import Contradiction, Weights


def bench(inputs, outputs, gates):
    return "\n".join(
        [*(f"INPUT({each})" for each in inputs), *(f"OUTPUT({each})" for each in outputs), *gates]
    )


def table(size, function):
    rows = itertools.product((0, 1), repeat=size)
    return f".i {size}\n.o 1\n" + "".join(f"{''.join(map(str, row))} {int(function(row))}\n" for row in rows)


def test_xor_is_explained_by_its_rows(imports):
    result = imports("x.eqn", "y = a ^ b")
    rows = {line.strip() for line in result.report().splitlines()}
    assert {"a b | y", "1 0 | 1", "0 1 | 1", "0 0 | 0", "1 1 | 0"} <= rows
    assert result.figures == {"gates": 1, "gate_levels": 1, "neurons": 2, "neuron_levels": 2}


def test_a_comparator_too_wide_for_a_table_is_one_neuron(imports):
    gates = ["g0 = gnd"]
    for bit in range(10):
        gates += [f"n{bit} = NOT(b{bit})", f"g{bit + 1} = LUT 0xe8 (a{bit}, n{bit}, g{bit})"]
    result = imports("x.bench", bench([f"{word}{bit}" for word in "ab" for bit in range(10)], ["g10"], gates))
    (finding,) = result.findings
    weights = dict(zip(finding.inputs, finding.answer.weights, strict=True))
    assert weights == {
        f"{word}{bit}": sign << bit for word, sign in (("a", 1), ("b", -1)) for bit in range(10)
    }
    assert result.figures["neurons"] == 1


def test_a_wide_cover_is_never_a_table(imports):
    rows = ("--" * pair + "11" + "--" * (99 - pair) + " 1\n" for pair in range(100))
    result = imports("x.pla", ".i 200\n.o 1\n" + "".join(rows))
    assert isinstance(result.findings[0].answer, Contradiction)
    assert result.figures["neurons"] <= 100 and result.check.strength == "sampled"


def test_a_wide_and_is_one_neuron(imports):
    result = imports("x.pla", ".i 500\n.o 1\n" + "10" * 250 + " 1\n")
    assert result.figures["neurons"] == 1
    assert result.findings[0].answer == Weights((1, -1) * 250, 250)


def test_a_ripple_adder_takes_two_neurons_a_bit(imports):
    gates = []
    for i in range(24):
        gates += [f"p{i} = XOR(a{i}, b{i})", f"s{i} = XOR(p{i}, c{i})", f"g{i} = NAND(a{i}, b{i})"]
        gates += [f"t{i} = NAND(p{i}, c{i})", f"c{i + 1} = NAND(g{i}, t{i})"]
    inputs = ["c0", *(f"{word}{i}" for word in "ab" for i in range(24))]
    assert imports("x.bench", bench(inputs, [f"s{i}" for i in range(24)], gates)).figures["neurons"] <= 48


@pytest.mark.parametrize(
    ("function", "most"), [(lambda row: sum(row) % 2, 4), (lambda row: 2 <= sum(row) <= 4, 2)]
)
def test_functions_of_a_count_need_few_neurons(imports, behaves, function, most):
    result = imports("x.pla", table(7, function))
    assert result.figures["neurons"] <= most and behaves(result, lambda *row: function(row))


@pytest.mark.parametrize("seed", range(8))
def test_random_tables(imports, behaves, seed):
    generator = random.Random(seed)
    values = {row: generator.random() < 0.4 for row in itertools.product((0, 1), repeat=3 + seed % 4)}
    assert behaves(imports("x.pla", table(3 + seed % 4, values.get)), lambda *row: values[row])


@pytest.mark.parametrize("seed", range(12))
def test_random_machines_run_as_their_gates_do(imports, seed):
    generator = random.Random(seed)
    kinds = {"AND": all, "NOR": lambda bits: not any(bits), "XOR": lambda bits: sum(bits) % 2}
    inputs, held, gates = list("abcde"), ["q0", "q1", "q2"], {}
    for index in range(25):
        reads = generator.choices([*inputs, *held, *gates], k=generator.randint(1, 3))
        gates[f"n{index}"] = generator.choice(list(kinds)), reads
    stored = dict(zip(held, generator.choices([*inputs, *held, *gates], k=3), strict=True))
    outputs = generator.sample([*inputs, *held, *gates], 8)
    lines = [f"{net} = {kind}({', '.join(reads)})" for net, (kind, reads) in gates.items()]
    circuit = imports(
        "x.bench", bench(inputs, outputs, lines + [f"{q} = DFF({d})" for q, d in stored.items()])
    ).spec.circuit
    columns = {name: generator.choices((0, 1), k=60) for name in inputs}
    trace, state = evaluate(circuit, Trace.from_values(circuit.inputs, columns)), dict.fromkeys(held, 0)
    for tick in range(60):
        nets = state | {name: column[tick] for name, column in columns.items()}
        for net, (kind, reads) in gates.items():
            nets[net] = int(kinds[kind]([nets[each] for each in reads]))
        assert [trace[name][tick] for name in outputs] == [nets[name] for name in outputs]
        state = {q: nets[d] for q, d in stored.items()}


def test_some_rows_of_a_wide_neuron_give_one_neuron(imports):
    generator = random.Random(0)
    weights = generator.choices(range(-3, 4), k=60)
    rows = [generator.choices((0, 1), k=60) for _ in range(300)]
    lines = (f"{''.join(map(str, row))} {int(sum(itertools.compress(weights, row)) > 0)}\n" for row in rows)
    result = imports("x.pla", ".i 60\n.o 1\n.type fr\n" + "".join(lines))
    assert result.figures["neurons"] == 1


def test_a_table_never_takes_more_than_a_neuron_a_row_and_an_output(imports):
    generator = random.Random(0)
    rows = (
        "".join(generator.choices("01---", k=30)) + " " + generator.choice(["10", "01", "11"])
        for _ in range(40)
    )
    assert imports("x.pla", ".i 30\n.o 2\n" + "\n".join(rows)).figures["neurons"] <= 42


def test_rows_that_sampling_misses_and_wide_constants(imports):
    inputs = [f"i{index}" for index in range(40)]
    gates = [f"all = AND({', '.join(inputs[2:])})", "odd = XOR(i0, i1)", "rare = AND(all, odd)"]
    gates += ["low = NOT(i7)", "never = AND(rare, low)", "always = NOT(never)"]
    rare, never, always = imports("x.bench", bench(inputs, ["rare", "never", "always"], gates)).findings
    assert (never.answer, always.answer) == (Weights((0,) * 40, 1), Weights((0,) * 40, 0))
    firing, silent = np.array(rare.answer.firing), np.array(rare.answer.silent)
    assert (firing.sum(axis=0) == silent.sum(axis=0)).all()
    assert [row[0] != row[1] and row[2:].all() for row in (*firing, *silent)] == [1, 1, 0, 0]


def test_sampled_rows_contradict_each_other(imports):
    inputs = [f"i{index}" for index in range(30)]
    answer = (
        imports("x.bench", bench(inputs, ["y"], [f"y = XOR({', '.join(inputs[1:])})"])).findings[0].answer
    )
    firing, silent = np.array(answer.firing), np.array(answer.silent)
    assert (firing.sum(axis=0) == silent.sum(axis=0)).all()
    assert [row.sum() % 2 for row in (*firing, *silent)] == [1, 1, 0, 0]


def test_a_long_chain_is_one_neuron(imports):
    gates = ["g0 = BUF(i0)", *(f"g{index} = OR(g{index - 1}, i{index})" for index in range(1, 600))]
    result = imports("x.bench", bench([f"i{index}" for index in range(600)], ["g599"], gates))
    assert result.findings[0].answer == Weights((1,) * 600, 1)
