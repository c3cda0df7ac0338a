"""The ports that wrappers have besides the circuit's own."""

from collections.abc import Sequence

from ..circuit import BIT, Shape
from ..diagnostics import counted
from ..gateware.header import Port
from .parts import ceiling
from .thresholds import Threshold, address_width, data_width

UART_PORTS = (
    Port("input", "uart_rx", BIT, "serial data from the host; high when idle"),
    Port("output", "uart_tx", BIT, "serial data to the host"),
)


def stream_ports(row: int, taken: int, result: int, given: int) -> list[Port]:
    rows, results = counted(ceiling(row, taken), "beat"), counted(ceiling(result, given), "beat")
    return [
        Port("input", "s_axis_tdata", Shape(taken), f"{taken} bits; a row is {rows}, lowest bits first"),
        Port("input", "s_axis_tvalid", BIT, "a beat is offered"),
        Port("input", "s_axis_tlast", BIT, "may be tied to 0; in mid-row, the rest of the row is zeros"),
        Port("output", "s_axis_tready", BIT, "a beat can be taken"),
        Port(
            "output", "m_axis_tdata", Shape(given), f"{given} bits; a result is {results}, lowest bits first"
        ),
        Port("output", "m_axis_tvalid", BIT, "a beat is offered"),
        Port("output", "m_axis_tlast", BIT, "the last beat of a result"),
        Port("input", "m_axis_tready", BIT, "a beat can be taken"),
    ]


def register_ports(thresholds: Sequence[Threshold]) -> list[Port]:
    address, word = Shape(bits=address_width(thresholds)), Shape(bits=data_width(thresholds), signed=True)
    return [
        Port("input", "reg_we", BIT, "write reg_wdata to the threshold at reg_addr, at this clock edge"),
        Port("input", "reg_addr", address, counted(address.bits, "bit")),
        Port(
            "input",
            "reg_wdata",
            word,
            f"signed number of {word.bits} bits; it clamps to the register's range",
        ),
        Port("output", "reg_rdata", word, "the threshold at reg_addr, with no delay; 0 past the last"),
    ]
