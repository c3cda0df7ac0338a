"""Choose a model's kind and size by cross-validation on the training rows, with area counted against it."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ..diagnostics import InputError
from ..encoder import ColumnKey
from ..progress import progress
from .assembly import Frame
from .cost import estimated_luts, measured_luts
from .dataset import Dataset
from .families import free_fits, imitations, networks, parity_units, rule_lists
from .model import Model
from .results import Fit, Size
from .rows import Rows
from .settings import Settings
from .validation import Fold, Validation
from .variables import codes_of, variables_of

GAIN_PER_DOUBLING = 0.0025
"""The accuracy that twice the area must buy, at most."""
GAIN_PER_LUT = 0.01 / 4000
_HALVINGS = 14.5
_SURE = 1.6
_HOPELESS = 0.05
_SHORTFALL = 0.025
_LUCK = 0.05
_FEW_CLASSES = 3
_LAYER_SIZES = (4, 10, 24, 56, 128)
_PATIENCE = 3
_TINY = 20
_LARGE = 500
_RUNNERS_UP = 3

Family = Callable[[Fold], Iterator[Model]]


@dataclass(frozen=True, eq=False)
class _Candidate:
    """`merit` is the accuracy to be expected, with less noise and less luck than `accuracy` has."""

    kind: str
    place: int
    accuracy: float
    merit: float
    luts: float


def fit_sized(data: Dataset, keys: Sequence[ColumnKey], frame: Frame, settings: Settings, sweep: bool) -> Fit:
    variables = variables_of(data, keys, settings.input_bits)
    if not variables:
        data.table.fail("no column is left to learn from")
    codes, weights = codes_of(variables, data.table), data.row_weights(settings.class_weight)
    rows = Rows(
        variables, codes, data.targets, weights, len(data.labels), settings.method == "ternary", settings.seed
    )
    frame = replace(frame, variables=variables)
    # One thread is as quick on matrices this small, and adds in one order, so the result does not vary.
    with threadpool_limits(1), progress("learning", unit="model") as bar:
        search = _Search(rows, frame, settings, bar)
        search.explore()
        chosen = search.choose()
        sizes = search.sizes(chosen) if sweep else ()
    remark = f"Cross-validated on the training rows: {chosen.accuracy:.1%} ({chosen.kind})."
    if not search.validation.holds_back:
        remark = f"{len(rows)} rows are too few to cross-validate, so the model was chosen to fit them."
    return Fit(search.model(chosen), frame, sweep=sizes, remarks=(remark,))


class _Search:
    def __init__(self, rows: Rows, frame: Frame, settings: Settings, bar: Any) -> None:
        self.rows, self.frame, self.settings, self.bar = rows, frame, settings, bar
        self.validation = Validation(rows)
        shares = np.bincount(rows.targets, rows.weights) / rows.weights.sum()
        # A point of accuracy is worth more where errors are rare.
        errors = max(0.02, 1 - self.validation.best_merit)
        self.strictness = min(1, (1 - shares.max()) / 0.35, math.sqrt(errors / 0.1))
        self.strictness *= 0.1 if settings.max_luts else 1
        entropy = -(shares * np.log(shares.clip(1e-12))).sum()
        self.steps_per_halving = 1 if rows.classes <= _FEW_CLASSES else 2 / 3
        self.steps_per_halving *= 2 if settings.max_luts else 1
        halvings = np.arange(0, _HALVINGS, 1 / self.steps_per_halving)
        self.prices = 0.06 * entropy / (1 if rows.classes == 2 else 2 * rows.classes) * 0.5**halvings
        self.candidates: list[_Candidate] = []
        self.families: dict[str, Family] = {}
        self._final: dict[str, tuple[Iterator[Model], list[Model]]] = {}
        self._areas: dict[_Candidate, int] = {}

    def toll(self, luts: float) -> float:
        """The accuracy that so much area must buy."""
        return self.strictness * (GAIN_PER_DOUBLING * math.log2(luts + 8) + GAIN_PER_LUT * luts)

    def worth(self, candidate: _Candidate) -> float:
        return candidate.merit - self.toll(candidate.luts)

    def explore(self) -> None:
        """Try each family that the teachers give reason to try."""
        rows, validation, hidden = self.rows, self.validation, self.settings.hidden
        if hidden not in ("auto", 0):
            self._follow("hidden layer", partial(networks, sizes=[int(hidden)]))
            return
        lead, error = validation.lead()
        curved = lead > _SURE * error or not validation.holds_back
        ceiling = validation.best_merit if curved else 0
        patterns = hidden == "auto" and (curved or bool(parity_units(rows)))
        kind = "patterns" if patterns else "cuts"
        fits = partial(free_fits, prices=self.prices, hidden=patterns)
        taught = curved and validation.holds_back and rows.leave_gaps
        # Of many models fitted to the labels, the best on a few held rows is partly lucky.
        luck = _LUCK * validation.holds_back / math.sqrt(len(rows))
        if lead < _HOPELESS or not patterns or self.settings.max_luts:
            self._follow(
                "one layer", partial(imitations, prices=self.prices), validation.linear_merit, bound=True
            )
        if hidden == "auto" and rows.classes == 2:
            self._follow("rules", rule_lists, ceiling, luck)
        if taught:
            self._follow(f"taught {kind}", partial(fits, taught=True), ceiling)
        if rows.classes <= _FEW_CLASSES or ((curved or patterns) and not taught):
            self._follow(kind, partial(fits, taught=False), ceiling, luck)
        shortfall = validation.best_merit - max(candidate.merit for candidate in self.candidates)
        worth_a_layer = max(_SHORTFALL * (0.4 if self.settings.max_luts else 1), 1.5 * error)
        if patterns and validation.holds_back and shortfall > worth_a_layer:
            self._follow("hidden layer", partial(networks, sizes=_LAYER_SIZES), ceiling, luck)

    def _follow(
        self, kind: str, family: Family, ceiling: float = 1, luck: float = 0, bound: bool = False
    ) -> None:
        """Try a family's models from small to large, until growing has stopped paying or cannot pay.

        They may reach the merit `ceiling`. Unless `bound` by it, they may also go on as they have been going.
        """
        self.families[kind] = family
        tried: list[_Candidate] = []
        limit = self.settings.max_luts
        for place, models in enumerate(zip(*map(family, self.validation.folds), strict=True)):
            accuracy, merit = self.validation.judge(models)
            luts = float(np.mean([estimated_luts(model, self.rows.variables) for model in models]))
            tried.append(_Candidate(kind, place, accuracy, merit - luck * (accuracy < 1), luts))
            self.bar.update(len(models))
            best = max(tried, key=self.worth)
            waited = place - best.place >= (_PATIENCE + bound) * self.steps_per_halving
            overfitted = luts > _LARGE and tried[-1].merit < best.merit - 0.007
            stalled = (waited or overfitted) and luts > min(3 * best.luts + 8, 1.3 * best.luts + 200)
            trend = 3 * tried[-1].merit - 2 * tried[place - 2].merit if place > 1 and luts > _TINY else 1
            hope = ceiling if bound else max(ceiling, min(1, trend))
            outpriced = hope - self.toll(1.4 * luts) < max(map(self.worth, tried + self.candidates))
            too_large = luts > 1.5 * limit + 20 if limit else outpriced
            if stalled or too_large or accuracy == 1:
                break
        self.candidates += tried

    def model(self, candidate: _Candidate) -> Model:
        """The candidate's kind and size, fitted to all the training rows."""
        if candidate.kind not in self._final:
            self._final[candidate.kind] = self.families[candidate.kind](self.validation.whole), []
        path, models = self._final[candidate.kind]
        for model in itertools.islice(path, max(0, candidate.place + 1 - len(models))):
            models.append(model.oriented())
            self.bar.update()
        return models[candidate.place]

    def area(self, candidate: _Candidate) -> int:
        if candidate not in self._areas:
            circuit = self.frame.assemble(self.model(candidate))[0]
            self._areas[candidate] = measured_luts(circuit, self.settings.target)
        return self._areas[candidate]

    def _came_out_well(self, candidate: _Candidate) -> bool:
        """The search is greedy, so the fit to all the rows can fall short of those to the folds."""
        rows = self.rows.sample(20_000)
        right = np.average(self.model(candidate).predict(rows.codes) == rows.targets, weights=rows.weights)
        return bool(right >= candidate.accuracy - 0.01)

    def choose(self) -> _Candidate:
        ranked, limit = sorted(self.candidates, key=self.worth, reverse=True), self.settings.max_luts
        if limit is None:
            return next(filter(self._came_out_well, ranked[:_RUNNERS_UP]), ranked[0])
        # Synthesis decides the area of portable Verilog, and can make it a little more than our count.
        room = 1.1 if self.settings.target == "generic" else 1
        for candidate in ranked:
            if candidate.luts < 2.5 * limit + 50 and int(room * self.area(candidate)) <= limit:
                return candidate
        smallest = int(room * self.area(min(ranked, key=lambda candidate: candidate.luts)))
        raise InputError(f"no model fits {limit} LUTs; the smallest that was tried takes {smallest}")

    def sizes(self, chosen: _Candidate) -> tuple[Size, ...]:
        """Of a family's models of one area, only the best is listed."""
        sizes = {}
        for each in sorted(self.candidates, key=lambda each: (each is chosen, each.merit)):
            area = self.area(each)
            sizes[list(self.families).index(each.kind), area] = Size(
                each.kind, area, each.accuracy, each is chosen
            )
        return tuple(sizes[key] for key in sorted(sizes))
