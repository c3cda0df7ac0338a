"""Give each wire of a spec a literal in a graph that is proved to be that wire, a stage at a time.

Once a stage's sources have literals, a literal stands for one of its outputs only if it is shown to be the
spec's function of those. Otherwise the spec's own gates are added, and stand for it.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, partial
from itertools import chain
from typing import Protocol

import numpy as np

from ..circuit.flat import Fires, FlatCircuit, Scores, Stage, Wins
from ..progress import progress
from ..readback import FALSE, TRUE
from .arithmetic import decided, not_negative, peeled, value_of, winner_of, word_of
from .deciding import MOST_IN_A_TABLE, Deadline, Effort, equal_nearby, settle
from .facts import made_exact
from .forms import Equation, Form
from .graph import Graph, Word
from .sweeping import Sweeper
from .thresholds import equivalent_cut

_BY_TABLE, _AFTER_A_SUM, _BY_SAT = Effort(3000, 0), Effort(200_000, 50_000), Effort(200_000, 3000)
_GATES_PER_LEAF = 60


class Guide(Protocol):
    graph: Graph
    is_complete: bool
    """Whether every wire that is needed has a candidate, which is worth any effort."""

    def candidates(self, stage: Stage, bits: range) -> Iterator[list[int]]:
        """Literals that may be these outputs of the stage. They may be wrong."""

    def facts(self, name: str, result: Word, form: Form, sources: Collection[int]) -> Iterator[Equation]:
        """True equations about the sum that a result may be read from."""

    def score(self, name: str, result: Word, form: Form, sources: Collection[int]) -> Equation | None:
        """A true equation about one score of a winner-take-all."""


class WrongHint(Exception):
    """Its argument names the neuron."""


class Matcher:
    def __init__(self, flat: FlatCircuit, guide: Guide, given: Mapping[int, int], deadline: Deadline) -> None:
        """`given` has literals for the wires of the inputs and the state. Any other is free."""
        self.flat, self.guide, self.graph, self.deadline = flat, guide, guide.graph, deadline
        self.wires = {0: FALSE, 1: TRUE, **given}
        self.signals = {literal >> 1 for literal in self.wires.values()}
        self.by_algebra, self.working_on = 0, "the inputs"
        self.unmatched: list[str] = []
        self._sources: list[int] = []
        self._served: dict[str, list[Equation]] = {}

    def literals(self, wires: np.ndarray) -> list[int]:
        known, listed = self.wires, wires.tolist()
        known.update({wire: self.graph.free() for wire in listed if wire not in known})
        return [known[wire] for wire in listed]

    def run(self) -> None:
        stages = self.flat.stages
        with progress("proving", sum(len(stage.weights) for stage in stages), "sum") as bar:
            for stage in stages:
                self._sources, rows = self.literals(stage.sources), len(stage.weights)
                if isinstance(stage.reader, Wins):
                    self._wins(stage, stage.reader.one_hot)
                    bar.update(rows)
                    continue
                width = len(stage.outputs) // rows
                for row in range(rows):
                    if isinstance(stage.reader, Scores):
                        self._scores(stage, row, range(row * width, (row + 1) * width))
                    else:
                        self._fires(stage, stage.reader, row)
                    bar.update()

    def _form(self, stage: Stage, row: int) -> tuple[Form, set[int]]:
        """A row's sum, and the nodes that it reads."""
        weighted = [each for each in zip(self._sources, stage.weights[row].tolist(), strict=True) if each[1]]
        return Form(weighted, int(stage.bias[row])), {literal >> 1 for literal, _ in weighted}

    def _equal(
        self, found: Word, wanted: Word, stop: Collection[int], effort: Effort, care: int = TRUE
    ) -> bool:
        both = partial(self.graph.both, care)
        pairs = list(zip(map(both, found), map(both, wanted), strict=True))
        return equal_nearby(self.graph, pairs, stop, effort, self.deadline)

    def _match(
        self,
        stage: Stage,
        bits: range,
        name: str,
        sources: set[int],
        plain: Callable[[], Word],
        by_algebra: Callable[[Word], bool],
    ) -> None:
        """`plain` builds the spec's own gates for these bits of the stage's outputs."""
        self.deadline.check()
        plain = cache(plain)

        def holds(found: Word) -> bool:
            if len(sources) <= MOST_IN_A_TABLE and self._equal(found, plain(), sources, _BY_TABLE):
                return True
            if by_algebra(found):
                self.by_algebra += 1
                return True
            if self._equal(found, plain(), self.signals, _BY_SAT):
                return True
            if not self.guide.is_complete:
                return False
            if settle(self.graph, list(zip(found, plain(), strict=True)), self.deadline) is not None:
                raise WrongHint(name)
            return True

        self.working_on = name
        literals: Word | None = next(filter(holds, self.guide.candidates(stage, bits)), None)
        if literals is None and not self.guide.is_complete:
            literals = plain()
            self.unmatched.append(name)
        if literals is not None:
            self.wires.update(zip(stage.outputs[bits.start : bits.stop].tolist(), literals, strict=True))
            self.signals.update(literal >> 1 for literal in literals)

    def _fires(self, stage: Stage, reader: Fires, row: int) -> None:
        (form, sources), name = self._form(stage, row), stage.row_name(row)
        vetoes = [(literal ^ 1, False) for literal in self.literals(reader.veto)]
        sources.update(literal >> 1 for literal, _ in vetoes)

        def plain(margin: Form) -> Word:
            return [decided(self.graph, vetoes, not_negative(self.graph, margin))]

        def by_algebra(margin: Form, found: Word) -> bool:
            return self._reaches(name, margin, sources, found, lambda met: [decided(self.graph, vetoes, met)])

        for bit, threshold in enumerate(reader.thresholds[row].tolist(), row * reader.thresholds.shape[1]):
            margin = form.shifted(-threshold)
            self._match(
                stage, range(bit, bit + 1), name, sources, partial(plain, margin), partial(by_algebra, margin)
            )

    def _reaches(
        self, name: str, margin: Form, sources: set[int], found: Word, finish: Callable[[int], Word]
    ) -> bool:
        """Whether `found` is what `finish` makes of the margin being 0 or more."""
        graph, rest = self.graph, cache(partial(peeled, margin))

        def is_read_from(fact: Equation) -> bool:
            deciders, cut = list[tuple[int, bool]](), equivalent_cut(margin, fact.terms)
            if cut is None:
                deciders, cut = rest()[0], equivalent_cut(rest()[1], fact.terms)
            if cut is None or (value := value_of(graph, fact)) is None:
                return False
            met = decided(graph, deciders, not_negative(graph, value[0].times(cut[0]).shifted(-cut[1])))
            return self._equal_after(fact, found, finish(met), sources, value[1])

        # The thresholds of one row are mostly read from one word.
        facts = chain(self._served.get(name, ()), self.guide.facts(name, found, margin, sources))
        fact = next(filter(is_read_from, facts), None)
        self._served = {name: [fact]} if fact else {}
        return fact is not None

    def _equal_after(self, fact: Equation, found: Word, wanted: Word, sources: set[int], care: int) -> bool:
        """Over a sum's bits. Far more gates than these need means that the result is not read from them."""
        leaves = len(fact.bits.terms) + len(sources) - len(fact.terms.terms)
        effort = Effort(_GATES_PER_LEAF * (leaves + len(found) + 4), _AFTER_A_SUM.conflicts)
        return self._equal(found, wanted, sources | fact.bits.terms.keys(), effort, care)

    def _scores(self, stage: Stage, row: int, bits: range) -> None:
        (form, sources), name = self._form(stage, row), stage.row_name(row)

        def by_algebra(found: Word) -> bool:
            for fact in self.guide.facts(name, found, form, sources):
                if form.terms == fact.terms.terms and (value := value_of(self.graph, fact)):
                    wanted = word_of(
                        self.graph, value[0].shifted(form.constant - fact.terms.constant), len(bits)
                    )
                    if self._equal_after(fact, found, wanted, sources, value[1]):
                        return True
            return False

        self._match(stage, bits, name, sources, partial(word_of, self.graph, form, len(bits)), by_algebra)

    def _wins(self, stage: Stage, one_hot: bool) -> None:
        rows = [self._form(stage, row) for row in range(len(stage.weights))]
        forms, sources = [form for form, _ in rows], set().union(*(read for _, read in rows))
        winner = partial(winner_of, self.graph, width=len(stage.outputs), one_hot=one_hot)

        def by_algebra(found: Word) -> bool:
            if len(forms) == 2:
                margin = forms[1].plus(forms[0], -1).shifted(-1)
                if self._reaches(stage.name, margin, sources, found, lambda met: [met ^ 1] * one_hot + [met]):
                    return True
            scores = self._counted_scores(stage, found, forms, sources)
            stop = sources.union(*(score.terms for score in scores or ()))
            return scores is not None and self._same_tournament(found, winner(scores), stop)

        self._match(stage, range(len(stage.outputs)), stage.name, sources, partial(winner, forms), by_algebra)

    def _counted_scores(
        self, stage: Stage, found: Word, forms: list[Form], sources: set[int]
    ) -> list[Form] | None:
        """Forms over the hardware's words that differ from the scores by one and the same amount."""
        scores, common = [], None
        for row, form in enumerate(forms):
            fact = self.guide.score(stage.row_name(row), found, form, sources) or Equation(form, form)
            if (exact := made_exact(fact, fact.terms.lowest, fact.terms.highest)) is None:
                return None
            gap = form.plus(exact.terms, -1)
            if common is None:
                common = gap.shifted(exact.bits.constant)
            if gap.terms != common.terms:
                return None
            scores.append(exact.bits.shifted(gap.constant - common.constant))
        return scores

    def _same_tournament(self, found: Word, wanted: Word, stop: set[int]) -> bool:
        """In a graph of its own, where the scores are free, so that each round is matched before the next."""
        graph, known = Graph(), dict[int, int]()
        known.update((leaf, graph.free()) for leaf in self.graph.cone([*found, *wanted], stop)[1])
        built = graph.copy(self.graph, found, dict(known))
        sweeper = Sweeper(graph, self.deadline)
        pairs = list(
            zip(built, sweeper.merge(self.graph, wanted, known, {}, range(len(self.graph))), strict=True)
        )
        return equal_nearby(graph, pairs, sweeper.matched, _BY_SAT, self.deadline) or equal_nearby(
            graph, pairs, (), _AFTER_A_SUM, self.deadline
        )
