"""The other side of a design's ports. A driver carries out steps, and raises `Fault` at a broken rule."""

from typing import Any

import numpy as np

from ...trace import Bits, from_bits, to_bits
from ...wrappers import Design
from ...wrappers.thresholds import address_width, data_width
from ..dice import Dice
from .machine import Fault, Machine
from .script import Rows, Write


class Plain:
    """The circuit's own ports, beside the register port."""

    def __init__(self, design: Design, machine: Machine) -> None:
        self.design, self.machine, self.dice = design, machine, Dice(1)
        self.power_up()

    def power_up(self) -> None:
        self.machine.power_up()
        self.machine.drive({"uart_rx": 1} if self.design.options.uart else {})

    def _tick(self, ports: dict[str, Any]) -> dict[str, Bits]:
        """Before it, a design with a clock enable may get a tick of nonsense that it must ignore."""
        machine = self.machine
        if self.design.options.clock_enable and self.dice.below(2, 1)[0]:
            inputs = [port for port in self.design.ports if port.direction == "input" and port.name != "clk"]
            machine.drive({port.name: self._noise(port.shape.width) for port in inputs} | {"ce": 0})
            machine.tick()
        machine.drive(self._quiet() | ports)
        shown = machine.outputs()
        machine.tick()
        return shown

    def _quiet(self) -> dict[str, Any]:
        return {port.name: int(port.name == "ce") for port in self.design.ports if port.direction == "input"}

    def _noise(self, width: int) -> Bits:
        return self.dice.bits(width, np.full(self.machine.lanes, 0.5))

    def rows(self, step: Rows) -> Bits:
        """The results, indexed as the inputs are. A run that is cut gives what was expected for the rest."""
        names, shapes = self.design.names, self.design.circuit.inputs
        ends, results = np.cumsum([shape.width for shape in shapes.values()]), []
        for row in [*step.inputs, *[np.zeros_like(step.inputs[0])] * self.design.latency]:
            shown = self._tick(dict(zip(names.inputs.values(), np.split(row, ends), strict=False)))
            results.append(np.vstack([shown[port] for port in names.outputs.values()]))
        return np.array(results[self.design.latency :])

    def write(self, step: Write) -> None:
        thresholds = self.design.thresholds
        address = to_bits(np.array(step.address), address_width(thresholds))[:, None]
        value = to_bits(np.array([step.value], object), data_width(thresholds)).T
        self._tick({"reg_we": 1, "reg_addr": address, "reg_wdata": value})
        shown = self.machine.outputs()["reg_rdata"]
        if shown.max() > 1 or (read := from_bits(shown[:, 0], signed=True)) != step.reads:
            raise Fault(
                f"after {step.value} is written to register {step.address}, it must read {step.reads}, "
                f"and it reads {'x' if shown.max() > 1 else read}"
            )

    def reset(self) -> None:
        self._tick({"rst": 1})
