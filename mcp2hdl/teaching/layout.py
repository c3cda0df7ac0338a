"""Boxes and wires, placed from left to right by Graphviz.

Graphviz gets sizes and never text, so a picture does not depend on the machine's fonts.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from .markup import tag

_MARGIN = 8
_MOST_WIRES_PERFECTED = 250  # past this, Graphviz's search for the shortest wires takes many seconds
_POINTS_PER_INCH = 72


@dataclass(frozen=True, eq=False)
class Box:
    """`body` is SVG with its origin at the top left. Wires meet the sides at the heights in `pins`.

    Wires meet a box without pins anywhere on its `shape`. `rank` may be "source" or "sink".
    """

    width: int
    height: int
    body: str
    pins: tuple[int, ...] = ()
    attributes: Mapping[str, object] = field(default_factory=dict)
    rank: str = ""
    shape: str = "ellipse"


@dataclass(frozen=True)
class Wire:
    """Each end is a box and the height of a pin, or None. `tip` is "", "arrow" or "ring".

    `rider` is a box on the middle of the wire, for which the layout makes no room.
    """

    start: tuple[Box, int | None]
    end: tuple[Box, int | None]
    attributes: Mapping[str, object] = field(default_factory=dict)
    tip: str = ""
    length: int = 1
    rider: Box | None = None


@dataclass
class Diagram:
    """`gaps` are those between the boxes of a column, and between columns."""

    title: str
    gaps: tuple[int, int]
    boxes: list[Box] = field(default_factory=list)
    wires: list[Wire] = field(default_factory=list)

    def add(self, box: Box) -> Box:
        self.boxes.append(box)
        return box

    def svg(self, style: str = "") -> str:
        """With a `style`, the picture stands alone."""
        import pygraphviz

        graph = pygraphviz.AGraph(string=self._dot())
        graph.layout("dot")
        width, height = map(float, graph.graph_attr["bb"].split(",")[2:])

        def point(position: str) -> complex:
            x, y = map(float, position.split(","))
            return complex(x + _MARGIN, height - y + _MARGIN)

        routes = {int(edge.attr["id"]): edge.attr["pos"].split() for edge in graph.edges()}
        parts = [_wire(wire, list(map(point, routes[index]))) for index, wire in enumerate(self.wires)]
        for index, box in enumerate(self.boxes):
            parts.append(_placed(box, point(graph.get_node(index).attr["pos"])))
        graph.close()
        size = math.ceil(width) + 2 * _MARGIN, math.ceil(height) + 2 * _MARGIN
        paper = tag("style", style) + tag("rect", kind="paper", width=size[0], height=size[1])
        return tag(
            "svg",
            (paper if style else "") + "".join(parts),
            xmlns="http://www.w3.org/2000/svg" if style else None,
            kind="diagram",
            viewBox=(0, 0, *size),
            width=size[0],
            height=size[1],
            style=None if style else f"--width: {size[0]}; --height: {size[1]}",
            role="img" if style else "group",
            aria_label=self.title,
        )

    def _dot(self) -> str:
        numbers = {box: index for index, box in enumerate(self.boxes)}
        within, between = (gap / _POINTS_PER_INCH for gap in self.gaps)
        lines = [f'rankdir=LR; nodesep={within}; ranksep={between}; edge [dir=none]; node [label=""]']
        if len(self.wires) > _MOST_WIRES_PERFECTED:
            lines.append("nslimit=1; mclimit=0.3")
        lines += [f"{index} [{_outline(box)}]" for box, index in numbers.items()]
        for rank in "source", "sink":
            lines.append(f"{{rank={rank}; {' '.join(str(numbers[b]) for b in numbers if b.rank == rank)}}}")
        for index, wire in enumerate(self.wires):
            start, end = (
                f"{numbers[box]}" + ("" if pin is None else f":p{pin}:{side}")
                for (box, pin), side in ((wire.start, "e"), (wire.end, "w"))
            )
            lines.append(f"{start} -> {end} [id={index}, minlen={wire.length}]")
        return "digraph {\n" + "\n".join(lines) + "\n}"


def _outline(box: Box) -> str:
    """Graphviz has pins only on the cells of a table, so each pin is a thin row."""
    if not box.pins:
        width, height = box.width / _POINTS_PER_INCH, box.height / _POINTS_PER_INCH
        return f"shape={box.shape}, fixedsize=true, width={width}, height={height}"
    cells, top = [], 0
    for pin in sorted(set(box.pins)):
        cells += [("", pin - 1 - top), (f'port="p{pin}"', 2)]
        top = pin + 1
    rows = "".join(
        f'<tr><td {port} width="{box.width}" height="{height}"></td></tr>'
        for port, height in [*cells, ("", box.height - top)]
        if height > 0
    )
    return f'shape=plain, label=<<table border="0" cellpadding="0" cellspacing="0">{rows}</table>>'


def _xy(point: complex) -> str:
    return f"{point.real:.0f},{point.imag:.0f}"


def _placed(box: Box, centre: complex) -> str:
    corner = centre - complex(box.width, box.height) / 2
    return tag("g", box.body, transform=f"translate({_xy(corner)})", **box.attributes)


def _middle(points: list[complex]) -> complex:
    """Of a run of cubic curves: the joint at its centre, or else halfway along the central curve."""
    centre = len(points) // 2
    if len(points) % 2:
        return points[centre]
    a, b, c, d = points[centre - 2 : centre + 2]
    return (a + 3 * b + 3 * c + d) / 8


def _wire(wire: Wire, points: list[complex]) -> str:
    end = points[-1]
    heading = next((end - point for point in reversed(points) if abs(end - point) > 6), 1)
    heading /= abs(heading)
    tip = ""
    if wire.tip == "arrow":
        corners = (end, end - heading * (10 + 4.5j), end - heading * (10 - 4.5j))
        tip = tag("polygon", kind="tip", points=tuple(map(_xy, corners)))
    elif wire.tip == "ring":
        centre = end - 6 * heading
        tip = tag("circle", kind="ring", cx=centre.real, cy=centre.imag, r=5.5)
    if tip:
        points[-1] = end - 6 * heading
    path = tag("path", d=f"M{_xy(points[0])}C{' '.join(map(_xy, points[1:]))}")
    rider = "" if wire.rider is None else _placed(wire.rider, _middle(points))
    return tag("g", path + tip, **{"kind": "wire", **wire.attributes}) + rider
