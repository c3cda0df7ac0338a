"""From a circuit to a netlist, by a list of passes."""

import re
from functools import cache, partial

from ..circuit import Circuit
from ..names import PortNames, port_names
from ..netlist import Hardware
from ..options import Options
from ..targets import TARGETS, Target
from .comparisons import Comparer
from .compress import Compressor
from .cost import area, delay
from .elaborate import elaborate
from .flatten import flatten
from .goals import GOALS, Goal
from .joining import join_chains
from .level import Level
from .lodging import lodge_luts
from .logic import Logic
from .mapping import family_cells, portable_cells
from .planning import Planner
from .sharing import Sharer
from .textbook import textbook
from .tuned import tune

__all__ = ["area", "lower"]


@cache
def _comparer(target: Target, goal: Goal) -> Comparer:
    """Kept between calls, for the plans that it remembers."""
    return Comparer(Planner(target, goal))


def lower(circuit: Circuit, options: Options | None = None) -> Hardware:
    options = options or Options()
    target, goal, ports = TARGETS[options.target], GOALS[options.goal], port_names(circuit, options)
    if options.textbook:
        cells = textbook(circuit, ports, options)
        hints = flatten(cells)
    else:
        logic = Logic(target)
        compressor = Compressor(logic, _comparer(target, goal))
        sharer = Sharer(compressor, goal, options.effort)
        hints = tune(flatten(elaborate(circuit)), logic, partial(Level, compressor, sharer))
        cells = family_cells(hints, logic) if target.styles else portable_cells(hints)
    latency = 0
    if options.pipelined:
        from .pipeline import pipeline

        cells, latency = pipeline(hints if options.textbook else cells, options, partial(delay, target))
    if target.ends == "joined":
        # A rate that was asked for is not traded for area.
        stretch = min(goal.stretch, Goal.stretch) if options.megahertz else goal.stretch
        cells = join_chains(cells, target, stretch)
    elif target.ends == "lodged":
        cells = lodge_luts(cells)
    return Hardware(circuit, options, ports, hints, cells, latency, _free_prefix(ports))


def _free_prefix(ports: PortNames) -> str:
    """A start for the names of internal wires that no port has."""
    names, prefix = [ports.module, *ports.inputs.values(), *ports.outputs.values()], "n"
    while any(re.match(rf"{prefix}\d", name) for name in names):
        prefix += "n"
    return prefix
