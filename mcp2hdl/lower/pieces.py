"""Cut a tall sum into pieces that are added side by side, in rounds, so that its depth is that of a tree."""

from collections.abc import Sequence
from functools import cache
from itertools import zip_longest

Counts = tuple[int, ...]
"""A number for each column, the least significant first."""


def column_heights(given: Sequence[int], constant: int, columns: int) -> Counts:
    """The bits in each of the first columns, with the carries from below. Every two take a full adder."""
    heights, carries = [], 0
    for column in range(columns):
        heights.append(carries + (given[column] if column < len(given) else 0))
        carries = (heights[-1] + (constant >> column & 1)) // 2
    return tuple(heights)


def whole_adders(given: Sequence[int], columns: int, most: int) -> Counts:
    """How many adders each of the first columns can fill, with no half adder."""
    adders = [0]
    for column in range(columns):
        height = adders[-1] + (given[column] if column < len(given) else 0)
        adders.append(min(most, max(0, height - 1) // 2))
    return tuple(adders[1:])


def bits_taken(adders: Counts) -> Counts:
    """What a piece takes from each column, beside its own carries."""
    return tuple(
        count and max(0, 2 * count + 1 - below) for below, count in zip((0, *adders), adders, strict=False)
    )


def bits_left(adders: Counts) -> Counts:
    return tuple(
        below + taken - 2 * count
        for below, taken, count in zip_longest((0, *adders), bits_taken(adders), adders, fillvalue=0)
    )


@cache
def split(given: Counts, columns: int, most: int) -> tuple[tuple[Counts, ...], Counts]:
    """The adders of each piece, and the heights that remain, which need at most `most` adders a column."""
    pieces = []
    waiting, made = [*given, *[0] * (columns + 1 - len(given))], [0] * (columns + 1)
    heights = waiting
    while max(whole_adders(heights, columns, most + 1), default=0) > most:
        piece = whole_adders(waiting, columns, most)
        if max(piece) < most:
            waiting, made = heights, [0] * (columns + 1)
            continue
        pieces.append(piece)
        waiting = [have - taken for have, taken in zip_longest(waiting, bits_taken(piece), fillvalue=0)]
        made = [have + left for have, left in zip(made, bits_left(piece), strict=True)]
        heights = [old + new for old, new in zip_longest(waiting, made, fillvalue=0)]
    return tuple(pieces), tuple(heights)
