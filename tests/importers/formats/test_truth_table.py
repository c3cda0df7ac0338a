import pytest

ADDER = "A B S\nloop(a,4)\nloop(b,4)\n(a) (b) (a+b)\nend loop\nend loop\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.csv", "a,b,y\n0,0,0\n0,1,0\n1,0,1\n1,1,0\n"),
        ("x.csv", '\ufeffMy table;;\r\n;;\r\n"a";b;y\r\n0;X;0\r\n\r\n1;0;1\r\n1;1;0\r\n;;\r\n'),
        ("x.csv", "a, b, y\nFALSE, -, FALSE\nTRUE, FALSE, TRUE\nTRUE, TRUE, FALSE\n"),
        ("x.csv", ",a,b,y\n0,0,0,0\n1,0,1,0\n2,1,0,1\n3,1,1,0\n"),
        ("x.csv", "a,b,,y\n0,0,,0\n0,1,,0\n1,0,,1\n1,1,,0\n"),
        ("x.tsv", "a\tb\ty\n0\t-\t0\n1\t0\t1\n1\t1\t0\n"),
        ("x.txt", "# Logisim\na b | y\n~~~~~~~\n0 - | 0\n1 0 | 1\n1 1 | 0\n"),
        ("x.md", "| a | b | y |\n|---|---|---|\n| 0 | - | 0 |\n| 1 | 0 | 1 |\n| 1 | 1 | 0 |\n"),
    ],
)
def test_layouts(imports, behaves, name, text):
    result = imports(name, text)
    assert (list(result.spec.circuit.inputs), result.spec.circuit.outputs) == (["a", "b"], ("y",))
    assert behaves(result, lambda a, b: a and not b)


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("x.txt", "B[1..0] | D[1..0]\n00 | 01\n01 | 10\n10 | 11\n11 | x0\n", {}),
        ("x.csv", '"B[1..0]",,"|","D[1..0]",\n0,0,"|",0,1\n0,1,"|",1,0\n1,0,"|",1,1\n1,1,"|",-,0\n', {}),
        ("x.txt", "B D\n\n 0b00 0b01\n 0b01 0b10\n 0b10 0b11\n 0b11 0bx0\n", {"outputs": "D"}),
        ("x.txt", "B D\n0x0 0x1\n0x1 0x2\n0x2 0x3\n0x3 0x0\n", {"outputs": "D"}),
        ("x.txt", "B D\nrepeat(4) (n) (n+1)\n", {"outputs": "D", "bits": {"D": 2}}),
    ],
)
def test_buses(imports, behaves, name, text, options):
    result = imports(name, text, **options)
    assert [result.spec.circuit.shapes[port].width for port in "BD"] == [2, 2]
    assert behaves(result, lambda b: b + 1 if b < 3 else None)


def test_dont_cares_make_one_neuron_possible(imports):
    assert "y is one neuron: a + b >= 1" in imports("x.csv", "a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,x\n").report()


def test_several_outputs_in_a_plain_csv(imports, behaves):
    result = imports("x.csv", "a,b,c,s\n0,0,0,0\n0,1,0,1\n1,0,0,1\n1,1,1,0\n")
    assert behaves(result, lambda a, b: (a & b, a ^ b)) and result.figures["neurons"] == 2


@pytest.mark.parametrize(
    ("rows", "function"),
    [
        ("loop(n,8)\nbits(3,n) ((n>>2)+(n>>1&1)+(n&1) >= 2)\nend loop", lambda a, b, c: a + b + c >= 2),
        ("repeat(8) bits(3,n) (~n&1 | n=7)", lambda a, b, c: not c or (a and b)),
        (
            "let i=0;\nwhile(i<8)\nbits(3,i) (ite(i%3, 0, 1))\nlet i=i+1;\nend while",
            lambda a, b, c: (4 * a + 2 * b + c) % 3 == 0,
        ),
        ("loop(a,2)\n(a) X X (~a) # note\nend loop", lambda a, b, c: not a),
        ("repeat(8) bits(3,n) (signExt(3,n)/2 < 0)", lambda a, b, c: a and not (b and c)),
    ],
)
def test_digitals_language(imports, behaves, rows, function):
    assert behaves(imports("x.txt", f"A B C_{{i-1}} P<Q\n{rows}\n", outputs=["P<Q"]), function)


def test_a_dig_file_names_its_outputs_and_widths(imports, behaves):
    entry = "<entry><string>{}</string><any>{}</any></entry>".format
    inner = "<elementName>{}</elementName><elementAttributes>{}</elementAttributes>"
    element = f"<visualElement>{inner}</visualElement>".format
    pins = [
        element(kind, entry("Label", name) + entry("Bits", 2))
        for kind, name in (("In", "A"), ("In", "B"), ("Out", "S"))
    ]
    text = f"<circuit>{''.join(pins)}<testData><dataString>{ADDER}</dataString></testData></circuit>"
    assert behaves(imports("x.dig", text), lambda a, b: (a + b) % 4)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("x.txt", ADDER, 'name them, as in --outputs "S"'),
        ("x.csv", "0,0,0\n0,1,1\n", "must name the columns"),
        ("x.csv", "a,a,y\n0,0,0\n", "two columns are named 'a'"),
        ("x.csv", "a,b,y\n0,0,0\n0,1\n1,1,1\n", "x.csv:3: this row has 2 cells"),
        ("x.csv", "a,b,y\n0,0,0\n0,1,2\n", "x.csv:3: 'y' takes 0, 1"),
        ("x.csv", "a,b,y\n0,0,0\n0,1,\n", "an empty cell"),
        ("x.txt", "a | y\n0 | 0\n- | 1\n", "x.txt:3: for the inputs 0, 'y' is 1 here and 0 on line 2"),
        ("x.txt", "a y\nrepeat(2) C (n)\n", "clock pulse"),
        ("x.txt", "a y\nrepeat(2) (n) (1/n)\n", "divides by zero"),
        ("x.txt", "a y\nrepeat(2) (n) (n-9)\n", "--bits y=8"),
        ("x.txt", "a y\nrepeat(1<<40) (n) 1\n", "limit of 262,144"),
        ("x.txt", "a y\nloop(i,2)\n(i) 1\n", "expected 'end'"),
    ],
)
def test_faults(refusal, name, text, message):
    assert message in refusal(name, text)


def test_a_table_as_numpy_saves_it_in_a_fence(imports, behaves):
    rows = "".join(f"{a:.18e},{b:.18e},{a & b:.18e}\n" for a in (0, 1) for b in (0, 1))
    assert behaves(imports("x.csv", f"```csv\na,b,y\n{rows}```\n"), lambda a, b: a & b)


def test_outputs_before_the_inputs_must_be_named(refusal):
    rows = "".join(f"{int(n == 3)},{n >> 2},{n >> 1 & 1},{n & 1}\n" for n in range(8))
    assert "does not mark its outputs" in refusal("x.csv", "y,a,b,c\n" + rows)
