"""The frames on the serial link, as both its ends know them. docs/boards.md describes them."""

import binascii
import enum
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...circuit import Circuit, Part
from ...diagnostics import InputError
from ...trace import Bits
from ..parts import ceiling
from ..thresholds import Threshold, data_width, with_threshold_inputs

FLAG, ESCAPE, ESCAPED = 0x7E, 0x7D, 0x20
NUMBERS = 64
"""A tag is its kind times this, plus a number that the answer repeats."""
ADDRESS_BYTES, CHECK_BYTES, FINGERPRINT_BYTES = 2, 2, 6
BITS_PER_BYTE = 10
"""On the wire, with the start bit and the stop bit."""
LEAST_TICKS_PER_BIT = 6
_TOLERANCE = 0.02
_LEAST_BUFFER = 512  # one block RAM of an iCE40
_VERSION = 1


class Kind(enum.IntEnum):
    ROW = 0
    WRITE = 1
    RESET = 2
    HELLO = 3


def ticks_per_bit(megahertz: float, baud: int) -> int:
    exact = megahertz * 1e6 / baud
    ticks = max(LEAST_TICKS_PER_BIT, round(exact))
    if abs(ticks / exact - 1) > _TOLERANCE:
        usual = (3_000_000, 2_000_000, 1_000_000, 500_000, 230_400, 115_200, 57_600, 9600, 300)
        fine = [rate for rate in usual if rate < baud and megahertz * 1e6 / rate >= 0.5 / _TOLERANCE]
        raise InputError(
            f"a clock of {megahertz:g} MHz cannot make {baud:,} baud: a bit takes a whole number of ticks, "
            f"{LEAST_TICKS_PER_BIT} or more, to within 2%, and this is {exact:.2f}; "
            + (f"try --baud {fine[0]}" if fine else "use a faster clock")
        )
    return ticks


def frame(tag: int, payload: bytes = b"") -> bytes:
    body = bytes([tag]) + payload
    body += binascii.crc_hqx(body, 0xFFFF).to_bytes(CHECK_BYTES, "big")
    for special in ESCAPE, FLAG:
        body = body.replace(bytes([special]), bytes([ESCAPE, special ^ ESCAPED]))
    return bytes([FLAG]) + body + bytes([FLAG])


def unframe(received: bytes) -> tuple[list[tuple[int, bytes]], bytes]:
    """The tag and payload of each sound frame, and the bytes of one that is not yet whole."""
    *bodies, rest = received.split(bytes([FLAG]))
    frames = []
    for body in bodies:
        for special in FLAG, ESCAPE:
            body = body.replace(bytes([ESCAPE, special ^ ESCAPED]), bytes([special]))
        if len(body) > CHECK_BYTES and binascii.crc_hqx(body, 0xFFFF) == 0:
            frames.append((body[0], body[1:-CHECK_BYTES]))
    return frames, rest


def payloads(rows: Bits) -> list[bytes]:
    """Bit 0 of a row is the lowest bit of its first byte."""
    return [row.tobytes() for row in np.packbits(rows, axis=1, bitorder="little")]


@dataclass(frozen=True)
class Layout:
    """What the frames of one design hold. `identity` is its answer to HELLO."""

    row_bytes: int
    result_bytes: int
    value_bytes: int
    identity: bytes

    @classmethod
    def of(cls, circuit: Circuit, names: Sequence[str], thresholds: Sequence[Threshold]) -> "Layout":
        """`names` picked the `thresholds`. A host can write their values, so the identity omits them."""
        row, result = (
            sum(each.width for each in side.values()) for side in (circuit.inputs, circuit.output_shapes)
        )
        digest = hashlib.sha256(repr([_VERSION, *(each.name for each in thresholds)]).encode())
        digest.update(
            _fingerprint(with_threshold_inputs(circuit, thresholds, "design") if thresholds else circuit, {})
        )
        identity = digest.digest()[:FINGERPRINT_BYTES] + (json.dumps([*names]).encode() if names else b"")
        return cls(
            ceiling(row, 8), ceiling(result, 8), data_width(thresholds) // 8 if thresholds else 0, identity
        )

    @property
    def buffer_bytes(self) -> int:
        """The board holds this many bytes of tags and payloads, less one, with room for two rows at least."""
        longest = 1 + max(self.row_bytes, ADDRESS_BYTES + self.value_bytes)
        return max(_LEAST_BUFFER, 1 << (2 * longest + CHECK_BYTES).bit_length())

    def request_bytes(self, kind: Kind) -> int:
        return {Kind.ROW: self.row_bytes, Kind.WRITE: ADDRESS_BYTES + self.value_bytes}.get(kind, 0)

    def write(self, address: int, value: int) -> bytes:
        return address.to_bytes(ADDRESS_BYTES, "little") + value.to_bytes(
            self.value_bytes, "little", signed=True
        )


def _fingerprint(circuit: Circuit, known: dict[int, bytes]) -> bytes:
    """Of what the circuit computes, whatever its name, the order of elements or the spelling of arrays."""
    if id(circuit) not in known:
        digest = hashlib.sha256(repr([[*circuit.inputs.items()], circuit.outputs, circuit.timing]).encode())
        for element in sorted(circuit.elements, key=lambda each: each.name):
            plain = {
                key: value for key, value in vars(element).items() if isinstance(value, bool) or key == "init"
            }
            facts: list[object] = [element.key, plain]
            if form := circuit.forms.get(element.name):
                facts += [
                    form.sources,
                    form.veto,
                    *(a.tolist() for a in (form.weights, form.bias, form.thresholds)),
                ]
            elif isinstance(element, Part):
                wiring = sorted(element.inputs.items()), sorted(element.chain.items())
                facts += [_fingerprint(element.circuit, known), element.repeat, wiring]
            else:
                facts += [circuit.resolve(reference) for _, reference in element.references()]
            digest.update(repr(facts).encode())
        known[id(circuit)] = digest.digest()
    return known[id(circuit)]
