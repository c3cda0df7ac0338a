"""Makes a failing run short, with few inputs at 1, by trying many smaller runs side by side."""

import numpy as np

from ..trace import Bits
from .comparison import Comparison
from .dice import Dice
from .model import ENABLE

_EFFORT = 2_000_000_000
_LANES = 256
_MOST_VALUES = 1 << 25


def shrunk(comparison: Comparison, run: Bits) -> Bits:
    dice, effort, misses = Dice(0), _EFFORT, 0
    idle = np.zeros(run.shape[1], np.uint8)
    idle[ENABLE] = 1
    while effort > 0 and misses < 2:
        lanes = max(8, min(_LANES, comparison.batch, _MOST_VALUES // run.size))
        candidates = np.concatenate(
            [_shorter(run, lanes, dice), _quieter(run ^ idle, lanes, dice) ^ idle[:, None]], 2
        )
        effort -= len(run) * (comparison.cost_of_a_tick + candidates.shape[2] * comparison.cost)
        ticks = comparison.first_failures(candidates) + 1
        activity = np.cumsum((candidates ^ idle[:, None]).sum(axis=1), axis=0)
        active = activity[np.minimum(ticks, len(run)) - 1, np.arange(len(ticks))]
        best = np.lexsort((active, ticks))[0]
        if (ticks[best], active[best]) < (len(run), (run ^ idle).sum()):
            run, misses = candidates[: ticks[best], :, best], 0
        else:
            misses += 1
    return run


def _shorter(run: Bits, lanes: int, dice: Dice) -> Bits:
    """The run itself, then with a stretch of ticks cut from the start or from anywhere."""
    ticks = len(run)
    lanes = 1 if ticks == 1 else lanes
    starts = dice.below(ticks, lanes) * (np.arange(lanes) % 4 > 0)
    lengths = 1 + ((ticks - 1 - starts) * dice.uniform(lanes) ** (1 + np.arange(lanes) % 4)).astype(int)
    lengths[0] = 0
    kept = np.arange(ticks)[:, None]
    return run[np.minimum(ticks - 1, kept + lengths * (kept >= starts))].transpose(0, 2, 1)


def _quieter(activity: Bits, lanes: int, dice: Dice) -> Bits:
    """With single ones cleared, and with a share of them."""
    ones = np.flatnonzero(activity)
    singles = dice.order(len(ones))[:lanes]
    cleared = np.zeros((len(ones), len(singles)), np.uint8)
    cleared[singles, np.arange(len(singles))] = 1
    cleared = np.hstack([cleared, dice.bits(len(ones), dice.uniform(lanes // 2) ** 3)])
    candidates = np.zeros((activity.size, cleared.shape[1]), np.uint8)
    candidates[ones] = 1 - cleared
    return candidates.reshape(*activity.shape, -1)
