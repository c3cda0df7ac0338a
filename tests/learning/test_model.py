"""A model means the same in training, after turning its cuts, and as a circuit behind its encoder."""

import numpy as np
import pytest

from mcp2hdl import Spec, predict
from mcp2hdl.learning.assembly import Frame
from mcp2hdl.learning.candidates import bit_features, level_features
from mcp2hdl.learning.dataset import from_arrays
from mcp2hdl.learning.model import Feature, Model, Unit
from mcp2hdl.learning.rows import Rows
from mcp2hdl.learning.variables import codes_of, variables_of


@pytest.mark.parametrize("raw_inputs", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_random_models_agree_with_their_circuits(seed, raw_inputs):
    random = np.random.RandomState(seed)
    rows = {
        "a": np.where(random.rand(400) < 0.1, np.nan, random.normal(size=400).round(2)),
        "b": random.randint(-20, 3000, 400),
        "c": random.choice(["p", "q", "r", "?"], 400),
        "d": random.lognormal(size=400) * 10.0 ** random.randint(-8, 8),
    }
    data = from_arrays(rows, random.randint(2 + seed % 2 * 2, size=400))
    variables = variables_of(data, list(rows), None)
    codes = codes_of(variables, data.table)
    coded = Rows(variables, codes, data.targets, np.ones(400), len(data.labels), False, 0)
    bits, levels = (make(coded, range(len(variables))) for make in (bit_features, level_features))

    def some(features, count):
        return tuple(features[place] for place in random.permutation(len(features))[:count])

    units = (
        Unit(some(bits, 3), (1, -1, 1), (2,)),
        Unit(some(bits, 3), (1, 1, 1), (1, 2, 3), parity=True),
        Unit(some(levels, 2), (2, -1), (-3, 0, 4)),
    )
    terms = (*some(bits, 12), *some(levels, 3), *units)
    model = Model(terms, random.choice([-3, -1, 1, 2], (4 if seed % 2 else 1, len(terms))), np.zeros(1, int))
    model = Model(terms, model.weights, -np.median(model.sums(codes), axis=1).astype(int))
    frame = Frame("m", variables, data.labels, raw_inputs=raw_inputs)
    expected = model.predict(codes).tolist()
    assert len(set(expected)) > 1
    assert predict(Spec(*frame.assemble(model.oriented())), rows) == expected


@pytest.mark.parametrize(("weight", "bias"), [(1, -5), (2, -5), (-1, 5), (-4, 13), (1, 0), (-1, -1)])
def test_one_weighted_number_becomes_the_same_cut(weight, bias):
    data = from_arrays({"x": np.arange(256)}, np.arange(256) % 2)
    variables = variables_of(data, ["x"], None)
    codes = codes_of(variables, data.table)
    model = Model((Feature(0, shift=4),), np.array([[weight]]), np.array([bias]))
    cut = model.reduced().as_cut(variables)
    assert cut.predict(codes).tolist() == model.predict(codes).tolist()
    assert bool(cut.terms[0].cut) == (len(set(model.predict(codes))) == 2)
