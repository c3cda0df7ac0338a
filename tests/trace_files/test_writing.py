from vcd.reader import TokenKind, tokenize

from mcp2hdl import Shape, Trace, format_csv, read_trace, write_vcd


def test_a_name_like_a_formula_stays_text_and_is_read_back(tmp_path):
    trace = Trace.from_values({"=A1": Shape(), "a,b": Shape(2, 2, True)}, {"=A1": [1], "a,b": [[-2, 1]]})
    assert format_csv(trace) == '\'=A1,"a,b[0]","a,b[1]"\n1,-2,1\n'
    (tmp_path / "t.csv").write_text(format_csv(trace))
    assert read_trace(tmp_path / "t.csv", trace.shapes) == trace


def test_a_waveform_has_each_change_at_its_time(tmp_path):
    trace = Trace.from_values({"the n": Shape(bits=3, signed=True)}, {"the n": [1, 1, -1]}, [0, 1, 0])
    write_vcd(tmp_path / "t.vcd", trace, "top", clocked=True)
    names, changes, time = {}, {}, 0
    with (tmp_path / "t.vcd").open("rb") as file:
        for token in tokenize(file):
            if token.kind is TokenKind.VAR:
                names[token.data.id_code] = token.data.reference
            elif token.kind is TokenKind.CHANGE_TIME:
                time = token.data
            elif token.kind in (TokenKind.CHANGE_SCALAR, TokenKind.CHANGE_VECTOR):
                changes.setdefault(names[token.data.id_code], {})[time] = int(token.data.value)
    assert changes == {
        "clk": {0: 0, 10: 1, 15: 0, 20: 1, 25: 0},
        "rst": {0: 0, 10: 1, 20: 0},
        "the_n": {0: 1, 20: 7},
    }
