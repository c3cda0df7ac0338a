"""The compiled circuit inside a wrapper, and the stream stage that feeds it."""

import itertools
from dataclasses import replace
from typing import Any

from amaranth import Cat, ClockSignal, Instance, Module, ResetInserter, Signal
from amaranth.lib import wiring

from .. import truth
from ..gateware.body import Body
from ..names import Namespace
from ..netlist import Hardware, Node, Register, Table
from .parts import Stage

STEPS = ""
"""The name of the input that `with_steps` adds, which no spec can give a signal."""


def with_steps(hardware: Hardware) -> Hardware:
    """State in stage s of a pipeline changes only while bit s of a new last input is 1.

    A stream may pause, and its last rows must still leave the pipeline. A gap is no tick of the circuit.
    """
    cells, ports = hardware.cells, hardware.ports
    fresh = itertools.count(2 * cells.size, 2)
    steps = tuple(itertools.islice(fresh, hardware.latency))
    new, old, step = truth.variables(3)
    nodes: list[Node] = []
    for node in cells.nodes:
        if isinstance(node, Register) and not node.pipeline:
            read = (*node.inputs, *node.outputs, steps[node.reset_delay])
            nodes.append(Table(read, (next(fresh),), node.source, step & new | ~step & old))
            node = replace(node, inputs=nodes[-1].outputs)
        nodes.append(node)
    port = Namespace([ports.module, *ports.inputs.values(), *ports.outputs.values(), *cells.wires]).claim(
        "steps"
    )
    return replace(
        hardware,
        cells=replace(
            cells, size=next(fresh) // 2, inputs={**cells.inputs, STEPS: steps}, nodes=tuple(nodes)
        ),
        ports=replace(ports, inputs={**ports.inputs, STEPS: port}),
    )


def add_core(m: Module, hardware: Hardware, pins: dict[str, Any], written_apart: bool, platform: Any) -> None:
    """`pins` has rst and ce, and the bits of all `inputs` and all `outputs` side by side.

    A core that is `written_apart` is an instance of its own Verilog module, and any other is elaborated here.
    """
    cells, names = hardware.cells, hardware.ports
    inputs, outputs = (
        {ports[name]: Signal(len(word), name=f"core_{ports[name]}") for name, word in words.items()}
        for ports, words in ((names.inputs, cells.inputs), (names.outputs, cells.outputs))
    )
    m.d.comb += [Cat(inputs.values()).eq(pins["inputs"]), pins["outputs"].eq(Cat(outputs.values()))]
    controls = {name: ClockSignal() if name == "clk" else pins[name] for name in names.controls}
    if written_apart:
        given = [("i", *pin) for pin in (controls | inputs).items()]
        m.submodules.core = Instance(names.module, *given, *(("o", *pin) for pin in outputs.items()))
        return
    enable = {"ce": pins["ce"]} if "ce" in controls else {}
    body = Body(hardware, cells, inputs | outputs | enable, primitives=platform is not None)
    m.submodules.core = ResetInserter(pins["rst"])(body.module()) if controls else body.module()


class Feed(Stage):
    """Passes rows through a core of `latency` stages, which is outside: `i.payload` goes to it as it is.

    `advance` is the core's clock enable. Bit s of `steps` says that its stage s holds a row.
    """

    results: Signal
    advance: Signal
    steps: Signal

    def __init__(self, taken: int, given: int, latency: int) -> None:
        members = {"results": wiring.In(given), "advance": wiring.Out(1), "steps": wiring.Out(latency + 1)}
        super().__init__(taken, given, **members)
        self._latency = latency

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        if self._latency:
            holding = Signal(self._latency)
            with m.If(o.ready):
                m.d.sync += holding.eq(Cat(i.valid, holding))
            m.d.comb += [self.steps.eq(Cat(i.valid, holding)), self.advance.eq(o.ready)]
        else:
            m.d.comb += [self.steps.eq(i.valid), self.advance.eq(o.ready & i.valid)]
        m.d.comb += [i.ready.eq(o.ready), o.valid.eq(self.steps[-1]), o.payload.eq(self.results)]
        return m
