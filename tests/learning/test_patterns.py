import numpy as np

from mcp2hdl.learning.model import Feature
from mcp2hdl.learning.patterns import Conjunctions, parities


def test_a_parity_among_more_bits_than_a_machine_word_has():
    codes = np.random.RandomState(0).randint(2, size=(600, 100))
    (unit,) = parities(list(map(Feature, range(100))), codes, np.uint8(codes[:, [3, 70, 99]].sum(axis=1) % 2))
    assert [feature.variable for feature in unit.features] == [3, 70, 99]


def test_the_purest_conjunction_is_the_planted_one():
    codes = np.random.RandomState(0).randint(2, size=(600, 12))
    holds = (codes[:, [2, 5, 9]] == [1, 0, 1]).all(axis=1)
    unit = Conjunctions(list(map(Feature, range(12))), codes, 2).purest(1.0 * holds, 1.0 * ~holds)
    assert ([feature.variable for feature in unit.features], unit.weights) == ([2, 5, 9], (1, -1, 1))
