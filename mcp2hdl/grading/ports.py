"""Which port of a submission is which of the exercise's."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from ..checking.subject import Subject, renamed
from ..circuit import Circuit
from ..diagnostics import counted, suggestion
from ..names import Namespace, PortNames
from ..readback import Gates


def spec_ports(circuit: Circuit, wanted: PortNames, any_case: bool) -> PortNames:
    """The ports of a student's circuit, under the Verilog names that the exercise has for them.

    Its own Verilog names will not do: where two names would get the same one, their order decides.
    """
    driven = {*wanted.controls, *wanted.inputs.values()}
    every = driven | {*wanted.outputs.values()}
    spare = Namespace([*every, *circuit.inputs, *circuit.outputs])

    def named(names: Collection[str], ports: Mapping[str, str], taken: set[str]) -> dict[str, str]:
        found = _matches(names, ports, any_case)
        return {name: found.get(name) or (spare.claim(name) if name in taken else name) for name in names}

    inputs = named(circuit.inputs, wanted.inputs, driven)
    return replace(wanted, inputs=inputs, outputs=named(circuit.outputs, wanted.outputs, every))


def verilog_ports(gates: Gates, wanted: PortNames, any_case: bool) -> Gates:
    """A student's module, with the exercise's spelling of each port that it spells in another right way."""
    inputs = _matches([port for port in gates.inputs if port not in wanted.controls], wanted.inputs, any_case)
    names = inputs | _matches(gates.outputs, wanted.outputs, any_case)
    present = {*gates.inputs, *gates.outputs}
    return renamed(gates, {old: new for old, new in names.items() if new not in present})


def _matches(given: Collection[str], ports: Mapping[str, str], any_case: bool) -> dict[str, str]:
    """By the exercise's names first, and then by their Verilog names."""
    found: dict[str, str] = {}
    for fold in (str, str.casefold) if any_case else (str,):
        for spellings in ports, {port: port for port in ports.values()}:
            used = set(found.values())
            free = {fold(spelling): port for spelling, port in spellings.items() if port not in used}
            found |= {
                name: free.pop(fold(name)) for name in given if name not in found and fold(name) in free
            }
    return found


def port_faults(subject: Subject, gates: Gates, is_spec: bool) -> list[str]:
    """A submission may have more outputs. The author of a spec reads the spec's names."""
    ports = subject.ports
    names = {port: name for name, port in (*ports.inputs.items(), *ports.outputs.items())} if is_spec else {}

    def misfits(kind: str, wanted: Mapping[str, int], present: Mapping[str, Collection[object]]) -> list[str]:
        faults, spare = [], [port for port in present if port not in wanted]
        for port, width in wanted.items():
            name = names.get(port, port)
            if port not in present:
                near = suggestion(name, spare).replace("; did you mean", ", only").rstrip("?")
                near = near or (f", only {spare[0]!r}" if len(present) == len(spare) == 1 else "")
                faults.append(f"it has no {kind} {name!r}{near}")
            elif len(present[port]) != width:
                faults.append(
                    f"its {kind} {name!r} has {counted(len(present[port]), 'bit')}, and needs {width:,}"
                )
        return faults

    inputs = subject.input_widths
    unwanted = [
        f"it has an input {port}, and the exercise does not" for port in gates.inputs if port not in inputs
    ]
    faults = misfits("input", inputs, gates.inputs) or unwanted
    return faults + misfits("output", subject.output_widths, gates.outputs)
