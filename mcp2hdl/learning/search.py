"""Try families of models on the first folds, and the best of those models on the other folds."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from .cost import estimated_luts
from .families import Draft, free_fits, imitations, networks, parity_units, rule_lists
from .model import Model
from .rows import Rows
from .settings import Settings
from .validation import Fold, Mistakes, Validation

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
_DOUBLINGS_AHEAD = 3
_CONTENDERS = 12
_BEYOND_TEACHERS = 20_000

Family = Callable[[Fold], Iterator[Draft]]


@dataclass(eq=False)
class Candidate:
    """A family's model at one place in its order of size, and how it did on each fold so far.

    `merit` is the accuracy to be expected, with less noise and less luck than `accuracy` has.
    """

    kind: str
    place: int
    luck: float
    mistakes: list[Mistakes] = field(default_factory=list)
    accuracy: float = 0
    merit: float = 0
    luts: float = 0


class Search:
    def __init__(self, rows: Rows, settings: Settings, bar: Any) -> None:
        self.rows, self.settings, self.bar = rows, settings, bar
        self.validation = Validation(rows)
        shares = np.bincount(rows.targets, rows.weights) / rows.weights.sum()
        # A point of accuracy is worth more where errors are rare.
        errors = max(0.02, self.validation.error_rate)
        self.strictness = min(1, (1 - shares.max()) / 0.35, math.sqrt(errors / 0.1))
        self.strictness *= 0.1 if settings.max_luts else 1
        entropy = -(shares * np.log(shares.clip(1e-12))).sum()
        self.steps_per_halving = 1 if rows.classes <= _FEW_CLASSES else 2 / 3
        self.steps_per_halving *= 2 if settings.max_luts else 1
        halvings = np.arange(0, _HALVINGS, 1 / self.steps_per_halving)
        self.prices = 0.06 * entropy / (1 if rows.classes == 2 else 2 * rows.classes) * 0.5**halvings
        self.candidates: list[Candidate] = []
        self.families: dict[str, Family] = {}

    def ranked(self) -> list[Candidate]:
        """Every model that was tried, the best first. Each further fold is for fewer of them."""
        self._explore()
        running = self.candidates
        for done in range(self.validation.scouts, len(self.validation.folds)):
            running = self._contenders(running, done)
            self.judge_on(done, running)
        return sorted(self.candidates, key=lambda each: (len(each.mistakes), self._worth(each)), reverse=True)

    def models(self, fold: Fold, wanted: Collection[Candidate]) -> Iterator[tuple[Candidate, Model]]:
        """Fit these to a fold. The models between them are passed through, but not given whole weights."""
        for kind, family in self.families.items():
            places = {each.place: each for each in wanted if each.kind == kind}
            for place, draft in zip(range(max(places, default=-1) + 1), family(fold), strict=False):
                if place in places:
                    yield places[place], draft()
                    self.bar.update()

    def judge_on(self, index: int, wanted: Collection[Candidate]) -> None:
        for candidate, model in self.models(self.validation.folds[index], wanted):
            self._record(candidate, model)

    def _record(self, candidate: Candidate, model: Model) -> None:
        """Add its model of the next fold."""
        candidate.mistakes.append(self.validation.folds[len(candidate.mistakes)].mistakes(model.predict))
        candidate.accuracy, merit = self.validation.judge(candidate.mistakes)
        candidate.merit = merit - candidate.luck * (candidate.accuracy < 1)
        candidate.luts += (estimated_luts(model, self.rows.variables) - candidate.luts) / len(
            candidate.mistakes
        )

    def _toll(self, luts: float) -> float:
        """The accuracy that so much area must buy."""
        return self.strictness * (GAIN_PER_DOUBLING * math.log2(luts + 8) + GAIN_PER_LUT * luts)

    def _worth(self, candidate: Candidate) -> float:
        return candidate.merit - self._toll(candidate.luts)

    def _contenders(self, running: list[Candidate], done: int) -> list[Candidate]:
        """The few that may yet prove best. One that is probably over the limit takes no other's place."""
        running = sorted(running, key=self._worth, reverse=True)
        limit = 0.8 * (self.settings.max_luts or math.inf)
        bars = [self._worth(each) for each in running if each.luts <= limit][: _CONTENDERS // (done + 1) + 1]
        lowest = max(bars[-1], bars[0] - self.validation.noise(done)) if bars else -math.inf
        return [each for each in running if self._worth(each) >= lowest]

    def _explore(self) -> None:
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
        if taught:
            self._follow(f"taught {kind}", partial(fits, taught=True), ceiling)
        if rows.classes <= _FEW_CLASSES or ((curved or patterns) and not taught):
            self._follow(kind, partial(fits, taught=False), ceiling, luck)
        if hidden == "auto" and rows.classes == 2:
            self._follow("rules", rule_lists, ceiling, luck)
        shortfall = validation.best_merit - max(candidate.merit for candidate in self.candidates)
        worth_a_layer = max(_SHORTFALL * (0.4 if self.settings.max_luts else 1), 1.5 * error)
        if patterns and len(rows) > _BEYOND_TEACHERS:
            # The teachers learned from a sample, so a network that sees all the rows may well pass them.
            self._follow("hidden layer", partial(networks, sizes=_LAYER_SIZES), 1, luck)
        elif patterns and validation.holds_back and shortfall > worth_a_layer:
            self._follow("hidden layer", partial(networks, sizes=_LAYER_SIZES), ceiling, luck)

    def _follow(
        self, kind: str, family: Family, ceiling: float = 1, luck: float = 0, bound: bool = False
    ) -> None:
        """Try a family's models from small to large, until growing has stopped paying or cannot pay.

        They may reach the merit `ceiling`. Unless `bound` by it, they may also go on as they have been going.
        """
        self.families[kind] = family
        tried: list[Candidate] = []
        folds, limit = self.validation.folds[: self.validation.scouts], self.settings.max_luts
        for place, drafts in enumerate(zip(*map(family, folds), strict=True)):
            tried.append(last := Candidate(kind, place, luck))
            for draft in drafts:
                self._record(last, draft())
                self.bar.update()
            if limit:
                too_large = last.luts > 1.5 * limit + 20
            else:
                too_large = self._outpriced(tried, ceiling, bound) or self._outrun(tried)
            perfect = last.accuracy == 1 and self.validation.scouts_suffice
            if too_large or perfect or self._stalled(tried, ceiling, bound):
                break
        self.candidates += tried

    def _stalled(self, tried: list[Candidate], ceiling: float, bound: bool) -> bool:
        best, last = max(tried, key=self._worth), tried[-1]
        patience = _PATIENCE + bound + 2 * (best.merit < ceiling - _SHORTFALL)
        waited = last.place - best.place >= patience * self.steps_per_halving
        overfitted = last.luts > _LARGE and last.merit < best.merit - 0.007
        return (waited or overfitted) and last.luts > min(3 * best.luts + 8, 1.3 * best.luts + 200)

    def _outpriced(self, tried: list[Candidate], ceiling: float, bound: bool) -> bool:
        """Whether larger models would be worth less than one that is known."""
        last, record = tried[-1], max(map(self._worth, tried + self.candidates))
        trend = 3 * last.merit - 2 * tried[-3].merit if len(tried) > 2 and last.luts > _TINY else 1
        doubt = self.validation.noise(self.validation.scouts) / 4
        return (ceiling if bound else max(ceiling, min(1, trend))) + doubt - self._toll(
            1.4 * last.luts
        ) < record

    def _outrun(self, tried: list[Candidate]) -> bool:
        """Whether another family is ahead, and out of reach even at the recent pace, which seldom lasts."""
        last, record = tried[-1], max(map(self._worth, self.candidates), default=0)
        smaller = [each for each in tried if 0 < 2.5 * each.luts <= last.luts]
        if last.luts <= 1.5 * _TINY or not smaller:
            return False
        merit = max(each.merit for each in tried)
        if not any(each.luts <= last.luts and each.merit > merit for each in self.candidates):
            return False
        pace = (merit - smaller[-1].merit) / math.log2(last.luts / smaller[-1].luts)
        doubt = self.validation.noise(self.validation.scouts) / 2
        hope = merit + doubt + _DOUBLINGS_AHEAD * pace
        return hope - self._toll(2 * last.luts) < record
