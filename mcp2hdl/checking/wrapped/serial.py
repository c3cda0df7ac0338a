"""A host on the UART's pins, and the frames that each step makes."""

from collections.abc import Iterator

import numpy as np

from ...trace import Bits
from ...wrappers import Design
from ...wrappers.uart.protocol import BITS_PER_BYTE, CHECK_BYTES, NUMBERS, Kind, frame, payloads, unframe
from .drivers import Plain
from .machine import Fault
from .script import Reset, Rows, Step, Write

Exchange = tuple[list[bytes], list[bytes]]
"""For each lane, the bytes that the host sends and those that must come back."""


def exchanges(design: Design, step: Step, lanes: int) -> Iterator[Exchange]:
    """None holds more than the board has room for."""
    layout = design.layout

    def same(kind: Kind, asked: bytes = b"", answer: bytes = b"") -> Exchange:
        tags = [kind * NUMBERS + lane % NUMBERS for lane in range(lanes)]
        return [frame(tag, asked) for tag in tags], [frame(tag, answer) for tag in tags]

    if isinstance(step, Write):
        yield same(Kind.WRITE, layout.write(step.address, step.value))
    elif isinstance(step, Reset):
        yield same(Kind.HELLO, answer=layout.identity)
        yield same(Kind.RESET)
    elif step.cut:
        spoilt = [bytearray(frame(0, payload)) for payload in payloads(step.inputs[0].T)]
        for lane, each in enumerate(spoilt):
            at = 1 + (lane // 2 + 3) % (len(each) - 2)
            each[at : at + 1] = [each[at] ^ 1 << lane // 2 % 8] * (lane % 2)  # changed, or lost
        yield [*map(bytes, spoilt)], [b""] * lanes
    else:
        most = (layout.buffer_bytes - 1 - CHECK_BYTES) // (1 + layout.row_bytes)
        for start in range(0, len(step.inputs), most):
            asked, answered = (
                [
                    b"".join(
                        frame((lane + at) % NUMBERS, row) for at, row in enumerate(payloads(rows[..., lane]))
                    )
                    for lane in range(lanes)
                ]
                for rows in (step.inputs[start : start + most], step.expected[start : start + most])
            )
            yield asked, answered


def longest_silence(design: Design) -> int:
    """The most ticks that the board needs before it starts an answer, or goes on to the next."""
    return (
        design.latency
        + (design.schedule.ticks_per_result if design.schedule else 0)
        + design.layout.row_bytes
        + 32
    )


class Serial(Plain):
    def reset(self) -> None:
        self._exactly(Reset())

    def write(self, step: Write) -> None:
        self._exactly(step)

    def _exactly(self, step: Step) -> None:
        for asked, answered in exchanges(self.design, step, self.machine.lanes):
            for sent, wanted, heard in zip(asked, answered, self.exchange(asked), strict=True):
                if heard != wanted:
                    shown = (each[:40].hex(" ") or "nothing" for each in (sent, wanted, heard))
                    raise Fault("the answer to the bytes {} must be {}, and it is {}".format(*shown))

    def rows(self, step: Rows) -> Bits:
        if step.cut:
            self._exactly(step)
            return step.expected
        results = [bytearray() for _ in range(self.machine.lanes)]
        for asked, _ in exchanges(self.design, step, self.machine.lanes):
            for sent, heard, result in zip(asked, self.exchange(asked), results, strict=True):
                frames, size = unframe(heard)[0], self.design.layout.result_bytes
                wanted = [(tag, size) for tag, _ in unframe(sent)[0]]
                if [(tag, len(each)) for tag, each in frames] != wanted or heard != b"".join(
                    frame(*f) for f in frames
                ):
                    raise Fault(
                        f"each row must get a frame with its tag, not {heard[:40].hex(' ') or 'nothing'}"
                    )
                result += b"".join(payload for _, payload in frames)
        packed = np.array(results, np.uint8).reshape(len(results), len(step.inputs), -1)
        return np.unpackbits(packed, axis=2, count=self.design.result_bits, bitorder="little").transpose(
            1, 2, 0
        )

    def exchange(self, asked: list[bytes]) -> list[bytes]:
        """Send each lane its bytes, and return those that it gets before the line falls silent."""
        machine, period = self.machine, self.design.ticks_per_bit
        levels = np.ones((len(asked), max(map(len, asked)), BITS_PER_BYTE), np.uint8)
        for lane, sent in enumerate(asked):
            levels[lane, : len(sent), 0] = 0
            levels[lane, : len(sent), 1:9] = np.unpackbits(
                np.frombuffer(sent, np.uint8)[:, None], 1, bitorder="little"
            )
        times, line = [machine.ticks], [machine.outputs()["uart_tx"]]

        def wait(ticks: int) -> None:
            while ticks:
                if (now := machine.outputs()["uart_tx"]) is not line[-1]:
                    times.append(machine.ticks)
                    line.append(now)
                ticks -= machine.advance(ticks)

        for level in levels.reshape(len(asked), -1).T:
            machine.drive({"uart_rx": level})
            wait(period)
        silence, sent_at = longest_silence(self.design) + BITS_PER_BYTE * period, machine.ticks
        longest = (
            2
            * levels.shape[1]
            * (self.design.ticks_per_result + len(self.design.layout.identity) * BITS_PER_BYTE * period)
        )
        while (left := max(sent_at, times[-1]) + silence - machine.ticks) > 0:
            wait(left)
            if machine.ticks - sent_at > longest + silence:
                raise Fault("uart_tx never falls silent")
        return [_decoded(np.array(times), each, period) for each in np.vstack(line).T]


def _decoded(times: np.ndarray, line: Bits, period: int) -> bytes:
    """`line` takes each value at its time. Every bit must hold for the middle half of its time."""
    if line.max() > 1 or not line[0]:
        raise Fault("uart_tx must be high when it is idle, and never x")
    heard, free = bytearray(), 0
    points = np.arange(BITS_PER_BYTE)[:, None] * period + [period // 4, period * 3 // 4]
    for start in times[1:][line[1:] < line[:-1]].tolist():
        if start >= free:
            early, late = line[np.searchsorted(times, start + points, "right") - 1].T
            if (early != late).any() or early[0] or not early[-1]:
                raise Fault(f"uart_tx must give a start bit, 8 bits and a stop bit, of {period} ticks each")
            heard += np.packbits(early[1:9], bitorder="little").tobytes()
            free = start + points[-1, -1]
    return bytes(heard)
