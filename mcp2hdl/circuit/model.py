"""A circuit: ports, and elements that read each other by name."""

import importlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType

from ..diagnostics import InputError, Problem, suggestion
from .elements import Delay, Element, Layer, Neuron, Part
from .flat import FlatCircuit, flatten
from .forms import MAX_WEIGHTS, Form
from .loops import loops_by_name
from .shapes import BIT, Shape, Slice, Unnamed, resolve
from .wiring import Wiring

TIMINGS = ("instant", "unit-delay")
MAX_NESTING = 50
MAX_ELEMENTS = 1_000_000
_IN_FORM = ("weights", "threshold", "thresholds", "bias", "excite", "circuit")


def timing_problems(timing: str) -> list[Problem]:
    if timing in TIMINGS:
        return []
    return [Problem(f"timing is 'instant' or 'unit-delay'{suggestion(timing, TIMINGS)}", key=("timing",))]


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Circuit:
    """Threshold neurons and their wiring. Making one checks it, and raises `InputError` with every fault.

    `inputs` is a list of one-bit names, or maps each name to a width or a `Shape`.
    `shapes` has every signal, and `forms` the weights of each element that has any. With `is_part`, a
    circuit that has parts leaves the search for loops to the one that takes it in.
    """

    name: str
    inputs: Mapping[str, Shape]
    outputs: tuple[str, ...]
    elements: tuple[Element, ...]
    timing: str
    shapes: Mapping[str, Shape]
    forms: Mapping[str, Form]
    _size: int

    def __init__(
        self,
        name: str,
        inputs: Sequence[str] | Mapping[str, int | Shape],
        outputs: Sequence[str],
        elements: Iterable[Element],
        timing: str = "instant",
        *,
        is_part: bool = False,
    ) -> None:
        problems = []
        if not isinstance(inputs, Mapping):
            names, inputs = [inputs] if isinstance(inputs, str) else inputs, {}
            for index, port in enumerate(names):
                if port in inputs:
                    problems.append(Problem(f"{port!r} is an input twice", key=("inputs", index)))
                inputs[port] = BIT
        problems += timing_problems(timing)
        if not name:
            problems.append(Problem("the name is empty", key=("name",)))
        ports = {port: each if isinstance(each, Shape) else Shape(int(each)) for port, each in inputs.items()}
        vars(self).update(
            name=name,
            inputs=MappingProxyType(ports),
            outputs=(outputs,) if isinstance(outputs, str) else tuple(outputs),
            elements=tuple(elements),
            timing=timing,
        )
        wiring = Wiring(ports, self.outputs, self.elements)
        vars(self).update(shapes=MappingProxyType(wiring.shapes), forms=MappingProxyType(wiring.forms))
        vars(self).update(_size=wiring.size)
        if problems := [*problems, *wiring.problems] or self._past_limits():
            raise InputError(*problems, *loops_by_name(self.elements, timing))
        # Flattening finds loops. Parts of parts wait for the whole, whose size may yet be refused.
        if not (is_part and self.parts):
            _ = self.flat

    @cached_property
    def flat(self) -> FlatCircuit:
        try:
            return flatten(self)
        except InputError as error:
            raise InputError(*loops_by_name(self.elements, self.timing) or error.problems) from None

    def __eq__(self, other: object) -> bool:
        """The same ports in the same order, and the same elements in any order."""
        if not isinstance(other, Circuit):
            return NotImplemented
        if self is other or self._outline() != other._outline():
            return self is other
        theirs = {element.name: element for element in other.elements}
        if any(self._content(each) != other._content(theirs[each.name]) for each in self.elements):
            return False
        # Each pair of parts is compared once, or parts that share parts would take exponential time.
        inner = {part.name: part.circuit for part in other.parts}
        pairs = {(id(part.circuit), id(inner[part.name])): part for part in self.parts}
        return all(part.circuit == inner[part.name] for part in pairs.values())

    def __reduce__(self) -> tuple[object, ...]:
        return Circuit, (self.name, dict(self.inputs), self.outputs, self.elements, self.timing)

    def __hash__(self) -> int:
        return hash((self.name, len(self.elements), len(self.inputs), len(self.outputs)))

    def _outline(self) -> tuple[object, ...]:
        return self.name, self.timing, [*self.inputs.items()], self.outputs, {e.key for e in self.elements}

    def _content(self, element: Element) -> list[object]:
        """What an element means, however its arrays were spelt."""
        content = [value for key, value in vars(element).items() if key not in _IN_FORM]
        if form := self.forms.get(element.name):
            content += [form.sources, *(each.tolist() for each in (form.weights, form.bias, form.thresholds))]
        return content

    def __repr__(self) -> str:
        return f"<Circuit {self.name!r}: {', '.join(self.inputs)} -> {', '.join(self.outputs)}>"

    def _repr_mimebundle_(self, **_: object) -> object:
        """Jupyter's picture of it. Drawing is far above this layer, so it is found by name."""
        return importlib.import_module("mcp2hdl.teaching").notebook_view(self)

    def resolve(self, reference: str) -> Slice:
        try:
            return resolve(reference, self.shapes)
        except Unnamed as error:
            raise InputError(error.explained(self.shapes)) from None

    def shape_of(self, name: str) -> Shape:
        """Of any signal of `flat`. One inside a part is a plain bus."""
        return self.shapes.get(name) or Shape(len(self.flat.signals[name]))

    @cached_property
    def output_shapes(self) -> Mapping[str, Shape]:
        return MappingProxyType({output: self.resolve(output).shape for output in self.outputs})

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return tuple(element for element in self.elements if isinstance(element, Part))

    def takes_a_tick(self, element: Element) -> bool:
        """Whether unit-delay timing puts a register after this element."""
        return self.timing == "unit-delay" and isinstance(element, Neuron | Layer)

    @cached_property
    def clocked(self) -> bool:
        stores = any(isinstance(each, Delay) or self.takes_a_tick(each) for each in self.elements)
        return stores or any(part.circuit.clocked for part in self.parts)

    @cached_property
    def _extent(self) -> tuple[int, int, int]:
        """The depth of nesting, and the elements and the weights and wires with every part written out."""
        depth, elements, weights = 0, len(self.elements), self._size
        for part in self.parts:
            inner = part.circuit._extent
            depth = max(depth, inner[0] + 1)
            elements += inner[1] * part.repeat
            weights += inner[2] * part.repeat
        return depth, elements, weights

    def _past_limits(self) -> list[Problem]:
        limits = (
            (MAX_NESTING, "levels of parts"),
            (MAX_ELEMENTS, "elements"),
            (MAX_WEIGHTS, "weights and wires"),
        )
        key = self.parts[0].key if self.parts else ()
        return [
            Problem(f"the circuit has {size:,} {what} in all; the limit is {limit:,}", key=key)
            for size, (limit, what) in zip(self._extent, limits, strict=True)
            if size > limit
        ]
