"""Truth tables and netlists: convert them, check the result, and count what it took."""

from ...circuit import Circuit
from ...collector import collector_paused
from ...diagnostics import counted
from ...spec import Spec
from ..result import Imported
from ..source import Logic
from .check import check_logic
from .conversion import convert


@collector_paused()
def import_logic(logic: Logic, name: str) -> Imported:
    circuit, findings = convert(logic, name)
    (gates, before), (neurons, after) = _gates_and_levels(logic), _neurons_and_levels(circuit)
    summary = f"{counted(gates, 'gate')} in {counted(before, 'level')} became "
    summary += f"{counted(neurons, 'neuron')} in {counted(after, 'level')}"
    if logic.latches:
        summary += f", with {counted(len(logic.latches), 'delay')}"
    figures = {"gates": gates, "gate_levels": before, "neurons": neurons, "neuron_levels": after}
    return Imported(Spec(circuit), check_logic(logic, circuit), summary, figures, tuple(findings))


def _gates_and_levels(logic: Logic) -> tuple[int, int]:
    """A table counts as an AND per distinct row and an OR per output. Plain wires do not count."""
    if logic.is_table:
        covers = [logic.rows_of(net).cubes or () for net in logic.output_nets]
        return len({cube for cover in covers for cube in cover}) + len(covers), 2
    levels: dict[str, int] = {}
    real = {net for net, gate in logic.gates.items() if gate.inverted or gate.cubes != ("1",)}
    needed = set(logic.target_nets)
    for net, gate in reversed(logic.gates.items()):
        if net in needed:
            needed.update(gate.inputs)
    for net, gate in logic.gates.items():
        if net in needed:
            levels[net] = (net in real) + max((levels.get(each, 0) for each in gate.inputs), default=0)
    return len(real & needed), max(levels.values(), default=0)


def _neurons_and_levels(circuit: Circuit) -> tuple[int, int]:
    levels = [0] * circuit.flat.size
    for stage in circuit.flat.stages:
        levels[stage.outputs[0]] = 1 + max((levels[wire] for wire in stage.sources.tolist()), default=0)
    return len(circuit.flat.stages), max(levels)
