import tomllib

import pytest

from mcp2hdl import Circuit, InputError, Shape, Sum
from mcp2hdl.encoder import Encoder, read_table


def encoded(rule, shape, values):
    circuit = Circuit("c", {"x": shape}, ["y"], [Sum("y", "x", [[1] * shape.count])])
    encoder = Encoder.from_table(tomllib.loads(f"inputs.x = {{ {rule} }}"), circuit)
    assert Encoder.from_table(encoder.to_table(), circuit) == encoder
    return encoder.encode(read_table({"x": values}), circuit).items("x").tolist()


@pytest.mark.parametrize(
    ("rule", "shape", "values", "items"),
    [
        ("at_least = [1, 2]", Shape(2), [0.9, 1, 2], [[0, 0], [1, 0], [1, 1]]),
        ("above = 1, missing = 5", Shape(1), [1, 1.1, None], [[0], [1], [1]]),
        ("at_most = [1, 2]", Shape(bits=2), [1, 2, 3], [[2], [1], [0]]),
        ("below = 0, values = [1, -1]", Shape(bits=2, signed=True), [-1, 0], [[-1], [1]]),
        ('is = ["red", 2]', Shape(2), [" RED", "2.0", "blue", "?"], [[1, 0], [0, 1], [0, 0], [0, 0]]),
        ("is_missing = true", Shape(1), ["NA", "", "0"], [[1], [1], [0]]),
        ('step = 0.1, rounding = "down"', Shape(bits=3), [0.3, 0.39, -1, 1e300], [[3], [3], [0], [7]]),
        ("offset = 10, limits = [1, 5]", Shape(bits=3), [0, 12.4, 99], [[1], [2], [5]]),
        ("at_least = 0.1, float32 = true", Shape(1), [0.1 - 1e-12, 0.0999], [[1], [0]]),
    ],
)
def test_rules(rule, shape, values, items):
    assert encoded(rule, shape, values) == items


@pytest.mark.parametrize(
    ("rule", "values", "message"),
    [
        ("at_lest = 1", [1], "did you mean 'at_least'"),
        ("above = [1, 2]", [1], "the rule gives 2 bits, and the input has 1"),
        ("above = 1, below = 2", [1], "not both"),
        ('is = "a", step = 2', [1], "`step` does not go with `is`"),
        ("above = 1", [1, None], "row 2: column 'x' has no value"),
        ("above = 1, missing = 0", ["1", "tall"], "row 2: column 'x' holds 'tall', which is not a number"),
        ('column = "z"', [1], "there is no column 'z'"),
        ("is = nan", [1], "must be a category"),
    ],
)
def test_refusals(rule, values, message):
    with pytest.raises(InputError, match=message):
        encoded(rule, Shape(1), values)
