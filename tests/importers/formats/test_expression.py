import pytest

from mcp2hdl import InputError
from mcp2hdl.importers import import_expression, looks_like_expression


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("a | b & !c", lambda a, b, c: a or (b and not c)),
        ("y = a AND NOT b or c", lambda a, b, c: (a and not b) or c),
        ("a b' + (a + c)'", lambda a, b, c: (a and not b) or not (a or c)),
        ("a ^ b & c | d", lambda a, b, c, d: a ^ b & c | d),
        ("¬a ∧ b → c", lambda a, b, c: a or not b or c),
        ("a -> b -> c", lambda a, b, c: not a or not b or c),
        ("a nand b nand c", lambda a, b, c: not (not (a and b) and c)),
        ("a <-> b == c", lambda a, b, c: a == (b == c)),
        ("a & 1 | b & false", lambda a, b: a),
        ("a & !a", lambda a: 0),
        ("s = a ^ b; c = a & b; same = a", lambda a, b: (a ^ b, a & b, a)),
    ],
)
def test_notations(need, behaves, text, function):
    need(module="scipy")
    assert behaves(import_expression(text), function)


def test_an_eqn_file_orders_its_ports(imports, behaves):
    result = imports("x.eqn", "INORDER = b a;\nOUTORDER = y;\nn = !a;\ny = n *\n b;\n")
    assert (list(result.spec.circuit.inputs), result.spec.circuit.outputs) == (["b", "a"], ("y",))
    assert behaves(result, lambda b, a: b and not a)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a & (b | c", r"1:11: expected '\)'"),
        ("a & & b", "1:5: expected a name"),
        ("a $ b", "expected an operator"),
        ("y = y & a", "loop has no latch"),
        ("y = a; y = b", "defined twice"),
        ("a & b; a | b", "give each a name"),
        ("(" * 500 + "a" + ")" * 500, "nested deeper"),
    ],
)
def test_faults(text, message):
    with pytest.raises(InputError, match=message):
        import_expression(text)


def test_a_missing_file_is_not_taken_for_an_expression():
    assert looks_like_expression("a & b")
    assert not any(map(looks_like_expression, ["adder", "my-table", "my table.csv"]))
