"""Find a spec's neurons in Verilog that comes without hints: by port, by name and by random simulation."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from itertools import islice

import numpy as np

from ..circuit import Circuit
from ..circuit.flat import Fires, Stage
from ..names import legal
from ..readback import Gates
from ..reference import Reference
from .arithmetic import peeled, word_of
from .discovery import behind_comparator, counted_forwards, word_equation
from .facts import made_exact
from .forms import Equation, Form, number
from .graph import Word
from .sweeping import LANES, Signatures, packed
from .timing import Machine

_CANDIDATES = 3


class Guesses:
    """A guide for `Matcher`, on the Verilog's own graph."""

    is_complete = False

    def __init__(self, circuit: Circuit, gates: Gates, machine: Machine, given: Mapping[int, int]) -> None:
        self.gates, self.machine, self.graph = gates, machine, machine.graph
        self.signatures, flat = Signatures(machine.graph), circuit.flat

        def rows(wires: list[int]) -> np.ndarray:
            lanes = (self.signatures.of(given.get(wire, 0)).to_bytes(LANES // 8, "little") for wire in wires)
            return np.unpackbits(np.frombuffer(b"".join(lanes), np.uint8), bitorder="little").reshape(
                -1, LANES
            )

        inputs = [wire for word in flat.inputs.values() for wire in word.tolist()]
        self._lanes = packed(Reference(circuit).settle(rows(inputs), rows(flat.state.tolist())))
        self._named: dict[int, list[int]] = defaultdict(list)
        for name, wires in flat.outputs.items():
            for wire, literal in zip(wires.tolist(), machine.outputs[name], strict=True):
                self._named[wire].append(literal)
        for name, wires in flat.signals.items():
            for wire, named in zip(wires.tolist(), named_bits(gates, machine, name, len(wires)), strict=True):
                self._named[wire] += [] if named is None else [named]

    def _literals_for(self, wire: int) -> list[int]:
        lanes, signatures = self._lanes[wire], self.signatures
        named = (signatures.oriented(literal >> 1, lanes) for literal in self._named[wire])
        found = [*named, *signatures.matching(lanes, _CANDIDATES), signatures.oriented(0, lanes)]
        return list(dict.fromkeys(each for each in found if each is not None))

    def candidates(self, stage: Stage, bits: range) -> Iterator[list[int]]:
        choices = [self._literals_for(wire) for wire in stage.outputs[bits.start : bits.stop].tolist()]
        if isinstance(stage.reader, Fires):
            yield from ([literal] for literal in choices[0])
        elif all(choices):
            yield [each[0] for each in choices]

    def facts(self, name: str, result: Word, form: Form, sources: Collection[int]) -> Iterator[Equation]:
        gates, leaves = self.graph.cone(result, sources)
        if not all(leaf in sources for leaf in leaves):
            return
        core = peeled(form)[1]
        if len(result) > 1:
            yield word_equation(self.graph, number(result), 1 << len(result), form, sources)
        yield from behind_comparator(self.graph, result[-1], gates, form, sources)
        for counted in [core] if core.terms == form.terms else [core, form]:
            yield counted_forwards(self.graph, gates, counted)

    def score(self, name: str, result: Word, form: Form, sources: Collection[int]) -> Equation | None:
        """From a named wire whose lowest bit has the parity of the score."""
        parity = self.signatures.of(word_of(self.graph, form, 1)[0])
        starts = self.signatures.matching(parity, _CANDIDATES)
        for word in islice((w for start in starts for w in self._words[start >> 1]), 4 * _CANDIDATES):
            for signed in False, True:
                fact = word_equation(self.graph, number(word, signed), 1 << len(word), form, sources)
                if fact.terms.terms == form.terms and made_exact(fact, fact.terms.lowest, fact.terms.highest):
                    return fact
        return None

    @cached_property
    def _words(self) -> dict[int, list[list[int]]]:
        """By the node of the lowest bit."""
        words = defaultdict(list)
        for name in self.gates.wire_names(1):
            word = [bit for bit in _wire(self.gates, self.machine, name) if bit is not None]
            if len(word) > 1:
                words[word[0] >> 1].append(word)
        return words


def _wire(gates: Gates, machine: Machine, name: str) -> list[int | None]:
    found = gates.wire(name)
    return [] if found is None else [machine.translated(literal) for literal in found.tolist()]


def named_bits(gates: Gates, machine: Machine, name: str, width: int, suffix: str = "") -> list[int | None]:
    """The wire that has a signal's name, or the wires that have it with the number of a bit."""
    for whole in name + suffix, legal(name) + suffix:
        if len(word := _wire(gates, machine, whole)) == width:
            return word
    return [next(iter(_wire(gates, machine, f"{legal(name)}_{bit}{suffix}")), None) for bit in range(width)]
