"""The usual route from a table to hardware: logistic regression, quantised, and compiled by alkaid."""

import itertools
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.measure import remembered
from mcp2hdl.fpga.routing import logic_cells
from mcp2hdl.fpga.synthesis import synthesise
from mcp2hdl.learning import Settings
from mcp2hdl.learning.cost import signed_digits
from mcp2hdl.learning.dataset import Dataset
from mcp2hdl.learning.focus import focused_rows
from mcp2hdl.learning.screening import useful_columns
from mcp2hdl.learning.variables import codes_of, variables_of

_INPUT_BITS = (1, 2, 3, 4, 5, 6, 8)
_WEIGHT_BITS = (2, 3, 4, 5, 6, 8)
_HOLDS_WITHIN = 0.002
_SETTINGS = ({"binary_lut": False}, {"binary_lut_width": 4})


@dataclass(frozen=True)
class Quantised:
    """The scores `weights @ inputs + bias`, on unsigned inputs of `bits` each."""

    bits: np.ndarray
    weights: np.ndarray
    bias: np.ndarray

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        scores = inputs @ self.weights.T + self.bias
        return scores[:, 0] >= 0 if len(self.bias) == 1 else scores.argmax(axis=1)

    @property
    def summed_bits(self) -> int:
        return int((signed_digits(self.weights) @ self.bits).sum())


Tried = dict[tuple[int, int], tuple[Quantised, float]]


def quantisations(training: Dataset, testing: Dataset, narrowed: bool) -> Tried:
    """A model and its test accuracy for each width of inputs and of weights.

    The inputs are the top bits of our own fixed-point numbers, so that they cost no comparators: over each
    column's usual range, or over the `narrowed` one that `learn` finds. Each width has its own fit.
    """
    keys = useful_columns(training.table, training.table, ())
    variables = (
        focused_rows(training, keys, Settings()).variables if narrowed else variables_of(training, keys, None)
    )
    codes, test_codes = codes_of(variables, training.table), codes_of(variables, testing.table)
    widths, tried = np.array([variable.shape.bits for variable in variables]), {}
    for input_bits in (each for each in _INPUT_BITS if each <= widths.max()):
        shifts = (widths - input_bits).clip(0)
        scaler, regression = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)).fit(
            codes >> shifts, training.targets
        )
        real = regression.coef_ / scaler.scale_
        for weight_bits in _WEIGHT_BITS:
            # A few outlying weights may be clipped, where that does better on the training rows.
            models = []
            for share in 1, 0.98, 0.9, 0.7:
                largest = 2 ** (weight_bits - 1) - 1
                step = np.quantile(abs(real[real != 0]), share) / largest
                weights = np.rint(real / step).clip(-largest, largest).astype(int)
                bias = np.floor(regression.intercept_ / step - weights @ scaler.mean_).astype(int)
                models.append(Quantised(widths - shifts, weights, bias))
            model = max(models, key=lambda each: np.mean(each.predict(codes >> shifts) == training.targets))
            accuracy = float(np.mean(model.predict(test_codes >> shifts) == testing.targets))
            tried[input_bits, weight_bits] = model, accuracy
    return tried


def fewest_bits(splits: Sequence[Tried], goal: float) -> tuple[tuple[int, int], float]:
    """The cheapest widths whose mean test accuracy holds the goal, or else the best that any reach."""
    shared = [widths for widths in splits[0] if all(widths in split for split in splits)]
    means = {widths: float(np.mean([split[widths][1] for split in splits])) for widths in shared}
    enough = [each for each in shared if means[each] >= min(goal, max(means.values())) - _HOLDS_WITHIN]
    widths = min(enough, key=lambda each: sum(split[each][0].summed_bits for split in splits))
    return widths, means[widths]


def ice40_cells(verilog: str, top: str, recipes: Sequence[bool] = (True, False)) -> int:
    """Logic cells after packing, under the better of the recipes with and without inferred carry chains."""
    return remembered(
        lambda: min(logic_cells(synthesise(verilog, top, "ice40", infer_carry=each)) for each in recipes),
        verilog,
        recipes,
    )


def peer_cells(model: Quantised) -> int:
    """The smallest of alkaid's settings. Its tables share nothing, so only one neuron gets them."""
    from alkaid.codegen import RTLModel
    from alkaid.trace import FVArray, trace

    sizes, single = [], len(model.bias) == 1
    for options, fuse in itertools.product(_SETTINGS[: 1 + single], (False, True)[: 1 + single]):
        inputs = FVArray.from_kif(0 * model.bits, model.bits, 0 * model.bits, solver_options=options)
        scores = inputs @ model.weights.T
        answer = scores >= -model.bias if single else np.argmax(scores + model.bias, keepdims=True)
        with tempfile.TemporaryDirectory() as folder:
            RTLModel(trace(inputs, answer), folder, "peer", n_stages=-1, ternary_fuse=fuse).write()
            sources = [
                p
                for p in sorted(Path(folder).glob("src/**/*.v"))
                if p.stem not in ("peer_wrapper", "lookup_table")
            ]
            sizes.append(ice40_cells("\n".join(path.read_text(encoding="utf-8") for path in sources), "peer"))
    return min(sizes)
