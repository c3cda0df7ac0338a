from dataclasses import replace

import pytest

from mcp2hdl import Circuit, Delay, Neuron
from mcp2hdl.importers.formats import read_logic
from mcp2hdl.importers.logic.check import check_logic


@pytest.fixture
def checked(tmp_path):
    def run(name, text, *elements):
        (tmp_path / name).write_text(text)
        logic = read_logic(tmp_path / name, None, (), {})
        return check_logic(logic, Circuit("x", logic.inputs, list(logic.outputs), elements))

    return run


def test_only_the_rows_that_the_source_cares_about_count(checked):
    either = Neuron("z0", excite=["x0", "x1"], threshold=1)
    assert checked("x.pla", ".i 2\n.o 1\n01 1\n10 1\n11 -\n", either).strength == "exhaustive"
    assert "x0=1 x1=1" in checked("x.pla", ".i 2\n.o 1\n01 1\n10 1\n", either).detail


@pytest.mark.parametrize(("threshold", "strength"), [(39, "failed"), (40, "sampled"), (41, "failed")])
def test_sampling_reaches_a_wide_and(checked, threshold, strength):
    neuron = Neuron("z0", {f"x{index}": (1, -1)[index % 2] for index in range(80)}, threshold=threshold)
    assert checked("x.pla", ".i 80\n.o 1\n" + "10" * 40 + " 1\n", neuron).strength == strength


def test_latches_must_start_and_move_alike(checked):
    text, delay = ".inputs a b\n.outputs q\n.latch a q 1\n", Delay("q", "a", 1)
    assert checked("x.blif", text, delay).passed
    assert not checked("x.blif", text, replace(delay, init=0)).passed
    assert not checked("x.blif", text, replace(delay, sources="b")).passed
