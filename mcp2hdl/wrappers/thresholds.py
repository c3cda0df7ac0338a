"""Which thresholds are registers, and the circuit that has an input in place of each."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..circuit import Circuit, Element, Layer, Neuron, Part, Shape, Sum
from ..circuit.shapes import split_index
from ..diagnostics import InputError, counted, suggestion
from .parts import ceiling

MAX_REGISTERS = 4096
_WORD = 32

Path = tuple[tuple[Part, int], ...]
"""The parts around an element, outermost first, each with the number of the copy."""


@dataclass(frozen=True, eq=False)
class Threshold:
    """Entry `index` of an element's thresholds, counted row by row.

    `shape` holds the least sum and one more than the greatest, so a value that is clamped to it makes the
    neuron do just what the value itself would. `value` is the spec's, clamped.
    """

    path: Path
    element: str
    index: int
    suffix: str
    shape: Shape
    value: int

    @property
    def stage(self) -> str:
        return ".".join([*(part.copy_name(copy) for part, copy in self.path), self.element])

    @property
    def name(self) -> str:
        return self.stage + self.suffix

    def clamped(self, value: int) -> int:
        return min(max(value, self.shape.lowest), self.shape.highest)


def data_width(thresholds: Sequence[Threshold]) -> int:
    """The bits of a signed value on the register port: whole words of a processor."""
    return ceiling(max(each.shape.bits + (not each.shape.signed) for each in thresholds), _WORD) * _WORD


def address_width(thresholds: Sequence[Threshold]) -> int:
    return max(1, (len(thresholds) - 1).bit_length())


def pick_thresholds(circuit: Circuit, names: Sequence[str]) -> tuple[Threshold, ...]:
    """In the order of their addresses, which is that of `names`."""
    if not names:
        return ()
    by_name: dict[str, list[tuple[Path, Circuit, str]]] = defaultdict(list)
    every = list(_neurons_and_layers(circuit, ()))
    for place in every:
        for alias in _aliases(place[0], place[2]):
            by_name[alias].append(place)
    by_name.setdefault("all", every)
    picked: dict[str, Threshold] = {}
    for name in names:
        indexed = None if name in by_name else split_index(name)
        base = indexed[0] if indexed else name
        if not by_name.get(base):
            hint = suggestion(base, by_name) if every else "; the circuit has none"
            raise InputError(f"--writable {name}: there is no neuron or layer of that name{hint}")
        for path, owner, element in by_name[base]:
            rows = range(len(owner.forms[element].weights))
            if indexed and not (indexed[3] != ":" and 0 <= indexed[1] <= indexed[2] < len(rows)):
                raise InputError(
                    f"--writable {name}: {base!r} has {counted(len(rows), 'neuron')}; "
                    f"give one, or a range such as '{base}[0..{len(rows) - 1}]'"
                )
            for each in _thresholds(
                path, owner, element, rows[indexed[1] : indexed[2] + 1] if indexed else rows
            ):
                picked.setdefault(each.name, each)
                if len(picked) > MAX_REGISTERS:
                    raise InputError(f"at most {MAX_REGISTERS:,} thresholds can be writable; name fewer")
    return tuple(picked.values())


def _neurons_and_layers(circuit: Circuit, path: Path) -> Iterator[tuple[Path, Circuit, str]]:
    """By name, so that addresses do not depend on the order of a spec's tables."""

    def in_natural_order(element: Element) -> str:
        return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), element.name)

    for element in sorted(circuit.elements, key=in_natural_order):
        if isinstance(element, Neuron | Layer):
            yield path, circuit, element.name
        elif isinstance(element, Part):
            for copy in range(element.repeat):
                yield from _neurons_and_layers(element.circuit, (*path, (element, copy)))


def _aliases(path: Path, element: str) -> set[str]:
    """An element answers to its own name and to those of the parts around it, with or without the copy."""
    aliases, prefixes = set[str](), {""}
    for part, copy in path:
        names = {prefix + name for prefix in prefixes for name in (part.name, part.copy_name(copy))}
        aliases, prefixes = aliases | names, {f"{name}." for name in names}
    return aliases | {prefix + element for prefix in prefixes}


