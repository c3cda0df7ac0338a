from hypothesis import given
from hypothesis import strategies as st

from mcp2hdl.lower.linear import digits
from mcp2hdl.lower.pieces import split, whole_adders


@given(st.lists(st.integers(0, 300), min_size=1, max_size=8), st.integers(1, 10))
def test_pieces_leave_short_columns_and_the_same_greatest_sum(heights, columns):
    pieces, rest = split(tuple(heights), columns, 7)
    assert max(whole_adders(rest, columns, 1000)) <= 7
    assert sum(height << power for power, height in enumerate(rest)) == sum(
        height << power for power, height in enumerate(heights)
    )
    assert sum(rest) == sum(heights) - sum(map(sum, pieces))


@given(st.integers(-(2**70), 2**70))
def test_digits_make_the_weight_and_are_no_more_than_its_bits(weight):
    assert sum(sign << power for power, sign in digits(weight)) == weight
    assert len(digits(weight)) <= weight.bit_count()
