"""Sequences of models of growing size, most of them made by lowering the price of a LUT step by step."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from ..encoder.columns import Floats
from .candidates import bit_features, level_features
from .model import Feature, Model, Term, Unit
from .network import Network
from .patterns import Conjunctions, parities
from .rows import Rows
from .scorer import Lesson, Scorer
from .validation import Fold
from .variables import Codes

LARGEST_WEIGHT = 8
_LESSON_ROWS = 5000
_LINEAR_ROWS = 2500
_SURPLUS_CELLS = 10_000_000
_NETWORK_ROWS = 12_000
_OUTPUT_PRICE = 2e-3
_RULE_COUNTS = (1, 2, 3, 4, 6, 8, 11, 16, 22, 32)

Draft = Callable[[], Model]
"""Finishes a model, which the next one does not need. Call it, if at all, before taking the next."""


def imitations(fold: Fold, prices: Floats) -> Iterator[Draft]:
    """One layer that follows the regression. Prices are in loss per row for each LUT."""
    rows, terms = fold.training, _terms(fold)[1]
    if rows.classes == 2 and not rows.ternary:
        # One weighted sum of numbers is copied better by their top bits than by cuts, which need comparators.
        terms = [term for term in terms if not (isinstance(term, Feature) and term.cut)]
    lesson = _taught(rows, fold.regression.chances, len(terms), _LINEAR_ROWS, 0.35, surplus=8)
    scorer = Scorer(lesson, rows.variables, terms)
    for price in prices * rows.weights.sum():
        scorer.refit(price, 2)
        yield partial(_finished, scorer, rows, price)


def free_fits(fold: Fold, prices: Floats, hidden: bool, taught: bool) -> Iterator[Draft]:
    """Fitted to the labels or to the committee, so that cuts and patterns can bend the boundary."""
    rows, (bits, terms) = fold.training, _terms(fold)
    if taught:
        lesson = _taught(rows, fold.best_chances, len(terms), _LESSON_ROWS, rows.reach)
    else:
        some = rows.sample(rows.affordable(len(terms)))
        lesson = Lesson(some.codes, some.chances, some.weights, 0.15)
    scorer = Scorer(lesson, rows.variables, [*terms, *(parity_units(rows) if hidden else ())])
    search, kept = Conjunctions(bits, lesson.codes, rows.classes) if hidden else None, len(scorer.terms)
    for price in prices * rows.weights.sum():
        for _ in range(3 if rows.classes == 2 and search and not taught else 2):
            if search:
                scorer.forget(kept)
                scorer.add(
                    [unit for row in scorer.free for unit in search.find(*scorer.slopes(scorer.state, row))]
                )
            scorer.refit(price, 1)
        yield partial(_finished, scorer, rows, price)


def rule_lists(fold: Fold) -> Iterator[Draft]:
    """One of two classes if any of several patterns holds: exact and tiny on a table that follows rules."""
    rows = fold.training.sample(_LESSON_ROWS)
    search = Conjunctions(fold.bits, rows.codes, rows.classes, widest=160)
    rules: tuple[list[Unit], ...] = [], []
    uncovered = rows.chances * rows.weights / rows.weights.mean()
    others = uncovered[::-1].copy()
    for count in _RULE_COUNTS:
        for chosen, wanted, unwanted in zip(rules, uncovered, others, strict=True):
            while len(chosen) < count and wanted.any() and (unit := search.purest(wanted, unwanted)):
                holds = unit.values(rows.codes) > 0
                if wanted @ holds <= unwanted @ holds:
                    break
                chosen.append(unit)
                wanted[holds] = unwanted[holds] = 0
        models = [Model.of_any(chosen, fires) for fires, chosen in enumerate(rules)]
        yield partial(
            min,
            models,
            key=lambda model: (rows.weights @ (model.predict(rows.codes) != rows.targets), len(model.terms)),
        )


def networks(fold: Fold, sizes: Sequence[int]) -> Iterator[Draft]:
    """A trained hidden layer of each size. The output follows the network's own, in whole weights."""
    rows = fold.training
    kept = 4 if len(rows.variables) > 20 else 5
    features = [Feature(i, shift=max(0, rows.variables[i].shape.bits - kept)) for i in fold.chosen]
    if rows.ternary:
        features = bit_features(rows, fold.chosen, most_cuts=5)
    some = rows.sample(4 * rows.affordable(len(features)))
    lesson = Lesson(some.codes, some.chances, some.weights, 0)
    if rows.leave_gaps:
        lesson = _taught(rows, fold.best_chances, len(features), _NETWORK_ROWS, rows.reach)
    # The folds only compare sizes, so their networks are trained for less long than the one that is kept.
    steps = int(np.clip(len(rows), 3000, 8000) * (1 if fold.is_whole else 0.4))

    def trained(size: int) -> Model:
        network = Network(features, lesson.codes, size, rows.ternary, rows.seed)
        network.train(lesson.chances, lesson.row_weights, steps)
        output = _taught(rows, network.chances, 10 * size, _LINEAR_ROWS, rows.reach)
        scorer = Scorer(output, rows.variables, network.units() or features, making_is_free=True)
        price = rows.weights.sum() * _OUTPUT_PRICE / size / rows.classes
        for factor in 30, 5, 1:
            scorer.refit(price * factor, 2)
        return _finished(scorer, rows, price)

    return (partial(trained, size) for size in sizes)


