"""Write parts out in place, and put nodes in the order in which signals flow."""

import graphlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import TypeVar

from ..netlist import Instance, Literal, Netlist, Node, Register, Word, net_of
from .elaborate import Nets

N = TypeVar("N", bound=Node)


def flatten(netlist: Netlist) -> Netlist:
    nets = Nets(netlist.size)
    nodes: list[Node] = []
    wires: dict[str, Word] = {}
    results: dict[tuple[str, str], tuple[Literal | None, ...]] = {}

    def inline(module: Netlist, offset: int, path: str, scope: str) -> None:
        def moved(word: Sequence[Literal]) -> Word:
            return tuple(literal + offset if net_of(literal) else literal for literal in word)

        wires.update((scope + name, moved(word)) for name, word in module.wires.items())
        for (name, reader), word in module.results.items():
            results[path + name, reader] = moved([literal for literal in word if literal is not None])
        for node in module.nodes:
            if not isinstance(node, Instance):
                nodes.append(
                    replace(
                        node,
                        inputs=moved(node.inputs),
                        outputs=moved(node.outputs),
                        source=path + node.source,
                    )
                )
                continue
            inner = node.netlist
            start = nets.fresh(inner.size)[0]
            inputs, outputs = (
                tuple(literal + start if net_of(literal) else literal for literal in chain(*ports.values()))
                for ports in (inner.inputs, inner.outputs)
            )
            nets.join(inputs, moved(node.inputs))
            nets.join(moved(node.outputs), outputs)
            inline(inner, start, f"{path}{node.source}.", f"{scope}{node.label}.")

    inline(netlist, 0, "", "")
    ordered = tuple(chain(*levels([node.rewired(nets.real) for node in nodes])))
    stored: dict[str, list[Literal]] = {}
    for node in nodes:
        if isinstance(node, Register):
            stored.setdefault(node.source, []).append(node.outputs[0])
    return Netlist(
        netlist.name,
        nets.size,
        netlist.inputs,
        nets.real_words(netlist.outputs),
        ordered,
        results={
            key: tuple(nets.real(each) for each in word if each is not None) for key, word in results.items()
        },
        stored={name: tuple(word) for name, word in stored.items()},
        wires=nets.real_words(wires),
    )


def dependencies(nodes: Sequence[Node]) -> graphlib.TopologicalSorter[int]:
    """Each node's index, after those of its drivers. Nothing waits for a register."""
    driver = {
        net_of(literal): index
        for index, node in enumerate(nodes)
        if not isinstance(node, Register)
        for literal in node.outputs
    }
    sorter: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
    for index, node in enumerate(nodes):
        sorter.add(index, *{driver[net] for literal in node.inputs if (net := literal >> 1) in driver})
    return sorter


def levels(nodes: Sequence[N]) -> list[list[N]]:
    """Each node in the first list after those of its drivers."""
    sorter = dependencies(nodes)
    sorter.prepare()
    found = []
    while ready := sorted(sorter.get_ready()):
        found.append([nodes[index] for index in ready])
        sorter.done(*ready)
    return found
