import pytest

from mcp2hdl import Trace, evaluate, load

HEAD = ".model m\n.inputs a b\n.outputs y\n"
XOR = ".model xor\n.inputs p q\n.outputs r\n.names p q r\n10 1\n01 1\n.end\n"


def run(result, **inputs):
    circuit = load(result.path).circuit
    return evaluate(circuit, Trace.from_values(circuit.inputs, inputs))[circuit.outputs[0]].tolist()


def test_off_sets_constants_and_wires(imports, behaves):
    text = ".inputs a \\\n b # two\n.outputs nand one zero off a copy\n.names a b nand\n11 0\n"
    text += ".names one\n1\n.names zero\n.names off\n0\n.names nand copy\n1 1\n"
    assert behaves(imports("x.blif", text), lambda a, b: (1 - a * b, 1, 0, 0, a, 1 - a * b))


def test_subcircuits_within_subcircuits(imports, behaves, tmp_path):
    (tmp_path / "xor.blif").write_text(XOR)
    text = ".search xor.blif\n.model top\n.inputs a b c\n.outputs y\n.subckt three r=y c=a a=b b=c\n.end\n"
    text += (
        ".model three\n.inputs a b c\n.outputs r\n.subckt xor p=a q=b r=y\n.subckt xor p=y q=c r=r\n.end\n"
    )
    assert behaves(imports("x.blif", text), lambda a, b, c: a ^ b ^ c)


def test_external_dont_cares_are_used(imports):
    result = imports("x.blif", HEAD + ".names a b y\n10 1\n01 1\n.exdc\n.names a b y\n11 1\n.end\n")
    assert "y is one neuron: a + b >= 1" in result.report()


@pytest.mark.parametrize(
    ("rest", "first"), [("", 0), ("0", 0), ("1", 1), ("2", 0), ("3", 0), ("re NIL 1", 1)]
)
def test_a_latch_starts_at_its_value_or_at_zero(imports, rest, first):
    result = imports("x.blif", f".inputs t\n.outputs y\n.latch d y {rest}\n.names t y d\n10 1\n01 1\n")
    assert run(result, t=[1, 0, 1, 0]) == [first, 1 - first, 1 - first, first]


def test_a_named_clock_is_no_input_and_latches_may_read_latches(imports):
    result = imports("x.blif", ".inputs ck d\n.outputs y\n.latch m y re ck 1\n.latch d m re ck\n")
    assert run(result, d=[1, 0, 0, 0]) == [1, 0, 1, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (".names a c y\n11 1\n", "x.blif:4: nothing drives 'c'"),
        (".names a y y\n11 1\n", "loop has no latch"),
        (".names a y\n1 1\n.names b y\n1 1\n", "defined twice, first on line 4"),
        (".names a b y\n11 1\n00 0\n", "x.blif:6: the rows"),
        (".names a b y\n1 1\n", "expected 2 inputs"),
        (".latch a y ah b\n", "level-sensitive"),
        (".latch y y re a\n.latch y z re b\n", "second clock"),
        (".gate nand2 a=a b=b O=y\n", "unmap"),
        (".subckt m a=a b=b y=y\n", "contains itself"),
        (".subckt xor p=a s=b r=y\n.end\n" + XOR, "no port 's'"),
        (".subckt $_DFF_P_ D=a Q=y\n", "dffunmap"),
        (".search ../other.blif\n", "folder of the imported file"),
    ],
)
def test_blif_faults(refusal, text, message):
    assert message in refusal("x.blif", HEAD + text)


def test_nested_models_cannot_stand_for_billions_of_gates(refusal):
    models = (
        f".model m{n}\n.inputs a\n.outputs y\n.subckt m{n + 1} a=a y=t\n.subckt m{n + 1} a=t y=y\n"
        for n in range(40)
    )
    assert "limit of 200,000" in refusal(
        "x.blif", "".join(models) + ".model m40\n.inputs a\n.outputs y\n.names a y\n0 1\n"
    )


@pytest.mark.parametrize(
    ("gate", "function"),
    [
        ("AND(a, b, c)", lambda *bits: all(bits)),
        ("nand(a,b,c)", lambda *bits: not all(bits)),
        ("OR(a, b, c)", lambda *bits: any(bits)),
        ("NOR(a, b, c)", lambda *bits: not any(bits)),
        ("XOR(a, b, c)", lambda *bits: sum(bits) % 2),
        ("XNOR(a, b)", lambda a, b, c: a == b),
        ("NOT(b)", lambda a, b, c: not b),
        ("BUFF(c)", lambda a, b, c: c),
        ("vdd", lambda a, b, c: 1),
        ("LUT 0x2 (a, b)", lambda a, b, c: a and not b),
    ],
)
def test_bench_gates(imports, behaves, gate, function):
    assert behaves(
        imports("x.bench", f"# x\nINPUT(a)\nINPUT( b )\ninput(c)\nOUTPUT(y)\ny = {gate}\n"), function
    )


def test_a_dff_starts_at_zero_and_numbers_are_names(imports):
    result = imports("x.bench", "INPUT(1)\nOUTPUT(0)\n0 = DFF(2)\n2 = XOR(0, 1)\n")
    assert run(result, **{"1": [1, 1, 0, 1]}) == [0, 1, 0, 0]


@pytest.mark.parametrize(
    ("gate", "message"),
    [("NAD(a, a)", "did you mean 'NAND'"), ("NOT(a, a)", "takes 1 input"), ("a &", "x.bench:3")],
)
def test_bench_faults(refusal, gate, message):
    assert message in refusal("x.bench", f"INPUT(a)\nOUTPUT(y)\ny = {gate}\n")


def test_a_ring_of_latches(imports):
    text = ".inputs p[0]\n.outputs y\n.latch p q 1\n.latch y p 0\n.names q y\n1 1\n"
    assert run(imports("x.blif", text), **{"p[0]": [0] * 4}) == [1, 0, 1, 0]


def test_the_main_model_is_the_first_that_no_other_uses(imports, behaves):
    result = imports("x.blif", XOR + HEAD + ".subckt xor p=a q=b r=t\n.names t y\n0 1\n")
    assert behaves(result, lambda a, b: a == b)


def test_a_model_that_lists_no_ports_has_its_loose_ends(imports, behaves):
    result = imports("x.blif", ".names a b \\\nt\n10 1\n.names t $true y\n01 1\n")
    assert result.spec.circuit.outputs == ("y",) and behaves(result, lambda a, b: not a or b)


def test_abcs_flip_flops_and_constants(imports, refusal):
    text = "INPUT(a)\nOUTPUT(y)\nd = AND(a, vdd)\nq = DFFRSE( d, gnd, gnd, gnd, gnd )\ny = DFF1(q)\n"
    assert run(imports("x.bench", text), a=[1, 0, 0, 0]) == [1, 0, 1, 0]
    assert "last four inputs gnd" in refusal("x.bench", text.replace("d, gnd", "d, a"))


def test_too_many_gates_are_refused_before_any_is_read(refusal):
    assert "x.bench:200002: there are more gates" in refusal("x.bench", "INPUT(a)\n" + "y = ?\n" * 200_001)
