"""Public benchmark files. `benchmarks.import_logic` does the same for the large ones."""

import re
import shutil

import pytest

from benchmarks.import_logic import judge
from mcp2hdl import Trace, import_file, simulate


@pytest.fixture(autouse=True)
def solver(need):
    need(module="scipy")


def test_majority_is_one_neuron(outside):
    result = import_file(outside("data/blif/majority.blif"))
    assert "f is one neuron: 3d + a + b + c + e >= 3" in result.report() and result.figures["neurons"] == 1


@pytest.mark.parametrize("name", ["majority", "C17"])
def test_the_verilog_repeats_another_simulators_trace(outside, name):
    circuit = import_file(outside(f"data/blif/{name}.blif")).spec.circuit
    rows = re.findall(r"\d+:([01]+)", outside(f"data/blif/{name}.sim").read_text())
    ports = [*circuit.inputs, *circuit.outputs]
    columns = {port: list(map(int, bits)) for port, bits in zip(ports, zip(*rows, strict=True), strict=True)}
    outputs = simulate(
        circuit, Trace.from_values(circuit.inputs, {port: columns[port] for port in circuit.inputs})
    )
    assert all(outputs[port].tolist() == columns[port] for port in circuit.outputs)


def test_teaching_tables(outside, behaves):
    adder = import_file(outside("data/teaching/digital_FullAdder.test.txt"), outputs=["C_i", "S_i"])
    assert behaves(adder, lambda *bits: divmod(sum(bits), 2)) and adder.figures["neurons"] == 2
    comparator = import_file(outside("data/teaching/digital_Comp.test.txt"), outputs=["P<Q", "P=Q", "P>Q"])
    assert behaves(comparator, lambda p, q: (p < q, p == q, p > q))
    values = [int(digit, 16) for digit in "adaa185952c6892a"]
    assert behaves(
        import_file(outside("data/teaching/logisim_table.txt")), lambda a, b: 0 if a else values[b]
    )


@pytest.mark.parametrize("name", ["pla/dekoder.pla", "blif/cm82a.blif", "bench/s27.bench"])
def test_abc_finds_the_verilog_equal(need, outside, tmp_path, name):
    need("yosys", "yosys-abc")
    source = outside(f"data/{name}")
    assert judge(source, import_file(source).spec.circuit, tmp_path) == "proved"


@pytest.mark.parametrize(
    ("name", "text", "right", "wrong"),
    [
        ("x.pla", ".i 3\n.o 1\n11- 1\n001 -\n0-0 1\n", "0-0", "000"),
        ("x.blif", ".model x\n.inputs a b\n.outputs y\n.names a b y\n10 1\n.end\n", "10 1", "01 1"),
        ("x.bench", "INPUT(a)\nOUTPUT(y)\ny = DFF(d)\nd = XOR(a, y)\n", "XOR", "OR"),
    ],
)
def test_abc_tells_right_from_wrong(need, imports, tmp_path, name, text, right, wrong):
    need("yosys", "yosys-abc")
    circuit = imports(name, text).spec.circuit
    assert judge(tmp_path / name, circuit, tmp_path / "build") == "proved"
    shutil.rmtree(tmp_path / "build")
    (tmp_path / name).write_text(text.replace(right, wrong))
    assert judge(tmp_path / name, circuit, tmp_path / "build") == "DIFFERENT"
