"""A circuit as an Amaranth component."""

from typing import Any

from amaranth import Module, Shape
from amaranth.lib import wiring

from ..circuit import Circuit
from ..lower import lower
from ..netlist import Hardware
from ..options import Options
from .body import Body


class Core(wiring.Component):
    """The hardware of a circuit, for your own designs and for Amaranth's simulator.

    It has a member for each port, under its Verilog name; `inputs` and `outputs` have the same signals under
    the spec's names. State is in the `sync` domain, and outputs are `latency` ticks late.

    A family's primitives are used when there is a platform to build for. Set `for_export` only on a core
    that goes to `convert`, which supplies the modules that it then refers to.
    """

    def __init__(
        self, circuit: Circuit | Hardware, options: Options | None = None, *, for_export: bool = False
    ) -> None:
        hardware = circuit if isinstance(circuit, Hardware) else lower(circuit, options)
        names, circuit = hardware.ports, hardware.circuit
        members = {"ce": wiring.In(1, init=1)} if "ce" in names.controls else {}
        for flow, shapes, ports in (
            (wiring.In, circuit.inputs, names.inputs),
            (wiring.Out, circuit.output_shapes, names.outputs),
        ):
            for name, shape in shapes.items():
                members[ports[name]] = flow(Shape(shape.width, shape.signed and shape.count == 1))
        # Amaranth refuses a member that is private or hides an attribute, though Verilog allows the name.
        attributes = {
            port: port if port[0] != "_" and port not in _TAKEN else f"port_{port}" for port in members
        }
        for port, attribute in attributes.items():
            while attribute != port and attribute in members:
                attributes[port] = attribute = f"{attribute}_"
        super().__init__({attributes[port]: member for port, member in members.items()})
        self._hardware, self._for_export = hardware, for_export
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
        hardware, export = self._hardware, self._for_export
        return Body(
            hardware, hardware.cells, self._ports, primitives=export or platform is not None, instances=export
        ).module()


_TAKEN = frozenset(dir(Core))
