"""The other side of each kind of ports. A driver carries out steps, and raises `Fault` at a broken rule."""

from typing import Any

import numpy as np

from ...trace import Bits, from_bits, to_bits
from ...wrappers import Design
from ...wrappers.thresholds import address_width, data_width
from ..dice import Dice
from .machine import Fault, Machine
from .script import Rows, Write

_PATIENCE = 12
"""How many times its stated ticks a stream may take, with stalls on both sides."""


def as_beats(rows: Bits, width: int, filler: Bits | None = None) -> Bits:
    """From (row, bit, lane) to (row, beat, bit, lane). Bits above a row are 0, or from `filler`."""
    count, bits, lanes = rows.shape
    padded = np.zeros((count, bits + -bits % width, lanes), np.uint8)
    padded[:, :bits] = rows
    if filler is not None:
        padded[:, bits:] = filler[: -bits % width]
    return padded.reshape(count, -1, width, lanes)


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


class Stream(Plain):
    """Each lane stalls in its own way, but for lane 0, which shows the latency and the throughput."""

    def reset(self) -> None:
        shown = self._tick({"rst": 1, "s_axis_tvalid": 1, "m_axis_tready": self._noise(1)})
        if shown["s_axis_tready"].any() or shown["m_axis_tvalid"].any():
            raise Fault("s_axis_tready and m_axis_tvalid must be 0 during a reset")

    def rows(self, step: Rows) -> Bits:
        design, machine, dice, lanes = self.design, self.machine, self.dice, np.arange(self.machine.lanes)
        beats = as_beats(step.inputs, design.taken, self._noise(design.taken))[:, : step.beats]
        received = as_beats(step.expected, design.given)
        per_row, per_result = beats.shape[1], received.shape[1]
        beats, received = beats.reshape(-1, *beats.shape[2:]), received.reshape(-1, *received.shape[2:])
        chances = [np.where(lanes, dice.choice(each, len(lanes)), 1) for each in ([1, 1, 0.8, 0.4],) * 2]
        enabled = np.where(lanes, dice.choice([1, 0.8], len(lanes)), 1) if design.options.clock_enable else 1
        marks_last, waits_for_valid = (lanes % 2 == 0) | bool(step.beats), lanes % 8 == 3
        stated = len(step.inputs) * design.ticks_per_result + design.latency
        dammed_until = np.where(
            lanes % 8 == 5, min(stated, 4 * design.latency + 2 * design.ticks_per_result), 0
        )
        sent, got = np.zeros((2, len(lanes)), np.intp)
        valid, pending, times = np.zeros(len(lanes), bool), np.zeros(len(lanes), bool), list[int]()
        noise, before, quiet, entered = self._noise(design.taken), np.zeros(0, np.uint8), 0, 0
        machine.drive(self._quiet())
        for tick in range(stated * 2 // 3 if step.cut else _PATIENCE * (stated + 8)):
            coins = dice.uniform(3, len(lanes))
            valid = (valid | (coins[0] < chances[0])) & (sent < len(beats))
            ready = (coins[1] < chances[1]) & (pending | ~waits_for_valid) & (tick >= dammed_until)
            enable = coins[2] < enabled
            data = np.where(valid, beats[np.minimum(sent, len(beats) - 1), :, lanes].T, noise)
            last = np.where(valid, marks_last & (sent % per_row == per_row - 1), noise[0])
            given = {
                "s_axis_tdata": data,
                "s_axis_tlast": last,
                "s_axis_tvalid": valid,
                "m_axis_tready": ready,
            }
            machine.drive(given | {"ce": enable})
            shown = machine.outputs()
            takes, offers, ends = (
                shown[port][0] for port in ("s_axis_tready", "m_axis_tvalid", "m_axis_tlast")
            )
            offered = np.vstack([offers, ends, shown["m_axis_tdata"]])
            if (takes | offers).max() > 1:
                raise Fault("s_axis_tready or m_axis_tvalid is x")
            if pending.any() and (offered != before)[:, pending].any():
                raise Fault("a beat on m_axis changed or vanished before it was taken")
            if (offers & (got >= sent // per_row * per_result)).any():
                raise Fault("m_axis offers a beat that no row has caused")
            if (offers & (ends != (got % per_result == per_result - 1))).any():
                raise Fault("m_axis_tlast must be 1 on the last beat of each result, and only there")
            enters, leaves = valid & enable & (takes == 1), ready & enable & (offers == 1)
            received[got[leaves], :, lanes[leaves]] = shown["m_axis_tdata"][:, leaves].T
            entered = tick if sent[0] < per_row else entered
            times += [tick - entered] * bool(leaves[0] and got[0] % per_result == 0)
            sent, got, valid = sent + enters, got + leaves, valid & ~enters
            pending, before = (offers == 1) & ~leaves, offered
            machine.tick()
            quiet += got.min() == len(received)
            if quiet > min(design.latency, 64):
                break
        if not step.cut and got.min() < len(received):
            raise Fault(
                f"the stream stopped with {got.min() // per_result} of {len(step.inputs)} results given"
            )
        if not step.cut and not step.beats:
            self._check_times(times)
        results = received.reshape(len(step.inputs), -1, len(lanes))
        if results[:, design.result_bits :].any():
            raise Fault("the bits of m_axis_tdata above a result must be 0")
        return results[:, : design.result_bits]

    def _check_times(self, times: list[int]) -> None:
        design = self.design
        if times[0] != design.latency:
            raise Fault(f"the latency is {times[0]} ticks, and the header says {design.latency}")
        if times[-1] > design.latency + (len(times) - 1) * design.ticks_per_result:
            raise Fault(f"results come more slowly than one every {design.ticks_per_result} ticks")