def _thresholds(path: Path, owner: Circuit, element: str, rows: range) -> Iterator[Threshold]:
    form = owner.forms[element]
    (lowest, highest), (count, levels) = form.ranges(), form.thresholds.shape
    shape = Shape.holding(min(lowest), max(highest) + 1)
    for row in rows:
        for level in range(levels):
            suffix = f"[{row}]" * (count > 1) + f".{level}" * (levels > 1)
            value = min(max(int(form.thresholds[row, level]), shape.lowest), shape.highest)
            yield Threshold(path, element, row * levels + level, suffix, shape, value)


def with_threshold_inputs(circuit: Circuit, thresholds: Sequence[Threshold], name: str) -> Circuit:
    """The same circuit under another name, with a number input for each threshold after its own inputs."""
    taken, inputs = set(circuit.shapes), dict(circuit.inputs)
    own: dict[str, dict[Threshold, str]] = defaultdict(dict)
    for each in thresholds:
        port = _fresh(f"{each.name.replace('[', '_').replace(']', '')}_threshold", taken)
        inputs[port] = each.shape
        own[each.path[0][0].name if each.path else each.element][each] = port
    elements: list[Element] = []
    for element in circuit.elements:
        if element.name not in own:
            elements.append(element)
        elif isinstance(element, Part):
            elements.append(_part(element, own[element.name]))
        else:
            assert isinstance(element, Neuron | Layer)
            elements += _compared(circuit, element, own[element.name], taken)
    return Circuit(name, inputs, circuit.outputs, elements, circuit.timing)


def _fresh(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    taken.add(name)
    return name


def _compared(
    circuit: Circuit, element: Neuron | Layer, ports: dict[Threshold, str], taken: set[str]
) -> list[Element]:
    """Each writable threshold becomes a weight of -1 on its input, against a threshold of 0."""
    if isinstance(element, Neuron):
        return [
            replace(element, weights={**element.weights, **dict.fromkeys(ports.values(), -1)}, threshold=0)
        ]
    form, indices = circuit.forms[element.name], [each.index for each in ports]
    rows, levels = form.thresholds.shape
    limits, minus = form.thresholds.flatten(), np.zeros((rows * levels, len(ports)), np.int64)
    limits[indices], minus[indices, range(len(ports))] = 0, -1
    before: list[Element] = []
    after: list[Element] = []
    name, sources, weights = element.name, element.sources, form.weights
    if levels > 1:
        before.append(Sum(_fresh(f"{name}_sum", taken), sources, weights))
        sources, weights = [before[0].name], np.eye(rows, dtype=np.int64).repeat(levels, axis=0)
        if element.count:
            name = _fresh(f"{name}_met", taken)
            after.append(Sum(element.name, name, weights.T))
    layer = Layer(name, [*sources, *ports.values()], np.hstack([weights, minus]), limits, element.veto)
    return [*before, layer, *after]


def _part(part: Part, ports: dict[Threshold, str]) -> Part:
    """The copies share one circuit, so a threshold that is fixed in some of them gets a constant there."""
    inner: dict[str, Threshold] = {}
    given: dict[tuple[str, int], str] = {}
    for each, port in ports.items():
        inside = replace(each, path=each.path[1:])
        inner.setdefault(inside.name, inside)
        given[inside.name, each.path[0][1]] = port
    circuit = with_threshold_inputs(part.circuit, list(inner.values()), part.circuit.name)
    inputs = dict(part.inputs)
    for port, each in zip(list(circuit.inputs)[-len(inner) :], inner.values(), strict=True):
        fixed = [str(each.value >> bit & 1) for bit in range(each.shape.bits)]
        copies = (
            [given[each.name, copy]] if (each.name, copy) in given else fixed for copy in range(part.repeat)
        )
        inputs[port] = [reference for references in copies for reference in references]
    return replace(part, circuit=circuit, inputs=inputs)
