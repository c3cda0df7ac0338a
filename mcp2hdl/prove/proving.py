"""Show that Verilog equals a spec for all inputs: along the compiler's hints, or else without them."""

from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..circuit import Circuit, Shape
from ..collector import collector_paused
from ..diagnostics import counted
from ..names import port_names
from ..netlist import Hardware
from ..readback import Gates, Literals
from ..trace import Trace
from .deciding import Deadline, Effort, OutOfTime, Pair, equal_nearby, settle
from .guessing import Guesses
from .hints import Hints
from .matching import Matcher, WrongHint
from .refuting import MOST_TICKS, failing_row, failing_run
from .registers import alike_registers, paired
from .sweeping import Signatures, Sweeper
from .timing import Machine, Obstacle, Stored, machine_of

_AT_THE_OUTPUTS = Effort(20_000, 3000)
_SHOWN_NAMES = 3
_MOST_STRANGERS = 4  # hinted nets for each that is in the file, beyond which it was made some other way


@dataclass(frozen=True)
class Proof:
    """`reason` is the method, or the obstacle. When refuted, `candidates` is a run that fails."""

    status: Literal["proved", "refuted", "unknown"]
    reason: str
    candidates: Trace | None = None


@collector_paused()
def prove(circuit: Circuit, gates: Gates, hardware: Hardware | None = None, seconds: float = 120) -> Proof:
    """`hardware` gives the ports' names, the latency, and hints. Without it there is no pipeline."""
    if gates.faults or gates.may_be_undefined:
        return Proof("unknown", gates.faults[0] if gates.faults else "an output may be x")
    attempt = _Attempt(circuit, gates, hardware, Deadline(seconds))
    try:
        return attempt.run()
    except Obstacle as obstacle:
        return Proof("unknown", str(obstacle))
    except OutOfTime:
        return Proof("unknown", f"the limit of {seconds:g} s ran out {attempt.activity()}")


