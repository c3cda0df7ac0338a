import numpy as np

from mcp2hdl.circuit import Shape
from mcp2hdl.encoder import FixedPoint
from mcp2hdl.learning.model import Feature
from mcp2hdl.learning.scorer import Lesson, Scorer, softmax
from mcp2hdl.learning.variables import Variable


def test_light_weights_on_numbers_survive_rounding_beside_heavy_bits():
    random = np.random.RandomState(0)
    codes = np.hstack([random.randint(16, size=(3000, 6)), random.rand(3000, 4) < 0.2]).astype(np.int32)
    odds = codes @ ([0.25] * 6 + [4, -4] * 2) - 11
    lesson = Lesson(codes, softmax(np.array([0 * odds, odds])), np.ones(3000), 0.02)
    variables = [Variable(key, FixedPoint((key,)), Shape(bits=4 if key < 6 else 1)) for key in range(10)]
    scorer = Scorer(lesson, variables, list(map(Feature, range(10))))
    scorer.refit(0.3, 8)
    assert np.mean(scorer.whole(0.3, 8, 1).predict(codes) == (odds > 0)) > 0.9
