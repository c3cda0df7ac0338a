"""Vectors that put each neuron just at and just under its threshold, and far out on each side.

Each lane aims at one margin. The margin's slope along each input is taken back through the layers, with
every neuron on the way softened to a ramp, and inputs are flipped until their slopes add up to the
distance that is left. In a first layer that is exact; deeper it is a guess, which the next round corrects.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..circuit.flat import Fires, FlatCircuit, Scores, Stage
from ..reference import Reference
from ..trace import Bits
from .coverage import Tally, margins, rivals, steps, thresholds_per_sum
from .dice import Dice

Floats = NDArray[np.float64]

_ROUNDS, _FAR_ROUNDS, _GAP_PASSES = 40, 3, 4
_HELD_TICKS = 4
_BATCH_VALUES = 1 << 21
_LARGEST = 2.0**400


def cost_of_a_vector(flat: FlatCircuit) -> int:
    """Roughly the nanoseconds that the reference model takes for one more vector."""
    return 4 * flat.size + sum(stage.weights.size // 32 + 2 * len(stage.sources) for stage in flat.stages)


def _floats(values: np.ndarray) -> Floats:
    return (np.clip(values, -_LARGEST, _LARGEST) if values.dtype == object else values).astype(float)


def _coarse(slopes: Floats) -> Floats:
    """Ten bits of each column, so that sums are exact and no machine's BLAS rounds them differently."""
    unit = np.frexp(abs(slopes).max(axis=0))[1] - 10
    return np.ldexp(np.rint(np.ldexp(slopes, -unit)), unit)


@dataclass(frozen=True, eq=False)
class _Aims:
    """For each lane, a stage, one of its thresholds, and the margins that will do: from `low`, for `step`."""

    stage: NDArray[np.intp]
    threshold: NDArray[np.intp]
    low: Floats
    step: Floats

    def select(self, lanes: NDArray[np.intp]) -> "_Aims":
        return _Aims(self.stage[lanes], self.threshold[lanes], self.low[lanes], self.step[lanes])


class _Search:
    def __init__(self, reference: Reference, dice: Dice) -> None:
        self.reference, self.flat, self.dice = reference, reference.flat, dice
        self.weights = [_floats(stage.weights) for stage in self.flat.stages]
        self.ramps = [0.5 + np.sqrt((each * each).sum(axis=1, keepdims=True)) / 4 for each in self.weights]
        self.inputs = np.concatenate([np.zeros(0, np.intp), *self.flat.inputs.values()])
        self.ticks = min(len(self.flat.stored), _HELD_TICKS)

    def settle(self, vectors: Bits) -> Bits:
        """The wires once the inputs have been held long enough to pass a few registers."""
        wires = self.reference.settle(vectors, self.flat.initial_state[:, None])
        for _ in range(self.ticks):
            wires = self.reference.settle(vectors, wires[self.flat.next_state])
        return wires

    def slopes(self, wires: Bits, aims: _Aims) -> tuple[Floats, Floats, Floats]:
        """The slope along each input, the distance to go, and the miss, which is infinite under a veto."""
        slopes = np.zeros(wires.shape)
        distance, miss = np.zeros((2, wires.shape[1]))
        aimed = set(aims.stage.tolist())
        for tick in range(self.ticks + 1):
            for index in reversed(range(len(self.flat.stages))):
                stage, is_aimed = self.flat.stages[index], tick == 0 and index in aimed
                if not is_aimed and not slopes[stage.outputs].any():
                    continue
                margin = _floats(margins(self.reference, stage, wires))
                on_margins = self._through_reader(index, margin, slopes)
                if is_aimed:
                    lanes = np.flatnonzero(aims.stage == index)
                    now, low = margin[aims.threshold[lanes], lanes], aims.low[lanes]
                    distance[lanes] = np.clip(now, low, low + aims.step[lanes] - 1) - now
                    miss[lanes] = np.where((now < 0) == (low < 0), abs(distance[lanes]), _LARGEST)
                    on_margins[aims.threshold[lanes], lanes] = 1
                    if isinstance(stage.reader, Fires):
                        vetoed = lanes[wires[stage.reader.veto][:, lanes].any(axis=0)]
                        slopes[np.ix_(stage.reader.veto, vetoed)] = -1
                        on_margins[:, vetoed], miss[vetoed] = 0, np.inf
                        distance[vetoed] = wires[stage.reader.veto][:, vetoed].sum(axis=0)
                on_sums = self._on_sums(stage, _coarse(on_margins), wires)
                slopes[stage.sources] += self.weights[index].T @ on_sums
            on_state, slopes[self.flat.state] = slopes[self.flat.state], 0
            slopes[self.flat.next_state] += on_state
        return slopes[self.inputs], distance, miss

    def _through_reader(self, index: int, margin: Floats, slopes: Floats) -> Floats:
        stage = self.flat.stages[index]
        given, slopes[stage.outputs] = slopes[stage.outputs], 0
        if isinstance(stage.reader, Scores):
            return given[stage.reader.shape.bits - 1 :: stage.reader.shape.bits] / float(
                stage.reader.shape.place_values[-1]
            )
        if isinstance(stage.reader, Fires):
            if len(stage.reader.veto):
                slopes[stage.reader.veto] -= (_coarse(given) * (margin >= 0)).sum(axis=0)
        elif not stage.reader.one_hot:
            given = (np.arange(len(margin))[:, None] >> np.arange(len(given)) & 1) @ _coarse(given)
        ramp = self.ramps[index].repeat(thresholds_per_sum(stage), axis=0)
        return given / (2 * ramp + 2 * abs(margin + 0.5))

    def _on_sums(self, stage: Stage, on_margins: Floats, wires: Bits) -> Floats:
        if isinstance(stage.reader, Fires | Scores):
            return on_margins.reshape(len(stage.weights), -1, wires.shape[1]).sum(axis=1)
        on_sums = on_margins.copy()
        rival = rivals(self.reference.sums(stage, wires))
        np.subtract.at(on_sums, (rival, np.arange(wires.shape[1])), on_margins)
        return on_sums

    def run(self, aims: _Aims, rounds: int) -> Bits:
        count, width = len(aims.stage), len(self.inputs)
        vectors = self.dice.bits(width, self.dice.choice([0.5, 0.5, 0.25, 0.75], count))
        best, least, lanes = vectors.copy(), np.full(count, np.inf), np.arange(count)
        for _ in range(rounds):
            slopes, distance, miss = self.slopes(self.settle(vectors), aims.select(lanes))
            better = miss <= least[lanes]
            best[:, lanes[better]], least[lanes[better]] = vectors[:, better], miss[better]
            going = miss > 0
            if not going.any():
                break
            order, lanes, distance = self.dice.order(width), lanes[going], distance[going]
            vectors = vectors[:, going]
            gains = slopes[:, going][order] * np.sign(distance) * (1 - 2 * vectors[order].view(np.int8))
            fitting = gains * ((gains > 0) & (gains <= abs(distance)))
            flips = (fitting > 0) & (np.cumsum(fitting, axis=0) <= abs(distance))
            # Where every flip overshoots, take the smallest and come back from the other side.
            stuck = np.flatnonzero(~flips.any(axis=0))
            flips[np.where(gains[:, stuck] > 0, gains[:, stuck], np.inf).argmin(axis=0), stuck] = True
            vectors[order] ^= flips
        return best


