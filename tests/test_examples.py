import itertools
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from mcp2hdl import Options, Trace, build, evaluate, list_examples, load, simulate, table

GATES = {
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "not": lambda a: 1 - a,
    "nand": lambda a, b: 1 - (a & b),
    "nor": lambda a, b: 1 - (a | b),
    "xor": lambda a, b: a ^ b,
    "majority": lambda a, b, c: a + b + c > 1,
    "movie": lambda rain, scifi, sick, nolan: scifi + nolan > rain and not sick,
    "phone": lambda *features: sum(features) >= 3,
    "full_adder": lambda a, b, c: [(a + b + c) % 2, (a + b + c) // 2],
    "ripple_adder": lambda a, b, c: a + b + c,
    "comparator": lambda a, b: [a > b, a == b, a < b],
}
NETS_OF_1943 = {
    "delay_1943": lambda a: {"y": a(1)},
    "or_1943": lambda a, b: {"y": a(1) or b(1)},
    "and_1943": lambda a, b: {"y": a(1) and b(1)},
    "and_not_1943": lambda a, b: {"y": a(1) and not b(1)},
    "heat_illusion": lambda hot, cold: {
        "heat": hot(1) or (cold(3) and not cold(2)),
        "felt_cold": cold(2) and cold(1),
    },
}


@pytest.mark.parametrize("textbook", [False, True], ids=["tuned", "textbook"])
@pytest.mark.parametrize("name", list_examples())
def test_it_builds_and_its_testbench_passes(name, textbook, tmp_path):
    result = build(name, tmp_path, Options(textbook=textbook))
    assert result.verdict.strength == "proved", result.verdict
    if shutil.which("iverilog"):
        subprocess.run(["iverilog", "-o", "bench", *tmp_path.glob("*.v")], cwd=tmp_path, check=True)
        assert "PASS" in subprocess.check_output(["vvp", "bench"], cwd=tmp_path, text=True)


@pytest.mark.parametrize("name", GATES)
def test_it_computes_what_its_name_says(name):
    circuit, rows = load(name).circuit, table(name)
    for row in range(len(rows)):
        wanted = GATES[name](*(int(rows[port][row]) for port in circuit.inputs))
        seen = [rows[port][row] for port in circuit.outputs]
        assert seen == (wanted if isinstance(wanted, list) else [wanted])


@pytest.mark.parametrize("name", NETS_OF_1943)
def test_a_1943_net_follows_its_formula_on_every_history(name):
    circuit = load(name).circuit
    histories = itertools.product(itertools.product((0, 1), repeat=4), repeat=len(circuit.inputs))
    for history in histories:
        seen = evaluate(
            circuit, Trace.from_values(circuit.inputs, dict(zip(circuit.inputs, history, strict=True)))
        )
        for now in range(4):
            pasts = [lambda ago, each=each, now=now: ago <= now and each[now - ago] for each in history]
            assert {port: seen[port][now] for port in circuit.outputs} == NETS_OF_1943[name](*pasts)


@pytest.mark.parametrize(
    ("cold", "heat", "felt_cold"), [("1000000", "0001000", "0000000"), ("1110000", "0000010", "0011000")]
)
def test_the_illusion_of_heat_in_verilog(cold, heat, felt_cold):
    seen = simulate("heat_illusion", {"hot": [0] * 7, "cold": list(map(int, cold))})
    assert ["".join(map(str, seen[port])) for port in ("heat", "felt_cold")] == [heat, felt_cold]


def test_the_list_has_a_line_on_each(cli):
    lines = cli("examples").stdout.splitlines()
    assert [line.split()[0] for line in lines] == list(json.loads(cli("examples", "--json").stdout))
    assert {*GATES, *NETS_OF_1943, "latch", "counter", "breast_cancer"} <= {line.split()[0] for line in lines}
    assert all(len(line.split()) > 3 for line in lines)


@pytest.mark.parametrize(("name", "needed"), [("counter", "full_adder.toml"), ("phone", "phone.csv")])
def test_a_copy_comes_with_its_files(name, needed, cli):
    copied = cli("examples", name, "-o", "my work").stdout.splitlines()
    assert copied == [str(Path("my work", file)) for file in (f"{name}.toml", needed)]
    assert load(copied[0]) == load(name)


def test_a_copy_overwrites_nothing(cli):
    Path("full_adder.toml").write_text("mine")
    result = cli("examples", "counter")
    assert (result.exit_code, Path("full_adder.toml").read_text()) == (2, "mine")
    assert not Path("counter.toml").exists()
    assert "did you mean 'counter'" in cli("examples", "countr").stderr
