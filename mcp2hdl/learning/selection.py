"""Fit the best of the models that were tried to all the training rows, within any limit on area."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from ..diagnostics import InputError
from ..encoder import ColumnKey
from ..progress import progress
from .assembly import Frame
from .cost import measured_luts
from .dataset import Dataset
from .focus import focused_rows
from .model import Model
from .results import Fit, Size
from .search import Candidate, Search
from .settings import Settings

_RUNNERS_UP = 3


def fit_sized(data: Dataset, keys: Sequence[ColumnKey], frame: Frame, settings: Settings, sweep: bool) -> Fit:
    # One thread is as quick on matrices this small, and adds in one order, so the result does not vary.
    with threadpool_limits(1), progress("learning", unit="model") as bar:
        rows = focused_rows(data, keys, settings)
        frame, search = replace(frame, variables=rows.variables), Search(rows, settings, bar)
        finals = _Finals(search, frame)
        chosen = finals.choose(search.ranked())
        sizes = finals.sizes(chosen) if sweep else ()
        model = finals.model(chosen)
    remark = f"Cross-validated on the training rows: {chosen.accuracy:.1%} ({chosen.kind})."
    if not search.validation.holds_back:
        remark = f"{len(rows)} rows are too few to cross-validate, so the model was chosen to fit them."
    return Fit(model, frame, sweep=sizes, remarks=(remark,))


class _Finals:
    """Candidates' kinds and sizes, fitted to all the training rows."""

    def __init__(self, search: Search, frame: Frame) -> None:
        self.search, self.frame, self.settings = search, frame, search.settings
        self._models: dict[Candidate, Model] = {}
        self._areas: dict[Candidate, int] = {}

    def model(self, candidate: Candidate, on_the_way: Collection[Candidate] = ()) -> Model:
        """Also keeps the smaller models of its family that are among `on_the_way`."""
        if candidate not in self._models:
            smaller = [e for e in on_the_way if e.kind == candidate.kind and e.place < candidate.place]
            wanted = [each for each in (*smaller, candidate) if each not in self._models]
            for each, model in self.search.models(self.search.validation.whole, wanted):
                self._models[each] = model.oriented()
        return self._models[candidate]

    def area(self, candidate: Candidate) -> int:
        if candidate not in self._areas:
            circuit = self.frame.assemble(self.model(candidate, self.search.candidates))[0]
            self._areas[candidate] = measured_luts(circuit, self.settings.target)
        return self._areas[candidate]

    def _came_out_well(self, candidate: Candidate) -> bool:
        """The search is greedy, so the fit to all the rows can fall short of those to the folds."""
        rows = self.search.rows.sample(20_000)
        right = np.average(self.model(candidate).predict(rows.codes) == rows.targets, weights=rows.weights)
        return bool(right >= candidate.accuracy - 0.01)

    def choose(self, ranked: Sequence[Candidate]) -> Candidate:
        if (limit := self.settings.max_luts) is None:
            return next(filter(self._came_out_well, ranked[:_RUNNERS_UP]), ranked[0])
        # Synthesis decides the area of portable Verilog, and can make it a little more than our count.
        room = 1.1 if self.settings.target == "generic" else 1
        for candidate in ranked:
            if candidate.luts < 2.5 * limit + 50 and int(room * self.area(candidate)) <= limit:
                return candidate
        smallest = int(room * self.area(min(ranked, key=lambda candidate: candidate.luts)))
        raise InputError(f"no model fits {limit} LUTs; the smallest that was tried takes {smallest}")

    def sizes(self, chosen: Candidate) -> tuple[Size, ...]:
        """Every model, judged on every fold. Of a family's models of one area, only the best is listed."""
        search, sizes = self.search, {}
        for index in range(len(search.validation.folds)):
            search.judge_on(index, [each for each in search.candidates if len(each.mistakes) == index])
        areas = {each: self.area(each) for each in reversed(search.candidates)}
        for each in sorted(areas, key=lambda each: (each is chosen, each.merit)):
            size = Size(each.kind, areas[each], each.accuracy, each is chosen)
            sizes[list(search.families).index(each.kind), size.luts] = size
        return tuple(sizes[key] for key in sorted(sizes))