class _Campaign:
    """Aims at thresholds by their number across all stages, and at side 0 (just met) or 1 (just missed)."""

    def __init__(self, search: _Search, work: int) -> None:
        self.search, flat = search, search.flat
        all_steps = [_floats(steps(stage)) for stage in flat.stages]
        self.stage = np.repeat(np.arange(len(all_steps)), [len(each) for each in all_steps])
        self.threshold = np.concatenate([np.arange(len(each)) for each in all_steps])
        self.step = np.concatenate(all_steps)
        pairs = zip(flat.stages, search.weights, strict=True)
        self.reach = np.concatenate([abs(w).sum(axis=1).repeat(thresholds_per_sum(of)) for of, w in pairs])
        self.rounds = int(np.clip(work // (150_000 * len(flat.stages) * (search.ticks + 1)), 2, _ROUNDS))
        self.affordable = work // (cost_of_a_vector(flat) * (search.ticks + 1) * 8 * min(self.rounds, 8))

    def _batches(self, count: int) -> list[NDArray[np.intp]]:
        return np.array_split(
            np.arange(count), min(count, 1 + count * self.search.flat.size // _BATCH_VALUES)
        )

    def aim(self, picked: NDArray[np.intp], side: NDArray[np.intp], is_far: bool = False) -> Bits:
        far = np.rint(self.reach[picked] * self.search.dice.uniform(len(picked))) + 1
        low = far * (1 - 2 * side) if is_far else -side * self.step[picked]
        aims = _Aims(self.stage[picked], self.threshold[picked], low, self.step[picked])
        rounds = min(self.rounds, _FAR_ROUNDS) if is_far else self.rounds
        return np.hstack(
            [self.search.run(aims.select(batch), rounds) for batch in self._batches(len(picked))]
        )

    def everywhere(self, most: int) -> Bits:
        lanes, found = max(16, min(most, self.affordable, 64 * len(self.step))), []
        for count, is_far in (lanes - lanes // 4, False), (lanes // 4, True):
            picked = np.resize(self.search.dice.order(len(self.step)).repeat(2), count)
            found.append(self.aim(picked, np.arange(count) % 2, is_far))
        return np.hstack(found)[:, :most]

    def at_gaps(self, tried: Bits, room: int) -> Iterator[Bits]:
        """At the edges that no vector has reached, for as long as that closes some."""
        tally, before = Tally(self.search.reference), np.inf
        for left in range(_GAP_PASSES, 0, -1):
            for batch in self._batches(tried.shape[1]):
                tally.add(self.search.settle(tried[:, batch]))
            side, picked = np.nonzero(tally.gaps())
            wanted = max(len(side), min(room // left, 32 * len(side), self.affordable))
            if not (count := min(wanted, room, max(16, 4 * self.affordable))) or len(side) >= before:
                return
            chosen = np.resize(self.search.dice.order(len(side)), count)
            tried, room, before = self.aim(picked[chosen], side[chosen]), room - count, len(side)
            yield tried


def directed_vectors(reference: Reference, dice: Dice, most: int, work: int, beside: Bits | None) -> Bits:
    """Up to `most` columns, found in roughly `work` nanoseconds.

    Given the vectors that they will be tried `beside`, it takes longer and goes on to the edges still unseen.
    """
    search = _Search(reference, dice)
    if not search.flat.stages or not len(search.inputs):
        return np.zeros((len(search.inputs), 0), np.uint8)
    campaign = _Campaign(search, work)
    if beside is None:
        return campaign.everywhere(most)
    found = campaign.everywhere(most // 3)
    return np.hstack([found, *campaign.at_gaps(np.hstack([beside, found]), most - found.shape[1])])
