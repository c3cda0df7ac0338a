import pytest

from mcp2hdl import InputError
from mcp2hdl.readback import read_verilog


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("wire xor;\nendmodule", "t.v:2: .*'xor' is a reserved word"),
        (
            "assign y = a // done;\n\nendmodule",
            "t.v:4: .*unexpected 'endmodule'; is a ';' missing at .* line 2",
        ),
        ("wire w\ninner u(a);\nendmodule", "t.v:3: .*is a ';' missing at the end of line 2"),
        ("always @* begin y = a;\nendmodule", "t.v:3: .*is an 'end' or an 'endcase' missing"),
        ("assign y\N{NO-BREAK SPACE}= a;\nendmodule", "t.v:2: .*it has a no-break space"),
        ("assign y = a;\n", "t.v:2: .*is an 'endmodule' missing"),
        ("assign y = (a & a;\nendmodule", "t.v:2: syntax error, unexpected ';'\n"),
    ],
)
def test_a_syntax_error_names_its_likely_cause(body, message):
    with pytest.raises(InputError, match=message):
        read_verilog(f"module t(input a, output y);\n{body}", file="t.v")
