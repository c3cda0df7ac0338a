"""The one rule that turns users' names into Verilog names."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from .circuit import Circuit
from .options import Options

# IEEE 1800-2017 annex B, which includes every word of Verilog-2005, and the words that Icarus or
# Verilator reserve besides. Tools read a .v file as either language.
RESERVED = frozenset(
    """
    accept_on alias always always_comb always_ff always_latch and assert assign assume automatic before
    begin bind bins binsof bit break buf bufif0 bufif1 byte case casex casez cell chandle checker class
    clocking cmos config const constraint context continue cover covergroup coverpoint cross deassign
    default defparam design disable dist do edge else end endcase endchecker endclass endclocking
    endconfig endfunction endgenerate endgroup endinterface endmodule endpackage endprimitive endprogram
    endproperty endspecify endsequence endtable endtask enum event eventually expect export extends
    extern final first_match for force foreach forever fork forkjoin function generate genvar global
    highz0 highz1 if iff ifnone ignore_bins illegal_bins implements implies import incdir include initial
    inout input inside instance int integer interconnect interface intersect join join_any join_none
    large let liblist library local localparam logic longint macromodule matches medium modport module
    nand negedge nettype new nexttime nmos nor noshowcancelled not notif0 notif1 null or output package
    packed parameter pmos posedge primitive priority program property protected pull0 pull1 pulldown
    pullup pulsestyle_ondetect pulsestyle_onevent pure rand randc randcase randsequence rcmos real
    realtime ref reg reject_on release repeat restrict return rnmos rpmos rtran rtranif0 rtranif1
    s_always s_eventually s_nexttime s_until s_until_with scalared sequence shortint shortreal
    showcancelled signed small soft solve specify specparam static string strong strong0 strong1 struct
    super supply0 supply1 sync_accept_on sync_reject_on table tagged task this throughout time
    timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 triand trior trireg type typedef union
    unique unique0 unsigned until until_with untyped use uwire var vectored virtual void wait wait_order
    wand weak weak0 weak1 while wildcard wire with within wor xnor xor
    bool wone wreal mailbox process semaphore std
    """.split()  # noqa: SIM905
)
_PRIMITIVE = re.compile(
    r"SB_[A-Z0-9_]+|TRELLIS_[A-Z]+|LUT\d(_2)?|CCU2C|CARRY4|FD[CPRS]E|INV|[IO]BUF|BUFG|GND|VCC"
)
_MAX_LENGTH = 100


def legal(name: str) -> str:
    """The nearest name that Verilog allows. Two names may get the same one; `Namespace` parts them."""
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        unaccented = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
        name = re.sub(r"[^A-Za-z0-9_]+", "_", unaccented).strip("_") or "unnamed"
    name = name[:_MAX_LENGTH]
    if name[0].isdigit():
        return f"_{name}"
    return f"{name}_" if name in RESERVED else name


class Namespace:
    """Hands out legal names, none of them twice."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)
        self._next_suffix: dict[str, int] = {}

    def claim(self, name: str) -> str:
        base = candidate = legal(name)
        while candidate in self._taken:
            suffix = self._next_suffix.get(base, 2)
            self._next_suffix[base] = suffix + 1
            candidate = f"{base.removesuffix('_')}_{suffix}"
        self._taken.add(candidate)
        return candidate

    def claim_all(self, names: Sequence[str]) -> list[str]:
        """Names that are legal and free choose first, so that a changed name never displaces one."""
        kept = {}
        for index, name in enumerate(names):
            if name == legal(name) and name not in self._taken:
                kept[index] = self.claim(name)
        return [kept.get(index) or self.claim(name) for index, name in enumerate(names)]


@dataclass(frozen=True)
class PortNames:
    """The Verilog name of the module and of each port. `controls` are those of clk, rst and ce it has."""

    module: str
    controls: tuple[str, ...]
    inputs: Mapping[str, str]
    outputs: Mapping[str, str]

    def changes(self, design: str) -> list[str]:
        """A sentence for the user on each name that differs from the spec's."""
        notes = [f"the design {design!r} is the module {self.module}"] if self.module != design else []
        for kind, ports in ("input", self.inputs), ("output", self.outputs):
            for name, port in ports.items():
                reason = ", since an input has that name" if kind == "output" and name in self.inputs else ""
                if port != name:
                    notes.append(f"the {kind} {name!r} is the port {port}{reason}")
        return notes


def port_names(circuit: Circuit, options: Options | None = None, module: str | None = None) -> PortNames:
    options = options or Options()
    controls: tuple[str, ...] = ()
    if circuit.clocked or options.pipelined:
        controls = ("clk", "rst", "ce") if options.clock_enable else ("clk", "rst")
    module = module or Namespace(controls).claim(circuit.name)
    if options.target != "generic" and _PRIMITIVE.fullmatch(module):
        module += "_top"
    outputs = [f"{name}_out" if name in circuit.inputs else name for name in circuit.outputs]
    wanted = [*circuit.inputs, *outputs]
    # A name that had to be made up chooses after those that the user wrote, and Verilator refuses a
    # port with its module's name.
    made_up = {
        len(circuit.inputs) + index for index, name in enumerate(circuit.outputs) if name in circuit.inputs
    }
    made_up |= {index for index, name in enumerate(wanted) if name == module}
    for index, name in enumerate(wanted):
        if name == module:
            wanted[index] = f"{name}_in" if index < len(circuit.inputs) else f"{name}_out"
    order = sorted(range(len(wanted)), key=lambda index: index in made_up)
    claimed = dict(
        zip(order, Namespace([module, *controls]).claim_all([wanted[i] for i in order]), strict=True)
    )
    ports = [claimed[index] for index in range(len(wanted))]
    return PortNames(
        module,
        controls,
        dict(zip(circuit.inputs, ports, strict=False)),
        dict(zip(circuit.outputs, ports[len(circuit.inputs) :], strict=True)),
    )
