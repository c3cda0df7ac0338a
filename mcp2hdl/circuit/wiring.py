"""Work out the shape of every signal, and find each fault in how a circuit is wired."""

from collections import ChainMap, deque
from collections.abc import Collection, Iterable, Mapping, Sequence

from ..diagnostics import InputError, Key, Problem, counted, suggestion
from .elements import Bus, Delay, Element, Part, Weighted
from .forms import MAX_WEIGHTS, Form, form_of, result_shape, shape_from_arrays, size_of
from .shapes import MAX_INDICES, Shape, Unnamed, resolve, split_index

MAX_WIDTH = 1_000_000
MAX_NUMBER_BITS = 256
MAX_REPEAT = 10_000
_MOST_SUGGESTIONS = 10


class Wiring:
    """The `shapes` and `forms` of a circuit, or its `problems`.

    `size` counts its own weights and wires. Past their limit it raises `InputError`, and looks no further.
    `broken` names signals whose fault is reported already, so that their readers stay quiet.
    """

    def __init__(
        self,
        inputs: Mapping[str, Shape],
        outputs: Sequence[str],
        elements: Sequence[Element],
        broken: Collection[str] = (),
    ) -> None:
        self.problems: list[Problem] = []
        self.shapes: dict[str, Shape] = {}
        self.forms: dict[str, Form] = {}
        self.size = 0
        self._counted: set[str] = set()
        self._suggestions = _MOST_SUGGESTIONS
        self._broken = set(broken)
        self._declared: dict[str, Key] = {}
        for name, shape in inputs.items():
            self._declare(name, ("inputs", name))
            self._give_shape(name, shape)
        elements = [element for element in elements if self._declare(element.name, element.key)]
        parts = [element for element in elements if isinstance(element, Part)]
        for part in parts:
            self._declare_outputs(part)
        self._infer([element for element in elements if not isinstance(element, Part)])
        for element in elements:
            if self.check_references(element.references()) and isinstance(element, Part):
                self._count(element)
                self._check_part(element)
        self._check_outputs(outputs)

    def _report(self, message: str, key: Key) -> None:
        self.problems.append(Problem(message, key=key))

    def _add_size(self, size: int, key: Key) -> None:
        self.size += size
        if self.size > MAX_WEIGHTS:
            message = f"with this the circuit has more weights and wires than the limit of {MAX_WEIGHTS:,}"
            raise InputError(*self.problems, Problem(message, key=key))

    def _count(self, element: Element) -> None:
        if element.name not in self._counted:
            try:
                size = size_of(element, self.shapes)
            except InputError:
                return  # a wrong reference is reported at its own place
            self._counted.add(element.name)
            self._add_size(size, element.key)

    def _declare(self, name: str, key: Key) -> bool:
        if not isinstance(name, str) or not name:
            self._report(f"a name is text of at least one character, not {name!r}", key)
        elif name in self._declared:
            kind = self._declared[name][0]
            self._report(f"{name!r} already names {'an input' if kind == 'inputs' else f'a {kind}'}", key)
        else:
            self._declared[name] = key
            return True
        return False

    def _give_shape(self, name: str, shape: Shape) -> None:
        if min(shape.count, shape.bits) < 1 or shape.width > MAX_WIDTH:
            message = f"{name!r} must be from 1 to {MAX_WIDTH:,} bits wide, not {shape.width:,}"
        elif shape.bits > MAX_NUMBER_BITS:
            message = f"a number has at most {MAX_NUMBER_BITS} bits, and {name!r} has {shape.bits:,}"
        else:
            self._add_size(shape.width * (name not in self.shapes), self._declared.get(name, ()))
            self.shapes[name] = shape
            return
        self._report(message, self._declared.get(name, ()))
        self._broken.add(name)

    def _declare_outputs(self, part: Part) -> None:
        if not 1 <= part.repeat <= MAX_REPEAT:
            self._report(f"repeat must be from 1 to {MAX_REPEAT:,}", (*part.key, "repeat"))
            self._broken.add(part.name)
            return
        for output, shape in part.circuit.output_shapes.items():
            if self._declare(part.signal(output), part.key):
                self._give_shape(
                    part.signal(output), Shape(shape.count * part.repeat, shape.bits, shape.signed)
                )

    def _base(self, reference: str) -> str:
        """The name of the signal that a reference picks from."""
        for _ in range(MAX_INDICES):
            is_known = reference in self._declared or reference in self._broken
            if is_known or (indexed := split_index(reference)) is None:
                break
            reference = indexed[0]
        return reference

    def _infer(self, elements: list[Element]) -> None:
        """Give shapes in the order of reading. A loop is entered at an element that picks only bits."""
        readers: dict[str, list[Element]] = {}
        waits: dict[str, set[str]] = {element.name: set() for element in elements}
        for element in elements:
            if isinstance(element, Weighted) and self._shape_alone(element):
                continue
            for base in dict.fromkeys(self._base(reference) for _, reference in element.references()):
                if base in waits:
                    waits[element.name].add(base)
                    readers.setdefault(base, []).append(element)
        ready = deque(element for element in elements if not waits[element.name])
        pending = {element.name: element for element in elements}
        guessed = []
        while pending:
            if not ready:
                if (entry := self._enter_loop(pending.values())) is None:
                    break
                guessed.append(entry)
                ready.append(entry)
            element = ready.popleft()
            if pending.pop(element.name, None) is None:
                continue
            if element.name not in self.shapes:
                self._settle(element)
            for reader in readers.get(element.name, ()):
                waits[reader.name].discard(element.name)
                if not waits[reader.name]:
                    ready.append(reader)
        if pending:
            names = ", ".join(map(repr, list(pending)[:5]))
            message = f"the width of {names} depends on itself; pick bits on the way round, as in 'x[0..3]'"
            self._report(message, next(iter(pending.values())).key)
            self._broken.update(pending)
        for element in elements:
            self._count(element)
        for element in elements:
            if element.name in self.shapes and (element in guessed or self._lacks_form(element)):
                self._settle(element)

    def _lacks_form(self, element: Element) -> bool:
        return isinstance(element, Weighted) and element.name not in self.forms

    def _shape_alone(self, element: Weighted) -> bool:
        """Give the shape that follows from the element's own arrays, whatever it reads."""
        try:
            shape = shape_from_arrays(element)
        except InputError:
            return False
        if shape is not None:
            self._give_shape(element.name, shape)
        return shape is not None

    def _enter_loop(self, pending: Iterable[Element]) -> Element | None:
        for element in pending:
            assumed = ChainMap({}, self.shapes)
            for _, reference in element.references():
                indexed = split_index(reference)
                if self._base(reference) not in assumed and indexed and 0 <= indexed[1] <= indexed[2]:
                    assumed[reference] = Shape(indexed[2] - indexed[1] + 1)
            try:
                if size_of(element, assumed) > MAX_WEIGHTS:
                    continue
                shape = self._shape(element, assumed)
            except InputError:
                continue
            self._give_shape(element.name, shape)
            self.forms.pop(element.name, None)
            return element
        return None

    def _settle(self, element: Element) -> None:
        self._count(element)
        try:
            shape = self._shape(element, self.shapes)
            if self.shapes.get(element.name, shape) != shape:
                raise InputError(Problem(f"the width of {element.name!r} depends on itself", key=element.key))
        except InputError as error:
            # A fault without a key is a reference, which `check_references` reports at its own place.
            self.problems += [problem for problem in error.problems if problem.key]
            if element.name not in self.shapes:
                self._broken.add(element.name)
        else:
            self._give_shape(element.name, shape)

    def _shape(self, element: Element, shapes: Mapping[str, Shape]) -> Shape:
        if not getattr(element, "sources", True):
            raise InputError(Problem("`from` names nothing", key=(*element.key, "from")))
        if isinstance(element, Weighted):
            self.forms[element.name] = form_of(element, shapes)
            return result_shape(element, self.forms[element.name])
        assert isinstance(element, Bus | Delay)
        pieces = [resolve(reference, shapes).shape for reference in element.sources]
        shape = Shape(sum(piece.width for piece in pieces))
        if isinstance(element, Bus) and (element.number or element.signed):
            return Shape(1, shape.width, element.signed)
        if len({(piece.bits, piece.signed) for piece in pieces}) == 1:
            shape = Shape(sum(piece.count for piece in pieces), pieces[0].bits, pieces[0].signed)
        if isinstance(element, Delay):
            whole = shape.as_one_number
            if not whole.lowest <= element.init <= whole.highest:
                message = f"{element.init} does not fit the {counted(shape.width, 'bit')} of {element.name!r}"
                self._report(message, (*element.key, "init"))
        return shape

    def check_references(self, references: Iterable[tuple[Key, str]]) -> bool:
        fine = True
        for key, reference in references:
            base = self._base(reference)
            if base in self._broken or base.rpartition(".")[0] in self._broken:
                fine = False
                continue
            try:
                resolve(reference, self.shapes)
            except InputError as error:
                self._report(self._explained(error, base), key)
                fine = False
        return fine

    def _explained(self, error: InputError, base: str) -> str:
        if not isinstance(error, Unnamed) or not self._suggestions:
            return str(error)
        self._suggestions -= len(self.shapes) > 100
        if self._declared.get(base, ("",))[0] == "part":
            for name in self.shapes:
                if name.startswith(f"{base}."):
                    return f"{base!r} is a part; name an output, as in {name!r}"
        return error.explained(self.shapes)

    def _check_part(self, part: Part) -> None:
        ports, outputs = part.circuit.inputs, part.circuit.output_shapes
        for table, names in ("inputs", part.inputs), ("chain", part.chain):
            for port in names:
                if port not in ports:
                    message = f"{part.circuit.name!r} has no input {port!r}{suggestion(port, ports)}"
                    self._report(message, (*part.key, table, port))
        for port, shape in ports.items():
            if port not in part.inputs:
                self._report(
                    f"the input {port!r} of {part.circuit.name!r} is not connected", (*part.key, "inputs")
                )
                continue
            width = sum(resolve(reference, self.shapes).shape.width for reference in part.inputs[port])
            fitting = sorted({shape.width, shape.width * (1 if port in part.chain else part.repeat)})
            if width not in fitting:
                takes = " or ".join(counted(each, "bit") for each in fitting)
                self._report(f"{port!r} takes {takes}, and is given {width:,}", (*part.key, "inputs", port))
            if (output := part.chain.get(port)) is None:
                continue
            if output not in outputs:
                message = f"{part.circuit.name!r} has no output {output!r}{suggestion(output, outputs)}"
                self._report(message, (*part.key, "chain", port))
            elif outputs[output].width != shape.width:
                takes, has = counted(shape.width, "bit"), outputs[output].width
                message = f"{port!r} takes {takes}, and {output!r} has {has:,}"
                self._report(message, (*part.key, "chain", port))

    def _check_outputs(self, outputs: Sequence[str]) -> None:
        if not outputs:
            self._report("a circuit needs at least one output", ("outputs",))
        seen = set()
        for index, output in enumerate(outputs):
            if output in seen:
                self._report(f"{output!r} is an output twice", ("outputs", index))
            seen.add(output)
        if self.check_references((("outputs", index), output) for index, output in enumerate(outputs)):
            self._add_size(sum(resolve(each, self.shapes).shape.width for each in outputs), ("outputs",))
