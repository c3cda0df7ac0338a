import numpy as np
import pytest

from mcp2hdl import InputError, Shape, Trace
from mcp2hdl.trace import from_bits, to_bits


@pytest.mark.parametrize("width", [2, 8, 62, 63, 64, 65, 784])
def test_numbers_and_bits_convert_both_ways(width):
    values = [-(1 << width - 1), -1, 0, 1, (1 << width - 1) - 1]
    bits = to_bits(np.array(values, np.int64 if width <= 64 else object), width)
    assert bits.tolist() == [[value >> place & 1 for place in range(width)] for value in values]
    assert from_bits(bits, signed=True).tolist() == values
    assert from_bits(bits).tolist() == [value % (1 << width) for value in values]


def test_a_bus_is_one_number_or_a_row_of_bits():
    shapes = {"x": Shape(3)}
    assert Trace.from_values(shapes, {"x": [6]}) == Trace.from_values(shapes, {"x": [[0, 1, 1]]})


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"x": [8], "a": [0]}, "'x' is 8 in row 0, and must be from 0 to 7"),
        ({"x": [[0, 1]], "a": [0]}, "a number or 3 items"),
        ({"x": [1, 2], "a": [0]}, "differ in their number of rows"),
        ({"xx": [1], "a": [0]}, "did you mean 'x'"),
        ({"x": [1], "a": [0.5]}, "not a whole number"),
    ],
)
def test_values_that_do_not_fit(values, message):
    with pytest.raises(InputError, match=message):
        Trace.from_values({"x": Shape(3), "a": Shape()}, values)
