"""FPGA primitives. Each behaviour is written once, in models/, for simulators and for reading back."""

import functools
import re
from dataclasses import dataclass
from importlib import resources

from ..options import TARGET_NAMES

FAMILIES = TARGET_NAMES[1:]
POWER_UP = "power_up"
"""The wire that has a flip-flop primitive's initial value when it is read back."""

_PARAMETER = re.compile(r"  parameter \[(\d+):0\] (\w+) = (.+);\n")


@dataclass(frozen=True)
class Primitive:
    family: str
    name: str
    text: str

    @property
    def alias(self) -> str:
        """A module name that neither another family nor the user has."""
        return f"{self.family}:{self.name}"

    @functools.cached_property
    def defaults(self) -> dict[str, int]:
        return {
            name: as_number(value[1:-1]) if value[0] == '"' else int(value.partition("'h")[2], 16)
            for _, name, value in _PARAMETER.findall(self.text)
        }

    def with_parameters_as_ports(self) -> str:
        """The small Yosys applies no parameters, so they become inputs, which are then tied."""
        ports = "".join(f", input [{top}:0] {name}" for top, name, _ in _PARAMETER.findall(self.text))
        text = _PARAMETER.sub("", self.text).replace(");", f"{ports});", 1)
        return text.replace(self.name, f"\\{self.alias}", 1).replace("initial Q =", f"wire {POWER_UP} =")

    def for_simulators(self) -> str:
        """Guarded, so that the models of several designs can be in one simulation."""
        (header, body), guard = self.text.split("\n", 1), f"MCP2HDL_{self.family.upper()}_{self.name}"
        return (
            f"`ifndef {guard}\n`define {guard}\n"
            f"// verilator lint_off DECLFILENAME\n{header}\n// verilator lint_on DECLFILENAME\n{body}`endif\n"
        )


def as_number(text: str) -> int:
    """Verilog's value of a string."""
    return int.from_bytes(text.encode(), "big")


@functools.cache
def primitives_of(family: str) -> tuple[Primitive, ...]:
    text = (resources.files(__package__) / "models" / f"{family}.v").read_text(encoding="utf-8")
    modules = re.finditer(r"^module (\w+) .*?^endmodule\n", text, re.MULTILINE | re.DOTALL)
    return tuple(Primitive(family, match[1], match[0]) for match in modules)


def mentioned_in(verilog: str, families: tuple[str, ...] = FAMILIES) -> list[Primitive]:
    """The primitives that this text may instantiate."""
    return [
        primitive
        for family in families
        for primitive in primitives_of(family)
        if primitive.name in verilog and re.search(rf"{primitive.name}(?<!\w{primitive.name})\b", verilog)
    ]


def primitive_models(target: str, verilog: str | None = None) -> str:
    """Behavioural Verilog of a target's primitives, for simulators; only those in `verilog`, if given."""
    if target not in FAMILIES:
        return ""
    chosen = primitives_of(target) if verilog is None else mentioned_in(verilog, (target,))
    header = f"// Models of {target} primitives, for simulation only. Leave this file out of synthesis.\n"
    return "\n".join([header, *(primitive.for_simulators() for primitive in chosen)])


def models_for(verilog: str) -> str:
    """Models of the primitives that this text uses and does not define, whatever their family."""
    defined = set(re.findall(r"\bmodule\s+(\w+)", verilog))
    # Lattice and Xilinx both have a LUT4, which only its pins tell apart.
    is_xilinx = re.search(r"\.I0\s*\(", verilog) is not None
    ordered = mentioned_in(verilog, FAMILIES if is_xilinx else FAMILIES[::-1])
    chosen = {primitive.name: primitive for primitive in ordered if primitive.name not in defined}
    return "\n".join(primitive.for_simulators() for primitive in chosen.values())
