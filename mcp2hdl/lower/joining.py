"""Start each carry chain on a cell, and let the cell that ends one chain start the next."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..netlist import FALSE, Chain, Netlist, Node, Position, Register, net_of


def join_chains(netlist: Netlist, delay: Callable[[Node], float], longest: int) -> Netlist:
    """Only chains that start about together are joined: none then needs another, or waits long for it."""
    arrival: dict[int, float] = {}
    depth: dict[int, int] = {}
    by_depth: dict[int, list[tuple[float, Node]]] = {}
    for node in netlist.nodes:
        start = max((arrival.get(net_of(each), 0) for each in node.inputs), default=0)
        level = max((depth.get(net_of(each), 0) for each in node.inputs), default=0) + 1
        by_depth.setdefault(level, []).append((start, node))
        if not isinstance(node, Register):
            for literal in node.outputs:
                arrival[net_of(literal)], depth[net_of(literal)] = start + delay(node), level
    nodes: list[Node] = []
    for level in sorted(by_depth):
        run: list[Chain] = []
        length = 0
        for _, node in by_depth[level]:
            if not isinstance(node, Chain):
                nodes.append(node)
                continue
            if run and (length + len(node.positions) > longest or run[-1].positions[-1].width):
                nodes.append(_joined(run))
                run, length = [], 0
            run.append(node)
            length += len(node.positions)
        if run:
            nodes.append(_joined(run))
    return replace(netlist, nodes=tuple(nodes))


def _joined(chains: Sequence[Chain]) -> Chain:
    inputs, positions = [FALSE], list[Position]()
    for chain in chains:
        carry_in = chain.inputs[0]
        inverted = carry_in > 1 and carry_in & 1
        feed = Position(1, 0, 0b01 if inverted else 0b10, has_total=bool(positions))
        positions[-1:] = [feed, *chain.positions]
        inputs += [carry_in ^ inverted, *chain.inputs[1:]]
    outputs = tuple(literal for chain in chains for literal in chain.outputs)
    return Chain(tuple(inputs), outputs, chains[0].source, tuple(positions), False)
