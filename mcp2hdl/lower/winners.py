"""Winner-take-all, as a knock-out tournament in which the earlier entrant wins a tie."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import TypeVar

from .. import truth
from ..netlist import FALSE, Literal, Word
from .linear import Linear
from .logic import Logic

Entrant = TypeVar("Entrant")

_IF_0, _IF_1, _SELECT = truth.variables(3)
_CHOICE = _IF_0 & ~_SELECT | _IF_1 & _SELECT


def tournament(entrants: Sequence[Entrant], play: Callable[[Entrant, Entrant, bool], Entrant]) -> Entrant:
    """Neighbours play in each round, and an odd one out waits. `play` is told when it is the final."""
    while len(entrants) > 1:
        pairs = list(zip(entrants[::2], entrants[1::2], strict=False))
        entrants = [*(play(*pair, len(entrants) == 2) for pair in pairs), *entrants[2 * len(pairs) :]]
    return entrants[0]


def relative_scores(scores: Sequence[Linear]) -> list[Linear]:
    """Only differences matter: take each input's commonest weight from all scores, and start them at 0."""
    common = {
        literal: Counter(score.terms.get(literal, 0) for score in scores).most_common(1)[0][0]
        for literal in dict.fromkeys(literal for score in scores for literal in score.terms)
    }
    forms = [
        Linear.of(
            ((each, score.terms.get(each, 0) - weight) for each, weight in common.items()), score.constant
        )
        for score in scores
    ]
    floor = min(form.lowest for form in forms)
    return [Linear.of(form.terms.items(), form.constant - floor) for form in forms]


def winning_index(
    logic: Logic, source: str, scores: Sequence[Word], positive: Callable[[Linear], Literal]
) -> Word:
    """`positive` builds the test that a sum is above 0."""

    def choose(later: Literal, left: Word, right: Word) -> Word:
        return tuple(
            logic.table(_CHOICE, (*pair, later), source) for pair in zip_longest(left, right, fillvalue=FALSE)
        )

    def play(left: tuple[Word, Word], right: tuple[Word, Word], final: bool) -> tuple[Word, Word]:
        sides = (right[0], 1), (left[0], -1)
        later = positive(
            Linear.of((bit, sign << power) for word, sign in sides for power, bit in enumerate(word))
        )
        return () if final else choose(later, left[0], right[0]), choose(later, left[1], right[1])

    width = max(1, (len(scores) - 1).bit_length())
    entrants = [
        (score, tuple(index >> bit & 1 for bit in range(width))) for index, score in enumerate(scores)
    ]
    return tournament(entrants, play)[1]


def decoded(logic: Logic, source: str, index: Word, count: int) -> Word:
    return tuple(
        logic.all_of([literal ^ ~value >> bit & 1 for bit, literal in enumerate(index)], source)
        for value in range(count)
    )
