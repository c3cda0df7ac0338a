"""The learned rule in words."""

from ..diagnostics import counted, printable
from ..encoder import Categories, Cuts, IsMissing
from ..encoder.columns import column_name
from .assembly import Frame
from .model import Feature, Model, Term

_LINES = 60
_LINES_PER_CLASS = 4


def rule_in_words(model: Model, frame: Frame) -> str:
    lines = _two_classes(model, frame) if len(model.weights) == 1 else _several_classes(model, frame)
    return "\n".join(map(printable, lines))


def _label(frame: Frame, index: int) -> str:
    label = frame.labels[index]
    speaks = isinstance(label, str) and label.lower() not in ("yes", "no", "y", "n", "true", "false")
    return str(label) if speaks else f"{column_name(frame.label_column or 'label')} is {label}"


def _two_classes(model: Model, frame: Frame) -> list[str]:
    pairs, threshold = list(zip(model.terms, model.weights[0].tolist(), strict=True)), int(-model.bias[0])
    fires, otherwise = _label(frame, 1), f"otherwise {_label(frame, 0)}"
    if not pairs:
        return [f"always {_label(frame, threshold <= 0)}: no column helps"]
    counts = all(abs(weight) == 1 and _is_bit(term, frame) for term, weight in pairs)
    if sum(weight for term, weight in pairs if not (counts and isinstance(term, Feature))) < 0:
        # Patterns and points are easier to read than their opposites.
        pairs, threshold = [(term, -weight) for term, weight in pairs], 1 - threshold
        fires, otherwise = _label(frame, 0), f"otherwise {_label(frame, 1)}"
    if not counts:
        heading = f"{fires} if these add up to at least {threshold}, {otherwise}:"
        return [heading, *_points(pairs, frame, _LINES)]
    needed = threshold + sum(weight < 0 for _, weight in pairs)
    conditions = [_condition(term, frame, weight > 0) for term, weight in pairs]
    if len(pairs) == needed == 1:
        return [f"{fires} if {conditions[0]}, {otherwise}"]
    heading = f"{fires} if at least {needed} of these {len(pairs)} hold{'s' * (needed == 1)}, {otherwise}:"
    return [heading, *_shortened([f"  {condition}" for condition in conditions], _LINES)]


def _several_classes(model: Model, frame: Frame) -> list[str]:
    lines = ["the label with the highest score wins:"]
    shown = max(_LINES_PER_CLASS, _LINES // len(model.weights))
    for index, (weights, bias) in enumerate(zip(model.weights.tolist(), model.bias, strict=True)):
        pairs = [(term, weight) for term, weight in zip(model.terms, weights, strict=True) if weight]
        lines += [f"{_label(frame, index)}: starts at {bias}", *_points(pairs, frame, shown)]
    return lines


def _points(pairs: list[tuple[Term, int]], frame: Frame, most: int) -> list[str]:
    lines = [
        f"  {weight:+} " + (f"if {_condition(term, frame)}" if _is_bit(term, frame) else _amount(term, frame))
        for term, weight in sorted(pairs, key=lambda pair: -abs(pair[1]))
    ]
    return _shortened(lines, most)


def _shortened(lines: list[str], most: int) -> list[str]:
    return (
        lines if len(lines) <= most + 1 else [*lines[:most], f"  and {len(lines) - most} more, in the spec"]
    )


def _is_bit(term: Term, frame: Frame) -> bool:
    if isinstance(term, Feature):
        return bool(term.cut) or not frame.variables[term.variable].shape.is_number
    return term.parity or len(term.thresholds) == 1


def _amount(term: Term, frame: Frame) -> str:
    if not isinstance(term, Feature):
        inputs = counted(len(term.features), "input")
        return f"for each of {len(term.thresholds)} thresholds that a hidden neuron of {inputs} reaches"
    variable = frame.variables[term.variable]
    step, most = variable.grid.step * 2**term.shift, variable.shape.highest >> term.shift
    name = column_name(variable.column)
    return f"for each {step:.10g} of {name} above {variable.grid.offset:.10g}, up to {most} times"


def _condition(term: Term, frame: Frame, holds: bool = True) -> str:
    if not isinstance(term, Feature):
        parts = [_condition(each, frame, w > 0) for each, w in zip(term.features, term.weights, strict=True)]
        if term.parity:
            return f"an {'odd' if holds else 'even'} number of these hold: {', '.join(parts)}"
        return " and ".join(parts) if holds else f"not ({' and '.join(parts)})"
    variable = frame.variables[term.variable]
    name, rule, verb = column_name(variable.column), variable.rule, "is" if holds else "is not"
    if term.cut:
        return f"{name} {'<' if term.below == holds else '>='} {variable.value_at(term.cut)}"
    if isinstance(rule, Cuts):
        return f"{name} {'<=' if holds else '>'} {rule.cuts[0][0]}"
    if isinstance(rule, Categories):
        return f"{name} {verb} {rule.categories[0]}"
    return (
        f"{name} {verb} missing" if isinstance(rule, IsMissing) else f"{name} is {'yes' if holds else 'no'}"
    )
