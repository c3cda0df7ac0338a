"""Which bits of which signal each column of a table holds."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ..circuit import Shape, Slice
from ..circuit.shapes import resolve, split_index
from ..diagnostics import suggestion
from ..names import legal


def column_slices(shapes: Mapping[str, Shape]) -> list[tuple[str, Slice]]:
    """The columns that are written: one per signal, or one per number where it has several."""
    columns = []
    for name, shape in shapes.items():
        if shape.is_number and shape.count > 1:
            item = Shape(1, shape.bits, shape.signed)
            columns += [(f"{name}[{n}]", Slice(name, n * item.bits, item)) for n in range(shape.count)]
        else:
            columns.append((name, Slice(name, 0, shape)))
    return columns


class Headings:
    """Finds signals by their names, by their Verilog names, or by either in another letter case."""

    def __init__(self, shapes: Mapping[str, Shape]) -> None:
        self.shapes = shapes
        self._spellings: dict[str, set[str]] = {}
        for name in shapes:
            for spelling in name.strip(), legal(name), f"'{name}":
                self._spellings.setdefault(spelling.casefold(), set()).add(name)

    def _signal(self, heading: str) -> str | None:
        if heading in self.shapes:
            return heading
        names = self._spellings.get(heading.casefold(), set())
        return next(iter(names)) if len(names) == 1 else None

    def find(self, heading: str) -> Slice | None:
        """None for a column about something else. An index out of range is an `InputError`."""
        if name := self._signal(heading):
            return Slice(name, 0, self.shapes[name])
        if (indexed := split_index(heading)) and (name := self._signal(indexed[0])):
            _, high, low, separator = indexed
            if (
                separator == ":"
                and high >= low >= 0
                and min(self.shapes[name].count, self.shapes[name].bits) == 1
            ):
                whole = self.shapes[name]  # as Verilog and waveform viewers write a port
                if high - low + 1 == whole.width and not low:
                    return Slice(name, 0, whole)
                return resolve(f"{name}[{low}..{high}]", self.shapes)
            return resolve(name + heading[len(indexed[0]) :], self.shapes)
        return None

    def knows(self, heading: str) -> bool:
        indexed = split_index(heading)
        return bool(self._signal(heading) or (indexed and self._signal(indexed[0])))


def coverage_faults(
    shapes: Mapping[str, Shape], pieces: Iterable[Slice], needed: Iterable[str], strangers: Sequence[str]
) -> list[str]:
    """Bits that two columns give, and bits of the `needed` signals that none does."""
    given = {name: np.zeros(shape.width, int) for name, shape in shapes.items()}
    for piece in pieces:
        given[str(piece.signal)][piece.bits] += 1
    faults = [f"more than one column gives {name!r}" for name, times in given.items() if times.max() > 1]
    for name in needed:
        if not given[name].all():
            shape, bit = shapes[name], int(given[name].argmin())
            item = bit // shape.bits if shape.count > 1 else bit
            missing = f"{name}[{item}]" if given[name].any() else name
            near = suggestion(missing, strangers) if len(faults) < 20 else ""
            hint = near.replace("did you mean", "is it misspelt as")
            if shape.width > 1 and f"{name}1" in strangers:
                hint = f"; a column for one bit is headed {name}[1], not {name}1"
            faults.append(f"there is no column for the input {missing!r}{hint}")
    return faults
