"""Loss against threshold, for each neuron whose threshold was learned."""

from collections.abc import Sequence

from ..circuit import Neuron
from ..spec import Spec
from ..spec.circuit_tables import data_columns
from .units import Unit


def loss_curves(spec: Spec, units: Sequence[Unit]) -> dict[Unit, Sequence[tuple[int, float]]]:
    circuit, encoder = spec.circuit, spec.encoder
    curves: dict[Unit, Sequence[tuple[int, float]]] = {}
    for unit in units:
        name = unit.stage.name
        if unit.owner is not circuit or not isinstance(unit.element, Neuron):
            continue
        if name in spec.fitted:
            from ..learning import threshold_losses

            curves[unit] = threshold_losses(*spec.fitted[name], *data_columns(unit.element, circuit))
        elif encoder is not None and encoder.losses and name == (encoder.output or circuit.outputs[0]):
            curves[unit] = sorted(encoder.losses)
    return curves
