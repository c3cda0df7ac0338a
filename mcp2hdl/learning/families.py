"""Sequences of models of growing size, each made by lowering the price of a LUT step by step."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..encoder.columns import Floats, Indices
from .candidates import bit_features, level_features
from .dataset import shuffled_by_class
from .model import Feature, Model, Term
from .network import Network
from .patterns import Conjunctions, parities
from .scores import Lesson, Scorer
from .teacher import Teacher
from .variables import Codes, Variable

LARGEST_WEIGHT = 8
_LESSON_ROWS = 2500
_MOST_CELLS = 2e7
_MOST_WORK = 6e7
_OUTPUT_PRICE = 2e-3


@dataclass(frozen=True, eq=False)
class Rows:
    """Training rows as codes, with what every family needs to know of the task."""

    variables: Sequence[Variable]
    codes: Codes
    targets: Indices
    weights: Floats
    classes: int
    ternary: bool
    seed: int

    def __len__(self) -> int:
        return len(self.targets)

    def select(self, rows: np.ndarray) -> "Rows":
        return replace(self, codes=self.codes[rows], targets=self.targets[rows], weights=self.weights[rows])

    def sample(self, most: float) -> "Rows":
        """At most so many rows. Common classes lose most, and the rows that stay count for those that go."""
        if len(self) <= most:
            return self
        counts = np.bincount(self.targets, minlength=self.classes)
        kept = np.minimum(counts, np.ceil(most * np.sqrt(counts) / np.sqrt(counts).sum()))
        places = shuffled_by_class(self.targets, self.seed) - (counts.cumsum() - counts)[self.targets]
        sample = self.select(places < kept[self.targets])
        return replace(sample, weights=sample.weights * (counts / kept.clip(1))[sample.targets])

    def affordable(self, terms: int) -> float:
        return max(1000, min(_MOST_CELLS, _MOST_WORK / self.classes) / terms)

    def terms(self) -> tuple[list[Feature], list[Term]]:
        """The candidates that are bits, and all of them."""
        bits = bit_features(self.variables, self.codes, self.targets)
        return bits, [*bits, *([] if self.ternary else level_features(self.variables))]


def imitations(rows: Rows, teacher: Teacher, prices: Floats) -> Iterator[Model]:
    """One layer that follows the teacher. Prices are in loss per row for each LUT."""
    terms = rows.terms()[1]
    scorer = Scorer(_taught(rows, teacher, teacher.chances, len(terms)), rows.variables, terms)
    for price in prices * rows.weights.sum():
        scorer.refit(price, 2)
        yield _finished(scorer, rows, price)


def direct_fits(rows: Rows, hidden: bool, prices: Floats) -> Iterator[Model]:
    """Fitted to the labels themselves, so that cuts can bend the boundary and hidden neurons can fold it."""
    bits, terms = rows.terms()
    rows = rows.sample(rows.affordable(len(terms)))
    lesson = Lesson(rows.codes, np.eye(rows.classes)[:, rows.targets], rows.weights, 0.15)
    scorer = Scorer(lesson, rows.variables, terms)
    search = Conjunctions(bits, rows.codes) if hidden else None
    if hidden:
        cuts = Counter(bit.variable for bit in bits)
        two_valued = [bit for bit in bits if cuts[bit.variable] == 1]
        for row in scorer.free if len(two_valued) > 1 else ():
            scorer.add(parities(two_valued, rows.codes, (rows.targets == row).astype(np.uint8)))
    for price in prices * rows.weights.sum():
        for _ in range(3 if rows.classes == 2 and search else 2):
            if search:
                slopes = [scorer.slopes(scorer.state, row) for row in scorer.free]
                scorer.add([unit for each in slopes for unit in search.find(*each)])
            scorer.refit(price, 1)
        yield _finished(scorer, rows, price)


def networks(rows: Rows, teacher: Teacher, sizes: Sequence[int]) -> Iterator[Model]:
    """A trained hidden layer of each size. The output follows the network's own, in whole weights."""
    kept = 4 if len(rows.variables) > 12 else 5
    features = [Feature(i, shift=max(0, each.shape.bits - kept)) for i, each in enumerate(rows.variables)]
    if rows.ternary:
        features = bit_features(rows.variables, rows.codes, rows.targets, most_cuts=5)
    rows = rows.sample(_MOST_CELLS / len(features))
    for size in sizes:
        network = Network(features, rows.codes, size, rows.ternary, rows.seed)
        network.train(rows.targets, rows.weights, rows.classes, int(np.clip(len(rows), 2000, 8000)))
        units = network.units()
        lesson = _taught(rows, teacher, network.chances, 10 * size)
        scorer = Scorer(lesson, rows.variables, units or features, making_is_free=True)
        price = rows.weights.sum() * _OUTPUT_PRICE / size / rows.classes
        for factor in 30, 5, 1:
            scorer.refit(price * factor, 2)
        yield _finished(scorer, rows, price)


def _taught(rows: Rows, teacher: Teacher, chances: Callable[[Codes], Floats], terms: int) -> Lesson:
    """The rows, and made-up ones where they are few, with a teacher's chances for labels."""
    rows = rows.sample(rows.affordable(terms))
    count = max(0, int(min(_LESSON_ROWS, rows.affordable(terms))) - len(rows))
    extra, near = teacher.made_up(rows.codes, count, np.random.RandomState(rows.seed))
    codes, weights = np.vstack([rows.codes, extra]), np.append(rows.weights, rows.weights[near])
    return Lesson(codes, chances(codes), weights * rows.weights.sum() / weights.sum(), 0.02)


def _finished(scorer: Scorer, rows: Rows, price: float) -> Model:
    largest, lesson = 1 if rows.ternary else LARGEST_WEIGHT, scorer.lesson
    model = scorer.whole(price, largest, 4 if rows.classes <= 3 else 1)
    if rows.classes > 2:
        return model
    return model.with_best_threshold(lesson.codes, lesson.chances[1], lesson.row_weights)
