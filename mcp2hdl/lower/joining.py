"""Start each carry chain on a cell, and let the cell that ends one chain start the next."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from ..netlist import FALSE, Chain, Netlist, Node, Position, Register
from ..targets import Target
from .flatten import levels


def join_chains(netlist: Netlist, target: Target, longest: int) -> Netlist:
    """Only chains of one level and one pipeline stage are joined: none then needs another, or waits long."""
    nodes: list[Node] = []
    for is_register, stage in groupby(
        netlist.nodes, key=lambda node: isinstance(node, Register) and node.pipeline
    ):
        for level in [list(stage)] if is_register else levels(list(stage)):
            nodes += [node for node in level if not isinstance(node, Chain)]
            chains = [node for node in level if isinstance(node, Chain)]
            nodes += [_joined(run, target) for run in _runs(chains, longest)]
    return replace(netlist, nodes=tuple(nodes))


def _runs(chains: Sequence[Chain], longest: int) -> list[list[Chain]]:
    """Neighbours stay together, since they read the same bits. A run ends, if it can, on a whole primitive."""
    runs: list[list[Chain]] = []
    length = 0
    for chain in chains:
        is_full = length + len(chain.positions) > (longest if length % 2 == 0 else 1.25 * longest)
        if not runs or is_full or runs[-1][-1].positions[-1].width:
            runs.append([])
            length = 0
        runs[-1].append(chain)
        length += len(chain.positions)
    return runs


def _joined(chains: Sequence[Chain], target: Target) -> Chain:
    inputs, positions = [FALSE], list[Position]()
    for chain in chains:
        carry_in = chain.inputs[0]
        inverted = carry_in > 1 and carry_in & 1
        feed = Position(1, 0, 0b01 if inverted else 0b10, has_total=bool(positions))
        positions[-1:] = [feed, *chain.positions]
        inputs += [carry_in ^ inverted, *chain.inputs[1:]]
    outputs = tuple(literal for chain in chains for literal in chain.outputs)
    # nextpnr ends every chain with a primitive of its own, which can bring the last carry out.
    spare = not positions[-1].width and len(positions) % target.places_per_cell == 1
    return Chain(tuple(inputs), outputs, chains[0].source, tuple(positions[: len(positions) - spare]), spare)
