import numpy as np

from mcp2hdl.learning import Settings
from mcp2hdl.learning.dataset import from_arrays
from mcp2hdl.learning.variables import codes_of


def test_a_range_leaves_out_the_rows_that_are_plain_and_keeps_the_boundary(sklearn):
    from mcp2hdl.learning.focus import focused_rows

    random = np.random.RandomState(0)
    size = random.uniform(0, 100, 2000)
    data = from_arrays({"size": size, "noise": random.rand(2000)}, size + random.normal(0, 2, 2000) > 20)
    rows = focused_rows(data, ["size", "noise"], Settings())
    (low, high), noise = ((each.value_at(0), each.value_at(255)) for each in rows.variables)
    assert low < 16 and 24 < high < 75
    assert noise[1] - noise[0] > 0.99
    assert (rows.codes == codes_of(rows.variables, data.table)).all()
