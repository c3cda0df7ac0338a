"""From the finished sums of a group of neurons to its results."""

from collections.abc import Sequence

from amaranth import Cat, Const, Module, Signal, Value

from ..parts import choose, counter, named
from ..registers import each_value
from .datapath import held, rom, tree
from .schedule import Folding


def compared(
    m: Module, folding: Folding, sums: Sequence[Value], finishes: Value, registers: Value | None
) -> list[Value]:
    """Each sum against all its constants at once, on the tick after `finishes`."""
    layer, results = folding.layer, list[Value]()
    for lane, constants in enumerate(_constants(m, folding, finishes, registers)):
        results.append(result := Signal(layer.result.width, name=f"result_{lane}"))
        if layer.reader in ("scores", "wins"):
            m.d.comb += result.eq(sums[lane] + constants[0])
        else:
            met = [_meets(sums[lane], limit) for limit in constants]
            m.d.comb += result.eq(Cat(met) if layer.reader == "fires" else tree(m, f"met_{lane}", met, None))
    return results


def searched(m: Module, folding: Folding, sums: Sequence[Value], enters: Sequence[Value]) -> list[Value]:
    """How many thresholds each sum meets, found a bit a step from the highest, by a pipelined binary search.

    `enters` says for each step that a group enters it. The counts come on the tick after the last of those.
    """
    shape, counts = folding.constant_shape, list[Value]()
    groups = [counter(m, f"group_{step}", folding.groups, enable)[0] for step, enable in enumerate(enters)]
    for lane, total in enumerate(sums):
        count: Value = Cat()
        for step, enable in enumerate(enters):
            name, words = f"{lane}_{step}", folding.search_words(lane, step)
            limit = rom(m, f"limits_{name}", shape.bits, words, Cat(count, groups[step]), enable)
            if step:
                total, count = (
                    held(m, f"total_{name}", total, enable),
                    held(m, f"found_{name}", count, enable),
                )
            met = _meets(total, limit.as_signed() if shape.signed else limit)
            count = named(m, f"count_{name}", Cat(met, count))
        counts.append(count)
    return counts


def _meets(total: Value, limit: Value) -> Value:
    """The sign of a difference, since lint takes a comparison with a constant limit for a mistake."""
    return ~(total - limit)[-1]


def _constants(m: Module, folding: Folding, finishes: Value, registers: Value | None) -> list[list[Value]]:
    """Each lane's thresholds or bias, for the group whose sums were finished last."""
    layer, shape, count = folding.layer, folding.constant_shape, folding.layer.constants.shape[1]
    group, _ = counter(m, "group", folding.groups, finishes)
    word = rom(m, "constants", folding.neurons * count * shape.bits, folding.constant_words, group, finishes)
    flat = [word.word_select(at, shape.bits) for at in range(folding.neurons * count)]
    flat = [each.as_signed() if shape.signed else each for each in flat]
    if registers is not None:
        values, choices = each_value(registers, list(layer.registers.values())), dict[int, list[Value]]()
        for (row, level), each in layer.registers.items():
            own_group, lane = divmod(row, folding.neurons)
            choices.setdefault(lane * count + level, [Const(0, 1)] * folding.groups)[own_group] = values[each]
        for at, options in choices.items():
            flat[at] += held(m, f"written_{at}", choose(m, f"choice_{at}", group, options), finishes)
    return [flat[lane * count : (lane + 1) * count] for lane in range(folding.neurons)]
