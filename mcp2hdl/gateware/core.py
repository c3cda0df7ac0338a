"""A circuit as an Amaranth component."""

from collections.abc import Collection
from typing import Any

from amaranth import Module, Shape
from amaranth.lib import wiring

from ..circuit import Circuit
from ..diagnostics import InputError
from ..lower import lower
from ..netlist import Hardware
from ..options import Options
from .body import Body


class Core(wiring.Component):
    """The hardware of a circuit, for your own designs and for Amaranth's simulator.

    It has a member for each port, under its Verilog name; `inputs` and `outputs` have the same signals under
    the spec's names. State is in the `sync` domain, and outputs are `latency` ticks late.

    A family's primitives are used when there is a platform to build for.
    """

    def __init__(self, circuit: Circuit | Hardware, options: Options | None = None) -> None:
        if options is not None and options.wrapped:
            self._MustUse__silence = True  # or Amaranth warns that this was never used
            raise InputError(
                "a Core has the circuit's own ports; for these options use Design(...).component()"
            )
        hardware = circuit if isinstance(circuit, Hardware) else lower(circuit, options)
        names, circuit = hardware.ports, hardware.circuit
        members = {"ce": wiring.In(1, init=1)} if "ce" in names.controls else {}
        for flow, shapes, ports in (
            (wiring.In, circuit.inputs, names.inputs),
            (wiring.Out, circuit.output_shapes, names.outputs),
        ):
            for name, shape in shapes.items():
                members[ports[name]] = flow(Shape(shape.width, shape.signed and shape.count == 1))
        attributes = attribute_names(members, dir(Core))
        super().__init__({attributes[port]: member for port, member in members.items()})
        self._hardware = hardware
        self._ports = {port: getattr(self, attribute) for port, attribute in attributes.items()}

    @property
    def hardware(self) -> Hardware:
        return self._hardware

    @property
    def latency(self) -> int:
        return self._hardware.latency

    @property
    def inputs(self) -> dict[str, Any]:
        return {name: self._ports[port] for name, port in self._hardware.ports.inputs.items()}

    @property
    def outputs(self) -> dict[str, Any]:
        return {name: self._ports[port] for name, port in self._hardware.ports.outputs.items()}

    def elaborate(self, platform: Any) -> Module:
        hardware = self._hardware
        return Body(hardware, hardware.cells, self._ports, primitives=platform is not None).module()


def attribute_names(ports: Collection[str], taken: Collection[str]) -> dict[str, str]:
    """Amaranth refuses a member that is private or hides an attribute, though Verilog allows the name."""
    attributes = {port: port if port[0] != "_" and port not in taken else f"port_{port}" for port in ports}
    for port, attribute in attributes.items():
        while attribute != port and attribute in ports:
            attributes[port] = attribute = f"{attribute}_"
    return attributes
