"""Verilog text to `Gates`."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from ..collector import collector_paused
from ..diagnostics import InputError, Problem
from .gates import Gates
from .hierarchy import Hierarchy
from .primitives import mentioned_in
from .simplify import simplify
from .source import without_testbenches
from .template import Template
from .yosys import Json, NeedsFullYosys, elaborate, parse

MAX_CHARACTERS = 500_000_000


@collector_paused()
def read_verilog(
    verilog: str,
    top: str | None = None,
    file: Path | str = "the Verilog",
    ports: Collection[str] = (),
    edit: Callable[[dict[str, Json], str], None] | None = None,
) -> Gates:
    """Read the module `top`. Without one of that name, read the outermost with the most of `ports`.

    No other file is read, whatever the text asks for. `file` is only for messages. `edit` may change
    Yosys's modules, given the name of the top one, before they become gates.
    """
    if len(verilog) > MAX_CHARACTERS:
        raise InputError(Problem(f"this is over the limit of {MAX_CHARACTERS:,} characters", file))
    verilog = without_testbenches(verilog, top)
    primitives = mentioned_in(verilog)
    library = "".join(primitive.with_parameters_as_ports() for primitive in primitives)

    def compiled(modules: dict[str, Json], top: str) -> Template:
        if edit is not None:
            edit(modules, top)
        return Hierarchy(modules, primitives, file).template(top)

    try:
        modules = parse(verilog, library, file)
        aliases = {primitive.alias for primitive in primitives}
        top = _top({name: each for name, each in modules.items() if name not in aliases}, top, ports, file)
        try:
            template = compiled(modules, top)
        except NeedsFullYosys as need:
            template = compiled(elaborate(verilog, library, file, top, str(need)), top)
        del modules
        return simplify(top, template)
    except NeedsFullYosys as need:
        raise InputError(Problem(f"this file {need}, in a way that cannot be read", file)) from None


def _top(modules: Mapping[str, Json], wanted: str | None, ports: Collection[str], file: Path | str) -> str:
    if wanted is not None and wanted in modules:
        return wanted
    if not modules:
        raise InputError(Problem("there is no module in this file", file))
    # A testbench has no ports, and what it instantiates still counts as outermost.
    designs = {name: module for name, module in modules.items() if module["ports"]} or modules
    inner = {cell["type"].rpartition(":")[2] for each in designs.values() for cell in each["cells"].values()}
    merit = {name: (name not in inner, len(designs[name]["ports"].keys() & ports)) for name in designs}
    best = [name for name in designs if merit[name] == max(merit.values())]
    if len(best) > 1:
        remedy = f"name one of them {wanted}" if wanted else "keep one"
        raise InputError(Problem(f"any of {', '.join(best[:8])} could be the top module; {remedy}", file))
    return best[0]
