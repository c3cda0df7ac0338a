"""The thing that is checked or simulated: a spec, and Verilog that should match it."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ..circuit import Circuit
from ..diagnostics import InputError, Problem, counted, suggestion
from ..files import located
from ..names import port_names
from ..netlist import Hardware
from ..options import Options
from ..readback import FALSE, Gates, Literals, read_verilog


class Subject:
    """What is not given is compiled, written or read back when it is first needed."""

    def __init__(
        self,
        circuit: Circuit,
        options: Options | None = None,
        *,
        hardware: Hardware | None = None,
        verilog: str | None = None,
        file: Path | None = None,
        gates: Gates | None = None,
    ) -> None:
        """`options` is None for Verilog from elsewhere, of which the compiler knows nothing."""
        self.circuit, self.file = circuit, file
        self.is_ours = hardware is not None or options is not None
        self.options = hardware.options if hardware else options or Options()
        self.ports = hardware.ports if hardware else port_names(circuit, self.options)
        # What is given takes the place of its cached property.
        if hardware is not None:
            self.hardware = hardware
        if verilog is not None:
            self.verilog = verilog
        if gates is not None:
            self._as_written = gates

    @cached_property
    def hardware(self) -> Hardware:
        from ..lower import lower

        return lower(self.circuit, self.options)

    @cached_property
    def verilog(self) -> str:
        from ..gateware import export

        return export(self.hardware)

    @cached_property
    def _as_written(self) -> Gates:
        names = [*self.input_widths, *self.output_widths]
        return read_verilog(self.verilog, self.ports.module, self.file or f"{self.ports.module}.v", names)

    @cached_property
    def aliases(self) -> dict[str, str]:
        """The ports that a file has under the spec's own name, where the compiler would have changed it."""
        gates, taken = self._as_written, self.input_widths | self.output_widths
        return {
            port: name
            for ports, present in ((self.ports.inputs, gates.inputs), (self.ports.outputs, gates.outputs))
            for name, port in ports.items()
            if port not in present and name in present and name not in taken
        }

    @cached_property
    def gates(self) -> Gates:
        """With the compiler's names for the ports."""
        return renamed(self._as_written, {name: port for port, name in self.aliases.items()})

    @property
    def hints(self) -> Hardware | None:
        """A file from elsewhere may still be what synthesis made of the compiler's."""
        return self.hardware if self.is_ours or self.file else None

    @cached_property
    def latency(self) -> int:
        if self.options.megahertz is None:
            return self.options.stages or 0
        stated = self.file and re.search(r"(?m)^// Latency: ([0-9]{1,3}) tick", self.verilog[:4000])
        return int(stated[1]) if stated else self.hardware.latency

    @property
    def input_widths(self) -> dict[str, int]:
        """By the ports' names in Verilog, as in `output_widths`."""
        widths = {port: self.circuit.inputs[name].width for name, port in self.ports.inputs.items()}
        return widths | dict.fromkeys(self.ports.controls, 1)

    @property
    def output_widths(self) -> dict[str, int]:
        return {port: self.circuit.output_shapes[name].width for name, port in self.ports.outputs.items()}

    @property
    def stimulus_literals(self) -> Literals:
        """The literal that each row of a stimulus drives."""
        inputs, controls = self.gates.inputs, self.ports.controls
        controls_given = [inputs[name] if name in controls else [FALSE] for name in ("rst", "ce")]
        return np.concatenate([*(inputs[port] for port in self.ports.inputs.values()), *controls_given])

    def faults(self) -> list[str]:
        """What is wrong with the module whatever its inputs are."""
        gates = self.gates
        faults = self._port_faults("input", self.input_widths, gates.inputs.keys())
        faults += self._port_faults("output", self.output_widths, gates.outputs.keys())
        faults += gates.faults
        if self.is_ours and self.file is None and gates.needs_reset:
            faults.append("a register has no initial value")
        if not self.ports.controls and len(gates.state):
            faults.append("the module has registers, and the spec has no delay")
        if "clk" in self.ports.controls and "clk" in gates.inputs and not faults and self._reads_clock():
            faults.append("clk is used as data; only its rising edge may count")
        return faults

    def _port_faults(self, kind: str, wanted: dict[str, int], present: Collection[str]) -> list[str]:
        found = {**self.gates.inputs, **self.gates.outputs}
        expected = self.input_widths | self.output_widths
        spare = [port for port in present if port not in expected]
        faults = []
        for port, width in wanted.items():
            if port not in found:
                faults.append(f"the module has no {kind} {port}{suggestion(port, spare)}")
            elif port not in present:
                faults.append(f"the port {port} must be an {kind}")
            elif len(found[port]) != width:
                faults.append(f"the {kind} {port} has {counted(len(found[port]), 'bit')}, and needs {width}")
        return faults + [f"the module has an {kind} {port}, and the spec does not" for port in spare]

    def _reads_clock(self) -> bool:
        gates = self.gates
        clock = int(gates.inputs["clk"][0]) >> 1
        read = np.concatenate([gates.next_state, *gates.outputs.values()]) >> 1
        if not (gates.operands >> 1 == clock).any():
            return clock in read
        depends = [node == clock for node in range(len(gates))]
        for node, (a, b, c) in enumerate((gates.operands >> 1).tolist()):
            depends[node] |= depends[a] or depends[b] or depends[c]
        return any(depends[node] for node in read)


def renamed(gates: Gates, ports: Mapping[str, str]) -> Gates:
    inputs, outputs, undefined = (
        {ports.get(name, name): word for name, word in words.items()}
        for words in (gates.inputs, gates.outputs, gates.undefined)
    )
    return replace(gates, inputs=inputs, outputs=outputs, undefined=undefined)


def verilog_text(path: Path) -> str:
    """Verilog is ASCII, and no tool minds what code page its comments are in."""
    with located(path):
        text = path.read_text(encoding="utf-8-sig", errors="backslashreplace")
    if "\0" in text:
        raise InputError(Problem("this is not UTF-8 text; save the file as UTF-8", path))
    return text


def subject_of(circuit: Circuit, options: Options | None, verilog: Path | str | None) -> Subject:
    """A file is taken to have the options in its header, unless others are given."""
    if verilog is None:
        return Subject(circuit, options or Options())
    text = verilog_text(Path(verilog))
    options = Options.stated_in(text) if options in (None, Options()) else options
    return Subject(circuit, options, verilog=text, file=Path(verilog))
