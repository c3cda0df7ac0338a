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
from .families import Rows, direct_fits, imitations, networks
from .model import Model
from .results import Fit, Size
from .settings import Settings
from .teacher import Teacher
from .validation import Validation
from .variables import codes_of, variables_of

GAIN_PER_DOUBLING = 0.0025
"""The accuracy that twice the area must buy, on a table where the commonest label is wrong 35% of the time."""
_LAYER_MARGIN = 0.01
_LAYER_SIZES = (4, 8, 16, 32, 64, 128)
_PATIENCE = 3

Family = Callable[[Rows, Teacher], Iterator[Model]]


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
    rows = Rows(variables, codes, data.targets, weights, len(data.labels), settings.method == "ternary", settings.seed)
    frame = replace(frame, variables=variables)
    # One thread is as quick on matrices this small, and adds in one order, so the result does not vary.
    with threadpool_limits(1), progress("learning", unit="model") as bar:
        search = _Search(rows, frame, settings, bar)
        search.explore()
        chosen = search.choose()
        sizes = search.sizes(chosen) if sweep else ()
    remark = f"Cross-validated on the training rows: {chosen.accuracy:.1%} ({chosen.kind})."
    return Fit(search.model(chosen), frame, sweep=sizes, remarks=(remark,))


class _Search:
    def __init__(self, rows: Rows, frame: Frame, settings: Settings, bar: Any) -> None:
        self.rows, self.frame, self.settings, self.bar = rows, frame, settings, bar
        self.validation = Validation(rows)
        shares = np.bincount(rows.targets, rows.weights) / rows.weights.sum()
        self.toll = GAIN_PER_DOUBLING * min(1, (1 - shares.max()) / 0.35) * (0.1 if settings.max_luts else 1)
        entropy = -(shares * np.log(shares.clip(1e-12))).sum()
        self.steps_per_halving = 2 if settings.max_luts else 1
        halvings = np.arange(15 * self.steps_per_halving) / self.steps_per_halving
        self.prices = 0.06 * entropy / (1 if rows.classes == 2 else 2 * rows.classes) * 0.5**halvings
        self.candidates: list[_Candidate] = []
        self.families: dict[str, Family] = {}
        self._final: dict[str, tuple[Iterator[Model], list[Model]]] = {}
        self._areas: dict[_Candidate, int] = {}

    def worth(self, candidate: _Candidate) -> float:
        return candidate.merit - self.toll * math.log2(candidate.luts + 8)

    def explore(self) -> None:
        hidden, prices = self.settings.hidden, self.prices
        if hidden not in ("auto", 0):
            layer = partial(networks, sizes=[int(hidden)])
            self._follow("hidden layer", layer)
            return
        self._follow("one layer", partial(imitations, prices=prices))
        self._follow("one layer, bent", lambda rows, _: direct_fits(rows, False, prices))
        if hidden == "auto":
            self._follow("patterns", lambda rows, _: direct_fits(rows, True, prices))
            if self._layer_could_pay():
                self._follow("hidden layer", partial(networks, sizes=_LAYER_SIZES), _LAYER_MARGIN)

    def _layer_could_pay(self) -> bool:
        """One trial on one fold, since a layer takes longest to train and seldom wins."""
        best = max(candidate.merit for candidate in self.candidates)
        if best > 1 - 3 * _LAYER_MARGIN or len(self.rows) < 100:
            return False
        fold = self.validation.folds[0]
        model = next(networks(fold.training, fold.teacher, [32]))
        return bool(fold.held.weights @ (model.predict(fold.held.codes) == fold.held.targets) > best * fold.held.weights.sum())

    def _follow(self, kind: str, family: Family, margin: float = 0) -> None:
        """Try a family's models from small to large, until growing has stopped paying."""
        self.families[kind] = family
        folds, tried = self.validation.folds, list[_Candidate]()
        paths = [family(fold.training, fold.teacher) for fold in folds]
        for place, models in enumerate(zip(*paths, strict=True)):
            accuracy, merit = self.validation.judge(models, imitating=kind == "one layer")
            luts = float(np.mean([estimated_luts(model, self.rows.variables) for model in models]))
            tried.append(_Candidate(kind, place, accuracy, merit - margin, luts))
            self.bar.update(len(models))
            best = max(tried, key=self.worth)
            patience = 2 if margin else _PATIENCE * self.steps_per_halving
            stalled = place - best.place >= patience and luts > min(3 * best.luts + 8, 1.3 * best.luts + 200)
            if stalled or accuracy == 1 or luts > 2 * (self.settings.max_luts or math.inf) + 100:
                break
        self.candidates += tried

    def model(self, candidate: _Candidate) -> Model:
        """The candidate's kind and size, fitted to all the training rows."""
        if candidate.kind not in self._final:
            self._final[candidate.kind] = self.families[candidate.kind](self.rows, self.validation.teacher), []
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

    def choose(self) -> _Candidate:
        ranked, limit = sorted(self.candidates, key=self.worth, reverse=True), self.settings.max_luts
        if limit is None:
            return ranked[0]
        for candidate in ranked:
            if candidate.luts < 4 * limit + 100 and self.area(candidate) <= limit:
                return candidate
        smallest = self.area(min(ranked, key=lambda candidate: candidate.luts))
        raise InputError(f"no model fits {limit} LUTs; the smallest that was tried takes {smallest}")

    def sizes(self, chosen: _Candidate) -> tuple[Size, ...]:
        """Of a family's models of one area, only the best is listed."""
        sizes = {}
        for each in sorted(self.candidates, key=lambda each: (each is chosen, each.merit)):
            sizes[each.kind, self.area(each)] = Size(each.kind, self.area(each), each.accuracy, each is chosen)
        return tuple(sorted(sizes.values(), key=lambda size: (list(self.families).index(size.kind), size.luts)))
