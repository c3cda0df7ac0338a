"""Whatever is done to a file, it is refused with a message or imported rightly."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp2hdl import InputError, load
from mcp2hdl.importers import import_file

SAMPLES = {
    "x.pla": ".i 3\n.o 2\n.ilb a b c\n.ob f g\n.type fr\n.p 3\n1-1 1-\n01- 01\n000 ~0\n.e\n",
    "x.blif": ".model m\n.inputs a b k\n.outputs y q\n.latch y q re k 1\n.subckt s p=a r=t\n"
    ".names t b q y\n1-1 1\n"
    "01- 1\n.exdc\n.names a y\n1 1\n.end\n.model s\n.inputs p\n.outputs r\n.names p r\n1 0\n.end\n",
    "x.bench": "INPUT(a)\nINPUT(b)\nOUTPUT(y)\nq = DFF(y)\nt = LUT 0x6 (a, q)\ny = NAND(t, b, a)\n",
    "x.csv": 'a,"B[1..0]",,|,y\n0,0,x,|,1\n0,1,0,|,0\n1,-,-,|,-\n',
    "x.txt": "A B[1..0] | D[1..0]\n~~~\n0 0- | 10\n1 x1 | 0x\n",
    "digital.txt": "A B C y\nlet k=1;\nloop(a,2)\nrepeat(4) (a) bits(2,n) (ite(n>k,a,~a&1))\nend loop\n",
    "x.eqn": "INORDER = a b c;\nOUTORDER = y;\nt = !(a ^ b');\ny = t * c + 0 -> a;\n",
}
PIECES = st.sampled_from(
    [*"01-x~|,;()[]#\\=\"'.\n \0²٣", "", "99999999999", "a", "y", "a[0]", "..", ".names", "end"]
)
EDITS = st.lists(st.tuples(st.integers(0, 200), st.integers(0, 3), PIECES), max_size=3)


@pytest.mark.parametrize("name", SAMPLES)
@given(edits=EDITS)
def test_edited_files(need, tmp_path_factory, name, edits):
    need(module="scipy")
    text, path = SAMPLES[name], tmp_path_factory.getbasetemp() / name
    for place, length, piece in edits:
        text = text[: place % len(text)] + piece + text[place % len(text) + length :]
    path.write_bytes(text.encode())
    try:
        result = import_file(path, path.with_name("edited.toml"), outputs=["y"] * (name == "digital.txt"))
    except InputError as error:
        assert edits and name in str(error)
    else:
        assert result.check.passed and load(result.path).circuit == result.spec.circuit
