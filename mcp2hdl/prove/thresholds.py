"""Whether a threshold on one weighted sum is also a threshold on another, with other weights."""

import numpy as np

from .forms import Form

_MOST_CELLS = 20_000_000
_UNREACHED = 2**62


def equivalent_cut(wanted: Form, counted: Form) -> tuple[int, int] | None:
    """A sign and a bound such that `wanted` >= 0 exactly when sign * `counted` >= bound."""
    if not counted.terms or not counted.terms.keys() <= wanted.terms.keys():
        return None
    first = next(iter(counted.terms))
    sign = 1 if (counted.terms[first] > 0) == (wanted.terms[first] > 0) else -1
    weights = [abs(weight) for weight in wanted.terms.values()]
    steps = [counted.terms.get(node, 0) * (sign if w > 0 else -sign) for node, w in wanted.terms.items()]
    if min(steps) < 0:
        return None
    needed, start = -wanted.lowest, counted.lowest if sign > 0 else -counted.highest
    weight, step = abs(wanted.terms[first]), abs(counted.terms[first])
    if all(w * step == s * weight for w, s in zip(weights, steps, strict=True)):
        return sign, start - (-needed * step // weight)
    cut = _cut_between(weights, needed, steps)
    return None if cut is None else (sign, start + cut)


def _cut_between(weights: list[int], needed: int, steps: list[int]) -> int | None:
    """From the least and the greatest sum of weights that goes with each sum of steps."""
    if (
        len(steps) * sum(steps) > _MOST_CELLS
        or 2 * sum(weights) >= _UNREACHED
        or not 0 < needed <= sum(weights)
    ):
        return None
    least, greatest = np.full(sum(steps) + 1, _UNREACHED), np.full(sum(steps) + 1, -_UNREACHED)
    least[0] = greatest[0] = 0
    for weight, step in zip(weights, steps, strict=True):
        kept = len(least) - step
        least[step:] = np.minimum(least[step:], least[:kept] + weight)
        greatest[step:] = np.maximum(greatest[step:], greatest[:kept] + weight)
    cut = int(np.argmax(greatest >= needed))
    return cut if least[cut:].min() >= needed else None
