"""A spec's files with holes where the weights and thresholds go, which the page fills with its own."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..circuit import Element, Weighted
from ..names import legal
from ..spec import Spec
from ..spec.toml_text import key_text
from ..spec.writing import SpecWriter

_HOLE = "\0"
_HOLE_LINE = re.compile(rf"^{re.escape(key_text(_HOLE))} = (\d+)$", re.MULTILINE)
_NUMBERS = ("weights", "excite", "threshold", "thresholds")


def spec_templates(spec: Spec, form_numbers: Mapping[Weighted, int]) -> list[dict[str, Any]]:
    """Each file's `pieces` are texts, and between them the numbers of the forms that fill the holes.

    Expectations and losses are left out, since they are those of the circuit before it was changed.
    """
    writer = _Holes(legal(spec.circuit.name), form_numbers)
    encoder = spec.encoder and replace(spec.encoder, losses=None)
    text = writer.text(Spec(spec.circuit, encoder), f"Changed on the page of {spec.circuit.name}.")
    return [
        {
            "name": name,
            "pieces": [
                int(piece) if index % 2 else piece for index, piece in enumerate(_HOLE_LINE.split(content))
            ],
        }
        for name, content in {f"{writer.stem}_changed.toml": text, **writer.beside}.items()
    ]


class _Holes(SpecWriter):
    def __init__(self, stem: str, form_numbers: Mapping[Weighted, int]) -> None:
        super().__init__(stem, math.inf)
        self.form_numbers = form_numbers

    def table(self, element: Element) -> dict[str, Any]:
        table = super().table(element)
        if not isinstance(element, Weighted):
            return table
        kept = {key: value for key, value in table.items() if key not in _NUMBERS}
        return kept | {_HOLE: self.form_numbers[element]}
