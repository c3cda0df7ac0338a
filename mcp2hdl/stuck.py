"""Neurons that can never fire, or that always do."""

import numpy as np
from numpy.typing import NDArray

from .circuit import Circuit
from .circuit.flat import Fires, Stage
from .reference import Reference
from .trace import to_bits

_FREE = 2
_MOST_TRIED = 1 << 22
_MOST_NOTES = 10


def stuck_neurons(circuit: Circuit) -> dict[str, bool]:
    """Each neuron whose output never changes, and whether it fires.

    Every neuron is judged exactly over the wires that it reads, with repeats, vetoes, constants and stuck
    neurons among them. A small circuit is also run on every input and state, which finds neurons whose
    wires cannot take the values that they wait for. One with several thresholds is stuck only if all of
    them are, since a quantised activation often has levels that it cannot reach.
    """
    flat = circuit.flat
    known = _tried_in_full(circuit)
    stuck = {}
    for stage in flat.stages:
        if isinstance(stage.reader, Fires):
            values = known[stage.outputs] = np.minimum(
                known[stage.outputs], _judged(stage, stage.reader, known)
            )
            rows = values.reshape(len(stage.weights), -1)
            for row in np.flatnonzero((rows != _FREE).all(axis=1)).tolist():
                stuck[stage.row_name(row)] = bool(rows[row].any())
    return stuck


def stuck_notes(circuit: Circuit) -> list[str]:
    """Sentences for the user on the stuck neurons."""
    notes = [
        f"the neuron {name!r} {'always fires' if fires else 'can never fire'}; check its threshold"
        for name, fires in stuck_neurons(circuit).items()
    ]
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"{len(notes) - _MOST_NOTES:,} more neurons always fire or can never fire"]
    return notes


def _tried_in_full(circuit: Circuit) -> NDArray[np.uint8]:
    """For each wire its constant value, or `_FREE`."""
    flat = circuit.flat
    inputs = sum(map(len, flat.inputs.values()))
    width = inputs + len(flat.state)
    if flat.size << width > _MOST_TRIED:
        return np.minimum(np.arange(flat.size), _FREE).astype(np.uint8)
    bits = to_bits(np.arange(1 << width), width).T
    wires = Reference(circuit).settle(bits[:inputs], bits[inputs:])
    return np.where(wires.min(axis=1) == wires.max(axis=1), wires[:, 0], _FREE).astype(np.uint8)


def _judged(stage: Stage, reader: Fires, known: NDArray[np.uint8]) -> NDArray[np.uint8]:
    wires, weights = stage.sources, stage.weights
    if len(set(wires.tolist())) < len(wires):
        order = np.argsort(wires)
        wires, starts = np.unique(wires[order], return_index=True)
        weights = np.add.reduceat(weights[:, order], starts, axis=1)
    values, vetoes = known[wires], known[reader.veto]
    # Only a neuron whose vetoes are all 0 can fire, so those wires add nothing to its sum.
    free = (values == _FREE) & ~np.isin(wires, reader.veto) if len(vetoes) else values == _FREE
    fixed = weights @ (values == 1) + stage.bias
    lowest, highest = (fixed + pick(weights, 0) @ free for pick in (np.minimum, np.maximum))
    never = (highest[:, None] < reader.thresholds) | (1 in vetoes)
    always = (lowest[:, None] >= reader.thresholds) & (not vetoes.any())
    return np.where(never, 0, np.where(always, 1, _FREE)).astype(np.uint8).ravel()
