"""From a table such as [neuron.go] to its element."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from ..circuit import Bus, Circuit, Delay, Element, Layer, Neuron, Part, Sum, Winner
from ..circuit.shapes import Integers
from ..diagnostics import InputError, Problem
from .fields import Fields, dotted

Fit = Callable[[Path, str | int, Mapping[str, int], Sequence[str]], int]
"""Finds a threshold, given a data file, its label column, and a neuron's weights and vetoes."""

KEYS = {
    "neuron": (("weights", "excite", "veto", "threshold"), ("threshold",)),
    "layer": (("from", "weights", "thresholds", "veto", "count"), ("from", "weights", "thresholds")),
    "sum": (("from", "weights", "bias"), ("from", "weights")),
    "winner": (("from", "weights", "bias", "one_hot"), ("from",)),
    "bus": (("from", "number", "signed"), ("from",)),
    "delay": (("from", "init"), ("from",)),
    "part": (("spec", "inputs", "repeat", "chain"), ("spec",)),
}
"""For each kind of element, its keys and those of them that it needs."""


class Surroundings(Protocol):
    """The files around a spec. Each method raises `InputError`."""

    def file(self, name: str) -> Path: ...
    def array(self, name: str, columns: Sequence[str]) -> Integers: ...
    def part(self, name: str) -> Circuit: ...


class ElementTable(Fields):
    def element(self, around: Surroundings) -> Element | None:
        """None if it is too wrong to stand in for itself. A neuron is always one bit, so it always can."""
        kind, name = map(str, self.key)
        self.allow(f"a {kind}", *KEYS[kind])
        try:
            if kind == "neuron":
                return self._neuron(name)
            if kind == "part":
                return self._part(name, around)
            arguments = self._arguments(kind, around)
            made = {"layer": Layer, "sum": Sum, "winner": Winner, "bus": Bus, "delay": Delay}[kind]
            return None if self.faults else made(name, **arguments)
        except InputError as error:
            self.problems += error.problems
            return None

    def _neuron(self, name: str) -> Neuron:
        weights = {}
        if isinstance(self.table.get("weights"), list):
            self.report("a neuron's weights go by name, as in weights = { a = 2, x = [1, 0, -1] }", "weights")
        else:
            for source, weight in dotted(self.get("weights", dict, {})):
                if source in weights:
                    self.report(f"{source!r} has two weights", "weights", source)
                weights[source] = weight if self.numbers(weight, "weights", source) else 1
        threshold = 0 if self.learns else self.get("threshold", int, 0)
        return Neuron(
            name, weights, threshold=threshold, excite=self.references("excite"), veto=self.references("veto")
        )

    @property
    def learns(self) -> bool:
        return self.key[0] == "neuron" and isinstance(self.table.get("threshold"), dict)

    def training_data(self, around: Surroundings) -> tuple[Path, str | int] | None:
        """The file and the label column that stand in place of a threshold."""
        fields = Fields(self.table["threshold"], (*self.key, "threshold"), self.problems)
        fields.allow("a learned threshold", ("data", "label"), ("data", "label"))
        label = (
            fields.table["label"] if type(fields.table.get("label")) is int else fields.get("label", str, "")
        )
        name = fields.get("data", str, "")
        path = None if fields.faults else self._attempt(lambda: around.file(name), "threshold", "data")
        return None if path is None else (path, label)

    def _arguments(self, kind: str, around: Surroundings) -> dict[str, Any]:
        sources = self.references("from")
        arguments: dict[str, Any] = {"sources": sources}
        for key in KEYS[kind][0]:
            if key in ("weights", "thresholds", "bias") and key in self.table:
                arguments[key] = self._array(key, around, sources if key == "weights" else ())
            elif key == "veto":
                arguments[key] = self.references(key)
            elif key == "init":
                arguments[key] = self.get(key, int, 0)
            elif key in ("count", "one_hot", "number", "signed"):
                arguments[key] = self.get(key, bool, False)
        return arguments

    def _array(self, key: str, around: Surroundings, columns: Sequence[str]) -> Any:
        value = self.table[key]
        if isinstance(value, str):
            return self._attempt(lambda: around.array(value, columns), key)
        return value if self.numbers(value, key) else None

    def _part(self, name: str, around: Surroundings) -> Part | None:
        given = dotted(self.get("inputs", dict, {}))
        inputs = {port: self.names(signals, "inputs", port) for port, signals in given}
        links = Fields(dict(dotted(self.get("chain", dict, {}))), (*self.key, "chain"), self.problems)
        chain = {port: links.get(port, str, "") for port in links.table}
        repeat, file = self.get("repeat", int, 1), self.get("spec", str, "")
        circuit = self._attempt(lambda: around.part(file), "spec") if file == self.table.get("spec") else None
        if circuit is None or self.faults or links.faults:
            return None
        return Part(name, circuit, inputs, repeat, chain)

    def _attempt(self, read: Callable[[], Any], *key: str) -> Any:
        """A fault inside another file keeps its place; any other belongs to the key that names the file."""
        try:
            return read()
        except InputError as error:
            self.faults += 1
            self.problems += [
                p if p.file else Problem(p.message, key=(*self.key, *key)) for p in error.problems
            ]
            return None

    def named_signals(self) -> list[tuple[tuple[str | int, ...], str]]:
        """What a table reads, so that its names are checked even when it gives no element."""
        places: list[tuple[tuple[str, ...], Any]] = [
            ((key,), self.table.get(key)) for key in ("from", "veto")
        ]
        if self.key[0] == "part" and isinstance(self.table.get("inputs"), dict):
            places += [(("inputs", port), value) for port, value in self.table["inputs"].items()]
        return [
            ((*self.key, *key, index), item)
            for key, value in places
            for index, item in enumerate(value if isinstance(value, list) else [value])
            if isinstance(item, str)
        ]
