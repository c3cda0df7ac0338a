import pytest

ROWS = "00 1\n01 0\n10 -\n"


@pytest.mark.parametrize(
    ("kind", "stated", "neuron"),
    [
        ("f", (1, 0, 0, 0), "-x0 - x1 >= 0"),
        ("fd", (1, 0, None, 0), "-x1 >= 0"),
        ("fr", (1, 0, None, None), "-x1 >= 0"),
        ("fdr", (1, 0, None, None), "-x1 >= 0"),
        ("r", (1, 0, 1, 1), "x0 - x1 >= 0"),
        ("dr", (1, 0, None, 1), "x0 - x1 >= 0"),
    ],
)
def test_each_type(imports, behaves, kind, stated, neuron):
    result = imports("x.pla", f".i 2\n.o 1\n.type {kind}\n{ROWS}.e\n")
    assert behaves(result, lambda a, b: stated[2 * a + b])
    assert neuron in result.report()


@pytest.mark.parametrize(
    "text",
    [
        ".i 3\n.o 2\n1-1 10\n-1- 01\n",
        "\ufeff# note\r\n.i 3\r\n.o 2\r\n.p 2\r\n1 2 1|4 ~ # first\r\n212 | 3 1\r\n.end\r\nignored",
        "title\n.i 3\n.o 2\n.phase 10\n.unheard_of 1\n1-\n1 1\n0\n-1-01\n",
        ".mv 4 3 2\n1-1 10\n-1- 01\n",
    ],
)
def test_spellings(imports, behaves, text):
    assert behaves(imports("x.pla", text), lambda a, b, c: (a & c, b))


def test_labels_and_unused_inputs_are_ports(imports):
    circuit = imports("table", ".i 3\n.o 2\n.ilb z<0> idle\n a\n.ob f zero\n1-1 10\n").spec.circuit
    assert (list(circuit.inputs), circuit.outputs) == (["z<0>", "idle", "a"], ("f", "zero"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("11 1\n", "starts with its numbers"),
        (".i 2\n.o 1\n111 1\n", "x.pla:3: a row has 2 inputs"),
        (".i 2\n.o 1\n1", "cut short"),
        (".i 2\n.o 1\n.p 3\n11 1\n", "cut short"),
        (".i 2\n.o 1\n1q 1\n", "'q' has no meaning"),
        (".i 2\n.o 1\n.typ fr\n", "did you mean '.type'"),
        (".i 2\n.o 1\n.type fr\n1- 1\n-1 0\n", "x.pla:5: for the inputs 11, 'z0' is 0 here and 1 on line 4"),
        (".i 2\n.o 1\n.ilb a\n", "expected 2 names"),
        (".i 999999\n.o 1\n", "limit of 20,000"),
        (".i 2\n.o 1\n.type fr\n11 3\n", "programs differ on an output of 3"),
        (".i 2\n.o 1\n11 1\n.type fr\n", "type comes before the rows"),
        (".i 9000\n.o 9000\n", "more inputs in all than the limit"),
        (".i 2\n.o 1\n.ilb a b\n.ob a\n11 1\n", "'a' is defined twice"),
        (".mv 3 1 5 2\n", "multiple-valued"),
    ],
)
def test_faults(refusal, text, message):
    assert message in refusal("x.pla", text)


def test_an_output_may_be_an_input(imports, behaves):
    result = imports("x.pla", ".i 2\n.o 2\n.ilb a b\n.ob b y\n-1 10\n11 01\n")
    assert behaves(result, lambda a, b: (b, a & b))


def test_outputs_that_espresso_inverted_are_pointed_out(imports, behaves, caplog):
    assert behaves(imports("x.pla", ".i 1\n.o 2\n#.phase 10\n1 11\n"), lambda a: (a, a))
    assert "inverted" in caplog.text
