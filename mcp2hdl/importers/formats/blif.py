"""BLIF netlists: the main model with its subcircuits written out."""

from collections.abc import Callable
from dataclasses import replace

from ...diagnostics import log, suggestion
from ..lines import Line, Text
from ..source import MAX_GATES, Gate, Latch, Logic
from .blif_models import Model, read_models

_MAX_NESTING = 50
_ONLY_EDGES = "only flip-flops on the rising edge of one clock can be imported"
_YOSYS_CELLS = "; in Yosys, run `async2sync; techmap; dffunmap`, and then `write_blif` without -icells"
_LATCH_TYPES = {"fe": "takes the falling edge", "as": "is asynchronous"}
_LATCH_TYPES |= dict.fromkeys(("ah", "al"), "is level-sensitive")


def read_blif(text: Text) -> Logic:
    models = read_models(text)
    main = _main(models)
    _size(main, models, {}, ())
    logic = Logic(text.file)
    for name, line in main.inputs:
        logic.add_input(name, line)
    for name, line in main.outputs:
        logic.add_output(name, line)
    writer = _Writer(logic, models)
    writer.write(main, lambda net: net, "")
    if main.dont_cares:
        writer.write(main.dont_cares, lambda net: net if net in logic.inputs else f"#free {net}", "#free ")
        # A latch cares, even where the port does not.
        stored = {latch.input for latch in logic.latches.values()}
        stated = (net for net in logic.outputs if f"#free {net}" in logic.gates and net not in stored)
        logic.free = {net: f"#free {net}" for net in stated}
    clock = writer.only_clock(main)
    logic.finish()
    if clock and clock[0] in logic.inputs:
        read = [net for gate in logic.gates.values() for net in gate.inputs]
        if clock[0] in {*read, *logic.outputs, *(latch.input for latch in logic.latches.values())}:
            clock[1].fail(f"the clock {clock[0]!r} is also used as data; {_ONLY_EDGES}")
        del logic.inputs[clock[0]]
        if clock[0] != "clk":
            log.warning("the clock %r is the port clk", clock[0])
    return logic


def _main(models: dict[str, Model]) -> Model:
    """The first, unless another uses it: where no top is set, Yosys writes its models in any order."""
    first, *_ = models.values()
    own = [model for model in models.values() if model.line.file == first.line.file]
    used = {words[0] for model in own for words, _ in model.parts}
    main, *others = [model for model in own if model.name not in used and not model.is_black_box] or [first]
    if others or main is not first:
        log.warning("%s: importing the model %r, the first that no other uses", first.line.file, main.name)
    return main


def _size(model: Model, models: dict[str, Model], known: dict[str, int], within: tuple[str, ...]) -> int:
    """Count the gates before writing any out, since a few nested models can stand for billions."""
    if model.name not in known:
        size = 1 + len(model.gates) + len(model.latches)
        for (name, *pins), line in [*model.parts, *(model.dont_cares.parts if model.dont_cares else ())]:
            if name not in models or models[name].is_black_box:
                hint = _YOSYS_CELLS if name[0] == "$" else ""
                line.fail(
                    f"the file has no logic for {name!r}{hint or suggestion(name, set(models) - {name})}"
                )
            if name in (*within, model.name):
                line.fail(f"the model {name!r} contains itself")
            if len(within) >= _MAX_NESTING:
                line.fail(f"subcircuits are nested deeper than the limit of {_MAX_NESTING}")
            size += len(pins) + _size(models[name], models, known, (*within, model.name))
            if size > MAX_GATES:
                line.fail(f"with its subcircuits, this has more gates than the limit of {MAX_GATES:,}")
        known[model.name] = size
    return known[model.name]


class _Writer:
    def __init__(self, logic: Logic, models: dict[str, Model]) -> None:
        self._logic, self._models = logic, models
        self._controls: list[tuple[str, Line]] = []
        self._clocks: set[str] = set()

    def write(self, model: Model, rename: Callable[[str], str], prefix: str) -> None:
        self._clocks.update(map(rename, model.clocks))
        for net, gate, line in model.gates:
            self._logic.add(rename(net), replace(gate, inputs=tuple(map(rename, gate.inputs))), line)
        for words, line in model.latches:
            self._write_latch(words, line, rename)
        for index, ((name, *pins), line) in enumerate(model.parts):
            # No net of a file has a space in its name.
            self._write_part(self._models[name], pins, line, rename, f"{prefix}{name}{index} ")

    def _write_latch(self, words: list[str], line: Line, rename: Callable[[str], str]) -> None:
        initial = words[-1] if len(words) in (3, 5) else "3"
        if not 2 <= len(words) <= 5 or initial not in ("0", "1", "2", "3"):
            line.fail(
                "expected .latch INPUT OUTPUT, then perhaps a type and a clock, then perhaps 0, 1, 2 or 3"
            )
        if len(words) > 3:
            if (kind := words[2].lower()) != "re":
                line.fail(f"this latch {_LATCH_TYPES.get(kind, 'has an unknown type')}; {_ONLY_EDGES}")
            if words[3] != "NIL":
                self._controls.append((rename(words[3]), line))
        self._logic.add(rename(words[1]), Latch(rename(words[0]), int(initial == "1")), line)

    def _write_part(
        self, model: Model, pins: list[str], line: Line, rename: Callable[[str], str], prefix: str
    ) -> None:
        inputs = {name for name, _ in model.inputs} | set(model.clocks)
        ports = inputs | {name for name, _ in model.outputs}
        given: dict[str, str] = {}
        for pin in pins:
            port, _, net = pin.partition("=")
            if not net:
                line.fail(f"expected PORT=NET, not {pin!r}")
            if port not in ports:
                line.fail(f"{model.name!r} has no port {port!r}{suggestion(port, ports)}")
            if port in inputs and port not in given:
                given[port] = rename(net)
            else:
                self._logic.add(rename(net), Gate((given.get(port, prefix + port),), ("1",)), line)
        self.write(model, lambda net: given.get(net, prefix + net), prefix)

    def only_clock(self, main: Model) -> tuple[str, Line] | None:
        """The net that clocks every latch, where the file names one."""
        clock = None
        gates = self._logic.gates
        for net, line in self._controls:
            for _ in gates:
                if net not in gates or (gates[net].cubes, gates[net].inverted) != (("1",), False):
                    break
                net = gates[net].inputs[0]
            if net not in self._logic.inputs and net not in self._clocks:
                line.fail(f"the clock {net!r} is not an input of {main.name!r}; {_ONLY_EDGES}")
            clock = clock or (net, line)
            if net != clock[0]:
                line.fail(f"{net!r} is a second clock, beside {clock[0]!r}; {_ONLY_EDGES}")
        return clock
