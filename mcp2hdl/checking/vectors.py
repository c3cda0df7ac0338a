"""Stimuli: every vector, or a sample of them, and runs of ticks drawn from those."""

from collections.abc import Iterator

import numpy as np

from ..circuit import Circuit
from ..names import PortNames
from ..reference import Reference
from ..trace import Bits
from .dice import Dice
from .directed import directed_vectors
from .model import ENABLE, RESET, input_width, with_controls

_DIRECTED_WORK = 1_500_000_000
_TICKS_BETWEEN_RESETS = 64


def counting(width: int, start: int, stop: int) -> Bits:
    """The vectors from `start` up to `stop`, a column each."""
    places = np.arange(width, dtype=np.uint32)[:, None]
    return (np.arange(start, stop, dtype=np.uint32) >> places & 1).astype(np.uint8)


def every_vector(width: int, batch: int) -> Iterator[Bits]:
    for start in range(0, 1 << width, batch):
        yield counting(width, start, min(1 << width, start + batch))


def random_vectors(width: int, count: int, dice: Dice) -> Bits:
    """Half are fair coins. The rest have any share of ones, and the first two have none and all."""
    chances = np.where(np.arange(count) % 2, 0.5, dice.uniform(count))
    chances[:2] = (0, 1)[:count]
    return dice.bits(width, chances)


def sample(circuit: Circuit, count: int, dice: Dice, thorough: bool = False) -> Bits:
    """`count` vectors, up to three quarters of them directed at thresholds."""
    width, work = input_width(circuit), _DIRECTED_WORK if thorough else _DIRECTED_WORK // 4
    plain = random_vectors(width, count - count * 3 // 4, dice)
    directed = directed_vectors(Reference(circuit), dice, count * 3 // 4, work, plain if thorough else None)
    return np.hstack([directed, plain, random_vectors(width, count * 3 // 4 - directed.shape[1], dice)])


def runs(pool: Bits, ports: PortNames, ticks: int, lanes: int, dice: Dice) -> Bits:
    """Runs that differ in how long inputs are held, which never change, and how often rst and ce act."""
    changes = dice.uniform(ticks, lanes) < dice.choice([1, 1, 1, 0.5, 0.15, 0.15, 0.02], lanes)
    since = np.maximum.accumulate(changes * np.arange(ticks)[:, None], axis=0)
    picks = np.take_along_axis(dice.below(pool.shape[1], ticks, lanes), since, axis=0)
    stimuli = np.ascontiguousarray(with_controls(pool)[:, picks].transpose(1, 0, 2))
    frozen = dice.bits(stimuli.shape[1], dice.choice([0, 0, 0.5], lanes))
    stimuli = np.where(frozen, stimuli[:1], stimuli)
    stimuli[:, RESET] = dice.bits(ticks, dice.choice([0, 0, 0.01, 0.1], lanes))
    if "ce" in ports.controls:
        stimuli[:, ENABLE] = dice.bits(ticks, dice.choice([1, 0.9, 0.6], lanes))
    return stimuli


def one_run(circuit: Circuit, ports: PortNames, latency: int, rows: int, seed: int = 0) -> tuple[Bits, bool]:
    """About `rows` ticks for a simulator, a row each, and whether they are every possible input."""
    dice, width = Dice(seed), input_width(circuit)
    is_all = 1 << width <= rows
    pool = counting(width, 0, 1 << width) if is_all else sample(circuit, rows, dice, thorough=rows >= 1024)
    if not ports.controls:
        return with_controls(pool).T, is_all
    if circuit.clocked:
        # One long run from power-up, for counters, then short ones that each begin with a reset.
        short = runs(pool, ports, _TICKS_BETWEEN_RESETS, max(1, rows // 2 // _TICKS_BETWEEN_RESETS), dice)
        short[0, RESET:] = 1
        long = with_controls(pool[:, dice.below(pool.shape[1], rows // 2)]).T
        run = np.vstack([long, short.transpose(2, 0, 1).reshape(-1, width + 2)])
    else:
        mixed = runs(pool, ports, 16, 8, dice).transpose(2, 0, 1).reshape(-1, width + 2)
        run = np.vstack([with_controls(pool).T, mixed[: max(32, rows // 4)]])
    return np.vstack([run, with_controls(np.zeros((width, latency), np.uint8)).T]), False