class _Attempt:
    def __init__(self, circuit: Circuit, gates: Gates, hardware: Hardware | None, deadline: Deadline) -> None:
        self.circuit, self.flat, self.gates = circuit, circuit.flat, gates
        self.hardware, self.deadline = hardware, deadline
        self.ports = hardware.ports if hardware else port_names(circuit)
        self.latency = hardware.latency if hardware else 0
        self.activity: Callable[[], str] = lambda: "before any neuron was reached"

    def run(self) -> Proof:
        circuit, gates, ports, found = self.circuit, self.gates, self.ports, None
        if not (
            _have_widths(gates.inputs, ports.inputs, circuit.inputs)
            and _have_widths(gates.outputs, ports.outputs, circuit.output_shapes)
            and gates.inputs.keys() >= set(ports.controls)
            and (ports.controls or not (circuit.clocked or len(gates.state)))
        ):
            raise Obstacle("the ports are not the spec's")
        if self.hardware is not None:
            # Hints that were made for another circuit do not even have the right keys.
            with suppress(WrongHint, LookupError):
                found = self._with_hints(self.hardware, self._machine())
        return found or self._without_hints(self._machine())

    def _machine(self) -> Machine:
        return machine_of(self.gates, self.ports, self.latency, self.deadline)

    def _given(self, inputs: Mapping[str, list[int]], state: Mapping[int, int]) -> dict[int, int]:
        wires = self.flat.inputs
        return {
            w: each for name in wires for w, each in zip(wires[name].tolist(), inputs[name], strict=False)
        } | dict(state)

    def _with_hints(self, hardware: Hardware, machine: Machine) -> Proof | None:
        hints, flat, logic = Hints(hardware, self.deadline), self.flat, hardware.logic
        named = {node: machine.translated(2 * other) for node, other in hints.wires_in(self.gates).items()}
        nodes = {node: literal >> 1 for node, literal in named.items() if literal is not None}
        stored = {
            wire: hints.word([net])[0]
            for name, wires in flat.stored.items()
            for wire, net in zip(wires.tolist(), logic.stored.get(name, ()), strict=False)
            if net is not None
        }
        pairs = paired(flat, machine, {wire: nodes.get(literal >> 1) for wire, literal in stored.items()})
        here = self._given({name: hints.word(word) for name, word in logic.inputs.items()}, stored)
        there = self._given(machine.inputs, {wire: each.literal for wire, each in pairs.items()})
        # The spec is proved over these literals, so they must be free and independent, as its own are.
        sources = [literal >> 1 for literal in here.values()]
        if len({0, *sources}) <= len(sources) or any(map(hints.graph.is_gate, sources)):
            return None
        matcher = self._matched(Matcher(flat, hints, here, self.deadline))
        self.activity = lambda: "while the Verilog was compared with the compiler's netlist"
        sweeper = Sweeper(machine.graph, self.deadline)
        given = {here[wire] >> 1: literal ^ here[wire] & 1 for wire, literal in there.items() if wire in here}
        wires = {literal >> 1 for literal in hints.literals.values()}
        wanted = sweeper.merge(hints.graph, self._results(matcher, pairs), given, nodes, wires)
        if sweeper.unmatched > _MOST_STRANGERS * (len(sweeper.matched) + 5):
            return None
        try:
            # Hints that do not fit the file may still lead to a counterexample, but seldom to a proof.
            deadline = self.deadline.share(0.25 if sweeper.mismatches else 0.5)
            ones = _difference(
                self._obligations(machine, wanted, pairs), sweeper.signatures, sweeper.matched, deadline
            )
        except OutOfTime:
            return None
        if ones is None:
            return self._proved(matcher, pairs)
        return _refuted(failing_row(self.circuit, machine, ones))

    def _without_hints(self, machine: Machine) -> Proof:
        circuit = self.circuit
        pairs = paired(self.flat, machine, alike_registers(circuit, self.gates, machine, self.deadline))
        given = self._given(machine.inputs, {wire: each.literal for wire, each in pairs.items()})
        guide = Guesses(circuit, self.gates, machine, given)
        matcher = self._matched(Matcher(self.flat, guide, given, self.deadline))
        names = ", ".join(
            matcher.unmatched[:_SHOWN_NAMES] + ["..."] * (len(matcher.unmatched) > _SHOWN_NAMES)
        )
        self.activity = lambda: f"in SAT, as no wire was shown to equal {names}" if names else "in SAT"
        obligations = self._obligations(machine, self._results(matcher, pairs), pairs)
        ones = _difference(obligations, guide.signatures, matcher.signals, self.deadline)
        if ones is None:
            return self._proved(matcher, pairs)
        run = failing_row(circuit, machine, ones)
        if run is None and circuit.clocked:
            unpaired = "the registers do not match the spec's state bit for bit"
            self.activity = lambda: f"in the search for a failing run; {unpaired}"
            run = failing_run(circuit, machine, self.deadline)
            return _refuted(run) or Proof("unknown", f"no run of {MOST_TICKS} ticks fails, but {unpaired}")
        return _refuted(run) or Proof("unknown", "the outputs depend on more than the spec's inputs")

    def _matched(self, matcher: Matcher) -> Matcher:
        self.activity = lambda: f"at {matcher.working_on}"
        matcher.run()
        return matcher

    def _results(self, matcher: Matcher, pairs: Mapping[int, Stored]) -> list[int]:
        """The spec's outputs, and then the next value of each paired bit while rst is 0."""
        following = self.flat.next_state[np.isin(self.flat.state, list(pairs))]
        return matcher.literals(np.concatenate([*self.flat.outputs.values(), following]))

    def _obligations(self, machine: Machine, wanted: list[int], pairs: Mapping[int, Stored]) -> list[Pair]:
        """Each of the spec's results, with the Verilog's literal that must equal it."""
        shown = [literal for name in self.flat.outputs for literal in machine.outputs[name]]
        return list(zip(wanted[: len(shown)], shown, strict=True)) + [
            (machine.graph.choose(machine.reset, stored.initial, literal), stored.following)
            for stored, literal in zip(pairs.values(), wanted[len(shown) :], strict=True)
        ]

    def _proved(self, matcher: Matcher, pairs: Mapping[int, Stored]) -> Proof:
        methods = ["algebraic rewriting of its adders" if matcher.by_algebra else "truth tables and SAT"]
        methods += [f"induction over {counted(len(pairs), 'register')}"] * bool(pairs)
        methods += [f"a latency of {counted(self.latency, 'tick')}"] * bool(self.latency)
        return Proof("proved", ", ".join(methods))


def _difference(
    obligations: list[Pair], signatures: Signatures, near: Container[int], deadline: Deadline
) -> frozenset[int] | None:
    """The sources at 1 where an obligation fails, or None once all are proved."""
    if (ones := signatures.difference(obligations)) is not None:
        return ones
    graph = signatures.graph
    left = [each for each in obligations if not equal_nearby(graph, [each], near, _AT_THE_OUTPUTS, deadline)]
    return settle(graph, left, deadline)


def _refuted(run: Trace | None) -> Proof | None:
    return None if run is None else Proof("refuted", "an output differs", run)


def _have_widths(
    found: Mapping[str, Literals], ports: Mapping[str, str], shapes: Mapping[str, Shape]
) -> bool:
    return all(len(found.get(ports.get(name, ""), ())) == shape.width for name, shape in shapes.items())
