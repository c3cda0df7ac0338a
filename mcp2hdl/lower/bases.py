"""Rows of odd weights differ from a base row by even ones, of which about half are 0.

So each such sum is a base's count plus twice a much shorter sum. Rows that fall into groups, as trained
ones do, get a base for each group, and those bases are derived from the first in the same way.
"""

from collections import Counter
from operator import sub

import numpy as np
from numpy.typing import NDArray

from .jobs import Job, SharedSums
from .linear import digit_count
from .tactics import NO_BASE, Tactic

Signs = NDArray[np.float32]  # of few enough ones that every sum is exact

_FEWEST_ROWS, _FEWEST_INPUTS = 4, 16
_MOST_BASES = 12
_STARTS = 24
_ODD_SHARES = 0.55, 0.75  # of a row's weights, for it to be derived; the second is tried if the first fails
_WORTH = 0.18  # of the digits; if it saves fewer, the rows do better to share blocks as they are


def derive_from_bases(jobs: list[Job], shared: SharedSums, tactic: Tactic) -> list[Job]:
    """Returns the bases' own sums: none, unless they leave far fewer digits to add."""
    for odd_share in _ODD_SHARES if tactic.base_price < NO_BASE else ():
        if made := _derived(jobs, shared, tactic, odd_share):
            return made
    return []


def _derived(jobs: list[Job], shared: SharedSums, tactic: Tactic, odd_share: float) -> list[Job]:
    readers = Counter(literal for job in jobs for literal, weight in job.form.terms.items() if weight & 1)
    literals = sorted(literal for literal, count in readers.items() if count > (odd_share - 0.1) * len(jobs))
    if len(literals) < _FEWEST_INPUTS:
        return []
    if tactic.trim_base and len(literals).bit_count() == 1:
        literals.pop()
    weights = [[job.form.terms.get(each, 0) for each in literals] for job in jobs]
    odd = np.array([[_sign_if_odd(weight) for weight in row] for row in weights], np.float32)
    dense = np.flatnonzero(abs(odd).sum(axis=1) > odd_share * len(literals))
    if len(dense) < _FEWEST_ROWS:
        return []
    rows = odd[dense]
    bases = _chosen(rows, tactic.base_price)
    group, signs = _nearest(rows, bases)
    before = [weight for row in dense for weight in weights[row]]
    after = map(sub, before, (signs[:, None] * bases[group]).astype(int).ravel().tolist())
    own = (len(bases) + 1) * len(literals) - abs(bases[1:] @ bases[0]).sum()
    saved = digit_count(before) - digit_count(after) - own / 2 - len(rows) * len(literals).bit_length()
    if saved < _WORTH * sum(digit_count(job.form.terms.values()) for job in jobs):
        return []
    made: list[Job] = []
    for index in reversed(range(len(bases))):
        users = [(jobs[dense[row]], int(signs[row])) for row in np.flatnonzero(group == index)]
        if index == 0:
            users += [
                (job, -1 if base @ bases[0] < 0 else 1) for job, base in zip(made, bases[:0:-1], strict=True)
            ]
        made.append(shared.take_out(dict(zip(literals, map(int, bases[index]), strict=True)), users))
    return made


def _chosen(rows: Signs, price: float) -> Signs:
    """Add one base at a time, while it saves more differences than its own adders are worth."""
    price *= rows.shape[1].bit_length()
    best, least = rows[:0], float("inf")
    while len(best) < _MOST_BASES:
        fit = abs(rows @ best.T).max(axis=1, initial=0)
        promise = np.maximum(abs(rows @ rows.T) - fit, 0).sum(axis=1)
        seeds = np.argsort(-promise, kind="stable")[:_STARTS]
        tried = [
            _settled(rows, np.vstack([best, np.where(rows[seed] < 0, -1, 1)], dtype=np.float32))
            for seed in seeds
        ]
        differences, bases = min(tried, key=lambda each: each[0])
        if differences + price * len(bases) >= least:
            break
        best, least = bases, differences + price * len(bases)
    return best


def _settled(rows: Signs, bases: Signs) -> tuple[float, Signs]:
    """Move each base to the majority of its users. Returns how many weights then differ from their base's."""
    for _ in range(6):
        group, signs = _nearest(rows, bases)
        votes = (signs * (group == np.arange(len(bases))[:, None])) @ rows
        turned = np.where(bases[1:] @ bases[0] < 0, np.float32(-1), np.float32(1))
        votes[0] += turned @ bases[1:]
        votes[1:] += (
            1.5 * turned[:, None] * bases[0]
        )  # a tie goes to the first base, whose bits are shared most
        bases = np.where(votes == 0, bases, np.sign(votes))
    group = _nearest(rows, bases)[0]
    if len(set(group.tolist()) - {0}) < len(bases) - 1:
        return float("inf"), bases
    agreeing = abs(rows @ bases.T).max(axis=1).sum() + abs(bases[1:] @ bases[0]).sum()
    return ((len(rows) + len(bases) - 1) * rows.shape[1] - float(agreeing)) / 2, bases


def _nearest(rows: Signs, bases: Signs) -> tuple[NDArray[np.intp], Signs]:
    agreement = rows @ bases.T
    group = abs(agreement).argmax(axis=1)
    return group, np.where(agreement[np.arange(len(rows)), group] < 0, np.float32(-1), np.float32(1))


def _sign_if_odd(weight: int) -> int:
    return (weight & 1) * (1 if weight > 0 else -1)
