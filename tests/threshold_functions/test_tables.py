import numpy as np
import pytest

from benchmarks.threshold_counts import census
from mcp2hdl.threshold_functions import (
    Contradiction,
    TableRows,
    Weights,
    decide,
    rows_of,
    separate,
    smallest,
    table_of,
)
from mcp2hdl.threshold_functions.catalogue import bit_rows, catalogue
from mcp2hdl.truth import ones


@pytest.fixture(autouse=True)
def solver(need):
    need(module="scipy")


def assert_right(answer, on, off, size):
    """Either kind of answer can be checked without the solver."""
    if isinstance(answer, Weights):
        fires = table_of(bit_rows(size) @ np.array(answer.weights) >= answer.threshold)
        assert fires & (on | off) == on
        return
    assert len(answer.firing) == len(answer.silent) > 0
    assert (np.sum(answer.firing, axis=0) == np.sum(answer.silent, axis=0)).all()
    for rows, table in (answer.firing, on), (answer.silent, off):
        assert rows_of(table, size)[np.array(rows) @ (1 << np.arange(size))].all()


@pytest.mark.parametrize(
    ("size", "count", "largest"), [(1, 4, 1), (2, 14, 1), (3, 104, 2), (4, 1_882, 3), (5, 94_572, 5)]
)
def test_the_solver_and_the_catalogue_give_the_known_counts(size, count, largest):
    found, _, weight = census(size)
    tables, weights = catalogue(size)
    assert (len(found), weight, abs(weights).max()) == (count, largest, largest)
    assert found == set(tables.tolist())


def test_every_function_of_four_inputs():
    assert sum(smallest(table, table ^ ones(4), 4) is not None for table in range(1 << 16)) == 1_882


def test_every_function_of_three_inputs_has_weights_or_a_reason():
    for table in range(256):
        assert_right(decide(table, table ^ 255, 3), table, table ^ 255, 3)


@pytest.mark.parametrize("seed", range(30))
def test_wider_functions_with_and_without_dont_cares(seed):
    generator = np.random.default_rng(seed)
    size = int(generator.integers(6, 11))
    weights = generator.integers(-9, 10, size)
    sums = bit_rows(size) @ weights
    fires, cares = sums >= generator.choice(sums), generator.random(1 << size) < (1, 0.3)[seed % 2]
    if is_spoilt := seed % 3 == 0:
        fires[generator.integers(1 << size, size=3)] ^= True
    on, off = table_of(fires & cares), table_of(~fires & cares)
    assert_right(answer := decide(on, off, size), on, off, size)
    assert is_spoilt or sum(map(abs, answer.weights)) <= abs(weights).sum()


@pytest.mark.parametrize("seed", range(6))
def test_no_lighter_weights_exist(seed):
    fires = bit_rows(6) @ np.random.default_rng(seed).integers(5, 12, 6) >= 24
    total = sum(smallest(table_of(fires), table_of(~fires), 6).weights)
    grid = np.indices((7,) * 6).reshape(6, -1)
    sums = bit_rows(6) @ grid[:, grid.sum(axis=0) < total]
    assert not (sums[fires].min(axis=0) > sums[~fires].max(axis=0)).any()


def test_a_contradiction_that_takes_more_than_two_pairs():
    """Taylor and Zwicker's magic square: its rows fire and its columns do not, though all add up to 15."""
    square = np.array([[8, 1, 6], [3, 5, 7], [4, 9, 2]])
    on, off = (
        sum(1 << sum(1 << cell - 1 for cell in line) for line in each.tolist()) for each in (square, square.T)
    )
    answer = decide(on, off, 9)
    assert isinstance(answer, Contradiction) and len(answer.firing) == 3
    assert_right(answer, on, off, 9)


def test_an_inequality_reads_as_in_a_book():
    assert Weights((1, -1, 0, 3), 3).inequality(["a", "b", "c", "d"]) == "3d + a - b >= 3"
    assert Weights((-2,), -1).inequality(["7GAT"]) == "-2*7GAT >= -1"


@pytest.mark.parametrize("seed", range(60))
def test_the_quick_ways_agree_with_the_solver(seed):
    """The AND of two neurons that rank their inputs alike passes every test on one or two inputs."""
    generator = np.random.default_rng(seed)
    rows = bit_rows(size := 6 + seed % 4)
    sums = rows @ np.sort(generator.integers(1, 15, (size, 1 + seed % 3)), axis=0)
    fires = (sums >= np.median(sums, axis=0)).all(axis=1)[
        np.arange(len(rows)) ^ generator.integers(len(rows))
    ]
    quick = smallest(table_of(fires), table_of(~fires), size)
    solved = separate(TableRows(rows[fires], rows[~fires]), explain=False)
    assert (quick and sum(map(abs, quick.weights))) == (solved and sum(map(abs, solved.weights)))
    assert quick is None or ((rows @ quick.weights >= quick.threshold) == fires).all()
