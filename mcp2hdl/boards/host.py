"""The computer's end of the serial link."""

import errno
import itertools
import json
import time
from collections import Counter, deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

import numpy as np

from ..circuit import Circuit
from ..diagnostics import HardwareError, InputError, Problem, counted, import_extra, log
from ..options import DEFAULT_BAUD
from ..progress import progress
from ..reference import evaluate
from ..trace import Trace
from ..wrappers.thresholds import Threshold, pick_thresholds
from ..wrappers.uart.protocol import (
    CHECK_BYTES,
    FINGERPRINT_BYTES,
    NUMBERS,
    Kind,
    Layout,
    frame,
    payloads,
    unframe,
)

Request = tuple[Kind, bytes]

_POLL_SECONDS, _FIRST_PROBE_SECONDS = 0.02, 0.1
_MOST_IN_FLIGHT = NUMBERS // 2
_TRIES = 10


class Board:
    """A board on a serial port, loaded with a bitstream that has a UART. Use `with`, or `close` it.

    `timeout` is the longest that it may stay silent, in seconds. `resent` counts the frames that were lost.
    """

    def __init__(self, port: str, baud: int = DEFAULT_BAUD, timeout: float = 10) -> None:
        serial = import_extra("serial", "fpga")
        if not (baud > 0 and 0 < timeout <= 86_400):
            raise InputError(
                "the baud rate must be above 0, and the timeout above 0 seconds and at most a day"
            )
        self.port, self.baud, self.timeout, self.resent = str(port), baud, timeout, 0
        self._numbers, self._unread = itertools.count(), b""
        try:
            self._serial = serial.Serial(
                self.port, baud, timeout=_POLL_SECONDS, write_timeout=timeout, exclusive=True
            )
        except (OSError, ValueError, OverflowError) as error:
            raise self._error(f"this cannot be opened as a serial port: {_why_not(error)}") from None
        # An FTDI bridge otherwise holds back each answer for up to 16 ms. Only Linux lets a program ask.
        with suppress(AttributeError, NotImplementedError, ValueError):
            self._serial.set_low_latency_mode(True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._serial.close()

    def run(self, circuit: Circuit, inputs: Trace) -> Trace:
        """The board's outputs for each row, from the initial state and with the circuit's own thresholds.

        Raises `HardwareError` if any differs from the reference model's.
        """
        expected = evaluate(circuit, inputs)
        layout, thresholds = self._identify(circuit)
        start = [(Kind.WRITE, layout.write(address, each.value)) for address, each in enumerate(thresholds)]
        given = Trace(circuit.inputs, inputs.bits, len(inputs)).matrix()
        rows = [(Kind.ROW, payload) for payload in payloads(given)]
        if circuit.clocked:
            ends = [] if inputs.reset is None else (np.flatnonzero(inputs.reset) + 1).tolist()
            runs = [rows[first:last] for first, last in itertools.pairwise([0, *ends, len(rows)])]
            answers = [
                each for run in runs for each in self._in_order([(Kind.RESET, b""), *start], run, layout)
            ]
        else:
            self._each(start, layout)
            answers = self._each(rows, layout)
        if any(len(answer) != layout.result_bytes for answer in answers):
            raise HardwareError(
                f"{self.port}: the board's results are not {counted(layout.result_bytes, 'byte')} long"
            )
        packed = np.frombuffer(b"".join(answers), np.uint8).reshape(len(rows), layout.result_bytes)
        bits = np.unpackbits(packed, axis=1, count=expected.matrix().shape[1], bitorder="little")
        seen = Trace.from_matrix(circuit.output_shapes, bits)
        if len(wrong := np.flatnonzero((bits != expected.matrix()).any(axis=1))):
            row = int(wrong[0])
            name = next(
                name for name in seen.bits if (seen.bits[name][row] != expected.bits[name][row]).any()
            )
            raise HardwareError(
                f"{self.port}: the board differs from the model on {len(wrong):,} of {len(rows):,} rows; "
                f"in row {row + 1:,} it gives {name} = {seen[name][row]}, and the model {expected[name][row]}"
            )
        lost = f", after {counted(self.resent, 'lost frame')}" * bool(self.resent)
        log.info(f"the board agrees with the model on all {counted(len(rows), 'row')}{lost}")
        return seen

    def _identify(self, circuit: Circuit) -> tuple[Layout, tuple[Threshold, ...]]:
        """The board says which thresholds are writable, and all the rest must be the circuit's."""
        (identity,) = self._each([(Kind.HELLO, b"")], None)
        try:
            names = [str(name) for name in json.loads(identity[FINGERPRINT_BYTES:] or b"[]")]
            thresholds = pick_thresholds(circuit, names)
            if (layout := Layout.of(circuit, names, thresholds)).identity == identity:
                return layout, thresholds
        except (ValueError, TypeError):
            pass
        raise self._error(
            f"the board holds another design than {circuit.name}, or an older one; "
            "make its bitstream again and load it. Only thresholds that are --writable may change"
        )

    def _each(self, requests: Sequence[Request], layout: Layout | None) -> list[bytes]:
        """For requests that may be repeated, in any order."""
        answers, waiting, losses = dict[int, bytes](), list(range(len(requests))), Counter[int]()
        while waiting:
            for index, answer in zip(
                waiting, self._exchange([requests[at] for at in waiting], layout), strict=True
            ):
                if answer is not None:
                    answers[index] = answer
            waiting = [index for index in waiting if index not in answers]
            losses.update(waiting)
            if max(losses.values(), default=0) >= _TRIES:
                raise self._too_lossy()
        return [answers[index] for index in range(len(requests))]

    def _in_order(self, start: Sequence[Request], rows: Sequence[Request], layout: Layout) -> list[bytes]:
        """A lost row may or may not have changed the state, so the run begins again."""
        for _ in range(_TRIES):
            answers = self._exchange([*start, *rows], layout, stop_at_loss=True)
            if None not in answers:
                return [answer or b"" for answer in answers[len(start) :]]
        raise self._too_lossy()

    def _exchange(
        self, requests: Sequence[Request], layout: Layout | None, stop_at_loss: bool = False
    ) -> list[bytes | None]:
        """Send each once; None is a loss.

        The board answers in order, so an answer shows that all earlier frames without one are lost. After a
        silence a HELLO draws such an answer, and a board that is only slow is never taken for a lossy one.
        """
        answers: list[bytes | None] = [None] * len(requests)
        longest = max(len(payload) for _, payload in requests) + 1
        window = min(_MOST_IN_FLIGHT, (layout.buffer_bytes - 1 - CHECK_BYTES) // longest) if layout else 1
        on_the_wire = 20 * (longest + 8 + (layout.result_bytes if layout else 0)) / self.baud
        unsent, flying = deque(range(len(requests))), deque[tuple[int, int | None]]()
        heard_at, patience = time.monotonic(), _FIRST_PROBE_SECONDS
        with progress("asking the board", len(requests), "row") as bar:
            while unsent or any(index is not None for _, index in flying):
                silence = time.monotonic() - heard_at - on_the_wire
                if silence > self.timeout:
                    raise self._error(
                        f"the board has not answered for {self.timeout:g} s; check that it is loaded with a "
                        f"bitstream that has a UART, and that this runs at {self.baud:,} baud"
                    )
                if silence > patience:
                    flying.append((self._send(Kind.HELLO, b""), None))
                    patience = 2 * silence
                while unsent and len(flying) < window:
                    flying.append((self._send(*requests[unsent[0]]), unsent.popleft()))
                for tag, payload in self._receive():
                    if all(tag != sent for sent, _ in flying):
                        continue
                    while (oldest := flying.popleft())[0] != tag:
                        self.resent += oldest[1] is not None
                        if stop_at_loss and oldest[1] is not None:
                            unsent.clear()
                    if oldest[1] is not None:
                        answers[oldest[1]] = payload
                        bar.update()
                    heard_at, patience = time.monotonic(), _FIRST_PROBE_SECONDS
        return answers

    def _send(self, kind: Kind, payload: bytes) -> int:
        tag = kind * NUMBERS + next(self._numbers) % NUMBERS
        try:
            self._serial.write(frame(tag, payload))
        except OSError as error:
            raise self._error(f"the port failed: {error}") from None
        return tag

    def _receive(self) -> list[tuple[int, bytes]]:
        try:
            frames, self._unread = unframe(self._unread + self._serial.read(max(1, self._serial.in_waiting)))
        except OSError as error:
            raise self._error(f"the port failed: {error}") from None
        return frames

    def _too_lossy(self) -> InputError:
        return self._error(
            f"frames were lost {_TRIES} times over; check the cable, or make a bitstream with a lower --baud"
        )

    def _error(self, message: str) -> InputError:
        return InputError(Problem(message, self.port))


def _why_not(error: Exception) -> str:
    """pyserial gives a number for the cause except on Windows, where its own words are all there is."""
    number = getattr(error, "errno", None)
    if number == errno.EACCES:
        return "permission is denied; on Linux, join the group that owns it, which is often 'dialout'"
    if number in (errno.EAGAIN, errno.EBUSY):
        return "another program is using it"
    found = [each.device for each in import_extra("serial.tools.list_ports", "fpga").comports()]
    cause = "there is no such device" if number == errno.ENOENT else str(error)
    return cause + (f"; the serial ports here are {', '.join(found)}" if found else "")