def parity_units(rows: Rows) -> list[Unit]:
    rows = rows.sample(_LESSON_ROWS)
    bits = bit_features(rows, range(len(rows.variables)), most_cuts=3)
    cuts = Counter(bit.variable for bit in bits)
    two_valued = [bit for bit in bits if cuts[bit.variable] == 1]
    classes = range(rows.classes == 2, rows.classes) if len(two_valued) > 1 else ()
    return [
        unit
        for each in classes
        for unit in parities(two_valued, rows.codes, np.uint8(1) * (rows.targets == each))
    ]


def _terms(fold: Fold) -> tuple[list[Feature], list[Term]]:
    """The candidates that are bits, and all of them."""
    rows = fold.training
    return fold.bits, [*fold.bits, *([] if rows.ternary else level_features(rows, fold.chosen))]


def _taught(
    rows: Rows, teacher: Callable[[Codes], Floats], terms: int, wanted: int, reach: float, surplus: int = 1
) -> Lesson:
    """The rows, and made-up ones where they are few, with a teacher's chances for labels.

    A quick teacher labels a `surplus` of rows, of which those near its boundary are likeliest to be kept.
    """
    surplus = max(1, min(surplus, _SURPLUS_CELLS // wanted // len(rows.variables)))
    count = int(min(max(len(rows), min(wanted, 12 * len(rows) + 1000)), rows.affordable(terms)))
    total, rows = rows.weights.sum(), rows.sample(surplus * count)
    extra, near = rows.made_up(max(0, surplus * min(count, wanted) - len(rows)), reach)
    codes, weights = np.vstack([rows.codes, extra]), np.append(rows.weights, rows.weights[near])
    chances = teacher(codes)
    if surplus > 1 and len(codes) > count:
        doubt = weights * (1.01 - chances.max(axis=0))
        odds = np.minimum(1, count * doubt / doubt.sum())
        kept = np.random.RandomState(rows.seed).random_sample(len(odds)) < odds
        codes, chances, weights = codes[kept], chances[:, kept], (weights / odds)[kept]
    return Lesson(codes, chances, weights * total / weights.sum(), 0.02)


def _finished(scorer: Scorer, rows: Rows, price: float) -> Model:
    largest, lesson = 1 if rows.ternary else LARGEST_WEIGHT, scorer.lesson
    # The choice of scale matters most where weights are few.
    used = np.count_nonzero(scorer.state.weights)
    model = scorer.whole(price, largest, 5 if used <= 12 else 2 if used <= 60 or rows.classes == 2 else 1)
    if rows.classes > 2:
        return model
    model = model.reduced().with_best_threshold(lesson.codes, lesson.chances[1], lesson.row_weights)
    return model.as_cut(rows.variables)
