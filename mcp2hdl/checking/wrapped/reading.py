"""A wrapped design's Verilog, read back and ready to drive."""

from pathlib import Path

from ...diagnostics import counted
from ...wrappers import Design
from .drivers import Plain
from .machine import Fault, Machine
from .memories import read_with_memories
from .serial import Serial
from .streams import Stream


def driver_of(design: Design, verilog: str, file: Path | None, lanes: int) -> Plain:
    """Raises `Fault` for what is wrong whatever the inputs are."""
    gates, memories = read_with_memories(verilog, design.module, file or f"{design.module}.v")
    lifted = {port for each in memories for pins in (*each.reads, *each.writes) for port in pins.values()}
    sides = {"input": gates.inputs, "output": gates.outputs}
    found = {
        (way, port): len(word)
        for way, side in sides.items()
        for port, word in side.items()
        if port not in lifted
    }
    faults = [
        f"the module needs an {port.direction} {port.name} of {counted(port.shape.width, 'bit')}"
        for port in design.ports
        if found.pop((port.direction, port.name), None) != port.shape.width
    ]
    faults += [*(f"the module has an {way} {port} that it should not" for way, port in found), *gates.faults]
    if not faults:
        clocks = {int(gates.outputs[pins["CLK"]][0]) for each in memories for pins in each.writes}
        faults += ["a memory is not written at the edge of clk"] * bool(
            clocks - {int(gates.inputs["clk"][0])}
        )
    held = [memory.words for memory in memories if not memory.writes]
    for folding in design.schedule.foldings if design.schedule else ():
        if any(len(set(words)) > 1 and words not in held for words in folding.tables()):
            faults.append(f"the memories do not hold the weights and thresholds of {folding.layer.name!r}")
    if faults:
        raise Fault(*faults)
    machine = Machine(
        gates, memories, [port.name for port in design.ports if port.direction == "output"], lanes
    )
    return (Serial if design.options.uart else Stream if design.streams else Plain)(design, machine)
