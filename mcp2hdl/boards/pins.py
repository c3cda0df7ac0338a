"""Which button, LED or pin each port bit goes to."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..circuit.shapes import split_index
from ..diagnostics import InputError, counted, suggestion
from ..gateware.header import Port
from ..wrappers import Design
from .catalogue import Model

Places = Mapping[str, str | Sequence[str]]
"""A place for each signal or bit that is named; a bus has a place for each bit."""


@dataclass(frozen=True)
class Joint:
    """One bit of a port, and its place on the board."""

    port: Port
    bit: int
    place: str

    @property
    def label(self) -> str:
        return (self.port.signal or self.port.name) + f"[{self.bit}]" * (self.port.shape.width > 1)


def named_places(texts: Iterable[str]) -> Places:
    """From the command line's SIGNAL=PLACE,PLACE,..."""
    places = {}
    for text in texts:
        signal, _, given = text.rpartition("=")
        if not signal or signal in places:
            problem = (
                "names its signal a second time" if signal else "must be SIGNAL=PLACE, such as a=button1"
            )
            raise InputError(f"--pin {text} {problem}")
        places[signal] = given.split(",")
    return places


def joints(design: Design, board: Model, places: Places) -> list[Joint]:
    """The bits that are not named take the board's free buttons and LEDs, or its UART."""
    ports = {port.name: port for port in design.ports if port.signal or port.name != "ce"}
    ports |= {port.signal: port for port in reversed(design.ports) if port.signal}
    if design.options.uart:
        del ports["clk"]
    chosen: dict[tuple[Port, int], str] = {}
    for signal, given in places.items():
        given = [given] if isinstance(given, str) else given
        base, first, last, _ = (signal not in ports and split_index(signal)) or (signal, 0, -1, None)
        if base not in ports:
            raise InputError(f"--pin {signal}: the design has no such port{suggestion(base, ports)}")
        bits = range(ports[base].shape.width)[first : last + 1 or None]
        if len(bits) != len(given):
            raise InputError(
                f"--pin {signal}: that is {counted(len(bits), 'bit')}, and has {counted(len(given), 'place')}"
            )
        chosen |= {(ports[base], bit): place.strip() for bit, place in zip(bits, given, strict=True)}
    found = []
    for direction, kind, own in ("input", "button", board.buttons), ("output", "LED", board.leds):
        wanted = [
            (port, bit)
            for port in design.ports
            if port.direction == direction
            for bit in range(port.shape.width)
        ]
        wanted = [each for each in wanted if each in chosen or each[0].name not in design.names.controls]
        free = [place for place in own if place not in chosen.values()]
        unplaced = [each for each in wanted if each not in chosen]
        if design.options.uart:
            free = [port.name for port, _ in unplaced]
        if len(unplaced) > len(free):
            raise InputError(
                f"{counted(len(unplaced), f'{direction} bit')} without a place, and the {board.name} has "
                f"{counted(len(free), f'free {kind}')}; name more pins with --pin, or use --uart"
            )
        chosen |= zip(unplaced, free, strict=False)
        found += [Joint(*each, chosen[each]) for each in wanted]
    return found
