"""Amaranth modules to one Verilog file, the same on every machine."""

import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from amaranth import ClockDomain, Elaboratable, Module, Shape, Signal
from amaranth.back import rtlil
from amaranth.hdl._ir import PortDirection

from .. import tools
from ..collector import collector_paused
from ..names import Namespace
from ..netlist import Adder, Hardware, Instance, Netlist
from ..progress import progress
from .body import Body, add_full_adder, full_adder_name
from .header import header
from .partition import in_blocks
from .polish import polish
from .rtlil import tidy, without_aliases
from .wires import Wires

_BATCH_CHARACTERS = 1_000_000


def export(hardware: Hardware) -> str:
    return header(hardware) + modules_of(hardware, hardware.ports.module)


def modules_of(hardware: Hardware, file_stem: str) -> str:
    """The Verilog modules, for a file of this name."""
    top, name = in_blocks(hardware), file_stem
    netlists, waiting = {top: None}, [top]
    while waiting:
        for node in waiting.pop().nodes:
            if isinstance(node, Instance) and node.netlist not in netlists:
                netlists[node.netlist] = None
                waiting.append(node.netlist)
    modules, written = list[str](), []
    cells = sum(len(netlist.nodes) for netlist in netlists)
    # Yosys writes one batch of modules while Amaranth converts the next.
    with ThreadPoolExecutor(1) as yosys, progress("writing Verilog", cells, "cell") as bar:
        for netlist in netlists:
            if sum(map(len, modules)) > _BATCH_CHARACTERS:
                written.append(yosys.submit(_verilog, modules, name))
                modules = []
            with _room_to_convert():
                modules.append(_netlist_module(hardware, netlist, netlist is top))
            bar.update(len(netlist.nodes))
        last = _verilog([*modules, *_helpers(hardware)], name)
        return "".join(f"{each.result()}\n" for each in written) + last


def convert(
    design: Elaboratable, name: str, inputs: Mapping[str, Signal], outputs: Mapping[str, Signal]
) -> str:
    """Verilog for any design, with these ports in this order. Its submodules are named NAME_submodule."""
    with _room_to_convert():
        module = tidy(without_aliases(_rtlil(design, name, inputs, outputs)), [*inputs, *outputs])
    return _verilog([module], name)


@contextmanager
def _room_to_convert() -> Iterator[None]:
    """Amaranth recurses along each path of signals."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, 1_000_000))
    try:
        with collector_paused():
            yield
    finally:
        sys.setrecursionlimit(limit)


def _module(m: Elaboratable, name: str, inputs: Mapping[str, Signal], outputs: Mapping[str, Signal]) -> str:
    return tidy(_rtlil(m, name, inputs, outputs), [*inputs, *outputs])


def _rtlil(m: Elaboratable, name: str, inputs: Mapping[str, Signal], outputs: Mapping[str, Signal]) -> str:
    ports = {port: (signal, PortDirection.Input) for port, signal in inputs.items()}
    ports |= {port: (signal, PortDirection.Output) for port, signal in outputs.items()}
    return rtlil.convert(m, name, ports=ports, emit_src=False)


def _netlist_module(hardware: Hardware, netlist: Netlist, is_top: bool) -> str:
    names, circuit = netlist.ports or hardware.ports, hardware.circuit

    def signals(
        words: Mapping[str, tuple[int, ...]], ports: Mapping[str, str], shapes: Mapping
    ) -> dict[str, Signal]:
        signed = {name for name, shape in shapes.items() if is_top and shape.signed and shape.count == 1}
        return {
            ports[name]: Signal(Shape(len(word), name in signed), name=ports[name])
            for name, word in words.items()
        }

    controls = {name: Signal(name=name) for name in names.controls}
    inputs = controls | signals(netlist.inputs, names.inputs, circuit.inputs)
    outputs = signals(netlist.outputs, names.outputs, circuit.output_shapes)
    m = Body(hardware, netlist, inputs | outputs, primitives=True, instances=True, controls=controls).module()
    if controls:
        m.domains.sync = sync = ClockDomain("sync", reset_less=True)
        sync.clk = controls["clk"]
    return _module(m, names.module, inputs, outputs)


def _helpers(hardware: Hardware) -> Iterator[str]:
    for inverts_c in sorted({node.inputs[2] & 1 for node in hardware.cells.nodes if isinstance(node, Adder)}):
        wires = Wires(Module(), Namespace(), "")
        a, b, c, total, carry = (Signal(name=name) for name in ("a", "b", "c", "total", "carry"))
        add_full_adder(wires, "", a, b, wires.named("not_c", ~c) if inverts_c else c, total, carry)
        name = full_adder_name(hardware, inverts_c)
        yield _module(wires.m, name, {"a": a, "b": b, "c": c}, {"total": total, "carry": carry})


def _verilog(modules: list[str], top: str) -> str:
    """Through the Yosys that pip installed, since one on the system would write other text."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "design.il").write_text("".join(modules), encoding="utf-8")
        script = "read_rtlil design.il; proc -norom -noopt; memory_collect; write_verilog design.v"
        tools.run(tools.BUILT_IN_YOSYS, ["-q", "-p", script], folder)
        return polish((folder / "design.v").read_text(encoding="utf-8"), top)
