"""From gates and tables to threshold logic."""

from collections.abc import Iterator, Sequence

from ...circuit import Circuit
from ...threshold_functions import Contradiction, Weights
from ..lines import Line
from ..result import Finding
from ..source import Logic
from .counting import by_count, on_other_outputs
from .cuts import Cuts
from .deciding import decide_listed, study
from .function import Function
from .graph import FALSE, Graph
from .mapping import map_to_neurons
from .naming import to_circuit
from .network import Network
from .structures import Cover, add_gate, count_literals, cubes_of, decision_tree, short_cover, two_levels

_MAX_LITERALS = 2_000_000
_MAX_NODES_TO_COMPARE = 6_000


def convert(logic: Logic, name: str) -> tuple[Circuit, list[Finding]]:
    sources, graph = logic.source_nets, Graph(len(logic.source_nets))
    listed = decide_listed(logic)
    unneeded = {net for net, answer in listed.items() if isinstance(answer, Weights)}
    unneeded |= {logic.free[net] for net in listed if net in logic.free}
    if sum(count_literals(gate) for net, gate in logic.gates.items() if net not in unneeded) > _MAX_LITERALS:
        Line(logic.file).fail(f"the gates and rows have more literals than the limit of {_MAX_LITERALS:,}")
    nets = _add_gates(graph, logic, unneeded, factor=True)
    functions = _functions(graph, logic, nets, listed)
    structures, covers = [[nets[net] for net in logic.target_nets]], []
    if logic.is_table:
        flat = _add_gates(graph, logic, unneeded | {*logic.free.values()}, factor=False)
        structures.append([flat[net] for net in logic.target_nets])
        literals, gates = [nets[net] for net in sources], map(logic.rows_of, logic.target_nets)
        covers = [(cubes_of(gate, literals), int(gate.inverted)) for gate in gates]
    network = _smallest_network(graph, functions, structures, covers)
    findings = [
        Finding(
            net,
            tuple(sources[node - 1] for node in function.support),
            function.answer or _as_built(network, root, function.support),
        )
        for net, function, root in zip(logic.output_nets, functions, network.roots, strict=False)
    ]
    return to_circuit(name, logic, network, nets), findings


def _functions(
    graph: Graph, logic: Logic, nets: dict[str, int], listed: dict[str, Weights | Contradiction | None]
) -> list[Function]:
    """One for each target, with its answer. `listed` has those that are known already."""
    frees = [nets[logic.free[net]] if net in logic.free else FALSE for net in logic.output_nets]
    frees += [FALSE] * len(logic.latches)
    wanted = [
        (FALSE, FALSE)
        if net in listed
        else (graph.both(nets[net], free ^ 1), graph.both(nets[net] ^ 1, free ^ 1))
        for net, free in zip(logic.target_nets, frees, strict=True)
    ]
    every_input = list(range(1, graph.inputs + 1))
    return [
        Function(FALSE, FALSE, every_input, answer=listed[net]) if net in listed else function
        for net, function in zip(logic.target_nets, study(graph, wanted), strict=True)
    ]


def _as_built(network: Network, root: int, support: list[int]) -> Weights | None:
    """Merging can make one neuron of an output that was too wide to search."""
    unit = network.units.get(root >> 1)
    if unit is None or max(unit.nodes, default=0) > network.inputs:
        return None
    unit = unit.inverted() if root & 1 else unit
    weights = dict(unit.terms)
    return Weights(tuple(weights.get(node, 0) for node in support), unit.threshold, is_smallest=unit.is_plain)


def _add_gates(graph: Graph, logic: Logic, unneeded: set[str], factor: bool) -> dict[str, int]:
    nets = {net: 2 * node for node, net in enumerate(logic.source_nets, 1)}
    for net, gate in logic.gates.items():
        nets[net] = (
            FALSE if net in unneeded else add_gate(graph, gate, [nets[each] for each in gate.inputs], factor)
        )
    return nets


def _smallest_network(
    graph: Graph, functions: list[Function], structures: list[list[int]], covers: Sequence[Cover]
) -> Network:
    """Which structure gives the fewest neurons shows only after mapping, so try those that look near.

    `covers` are the rows of a table. A neuron for each is the most that it may take.
    """
    single = {
        index: graph.unit(function.literals, function.answer)
        for index, function in enumerate(functions)
        if isinstance(function.answer, Weights)
    }
    summed = on_other_outputs(graph, functions)
    for index, function in enumerate(functions):
        if index not in single and index not in summed and (literal := by_count(graph, function)) is not None:
            summed[index] = literal
    done = single | summed
    if len(graph.nodes) < 10 * _MAX_NODES_TO_COMPARE:
        structures += _from_tables(graph, functions, structures[0], done)
    candidates = [tuple(done.get(index, each) for index, each in enumerate(roots)) for roots in structures]
    candidates.append(tuple(single.get(index, each) for index, each in enumerate(structures[0])))
    sizes = {roots: len(graph.cone(roots)) for roots in candidates}
    least = min(sizes.values())
    limit = max(least, min(3 * least + 200, _MAX_NODES_TO_COMPARE))
    shared = None if covers else Cuts()  # a netlist's structures differ only in its narrow outputs
    networks = [
        map_to_neurons(graph, roots, shared or Cuts()) for roots, size in sizes.items() if size <= limit
    ]
    if covers and len(done) < len(covers):
        roots = [
            done[index] if index in done else two_levels(graph, cover) for index, cover in enumerate(covers)
        ]
        # Merging seldom halves a cover, so a far longer one is not worth the time.
        if len(graph.cone(roots)) - graph.inputs < 2 * min(len(each.units) for each in networks):
            networks.append(map_to_neurons(graph, roots, Cuts()))
    for network in networks:
        network.merge()
    return min(networks, key=Network.cost)


def _from_tables(
    graph: Graph, functions: list[Function], given: list[int], done: dict[int, int]
) -> Iterator[list[int]]:
    """Structures that forget the source's, and use its don't-cares."""
    flat, factored, trees = list(given), list(given), list(given)
    for index, function in enumerate(functions):
        if function.tables is None or index in done:
            continue
        (on, off), literals = function.tables, function.literals
        trees[index] = decision_tree(graph, on, literals)
        covers = [(short_cover(on, off, literals), 0), (short_cover(off, on, literals), 1)]
        if found := [(cubes, inverted) for cubes, inverted in covers if cubes is not None]:
            cubes, inverted = min(found, key=lambda cover: sum(map(len, cover[0])))
            flat[index], factored[index] = graph.flat(cubes) ^ inverted, graph.factored(cubes) ^ inverted
    yield from (flat, factored, trees)
