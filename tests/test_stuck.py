from pathlib import Path

from mcp2hdl import Circuit, Layer, Neuron, list_examples, load, stuck_neurons


def test_among_too_many_inputs_to_try():
    elements = [
        Layer("h", "x", [[1] * 40] * 4, [0, 1, 40, 41]),
        Neuron("after", {"h[3]": 5, "x[0]": 1}, threshold=2),
        Neuron("cancels", {"x[0]": 1, "x[0..0]": -1}, threshold=1),
        Neuron("vetoed", excite="x[0]", veto="x[0]", threshold=1),
        Neuron("only_vetoes", veto="x[0]", threshold=0),
    ]
    assert stuck_neurons(Circuit("c", {"x": 40}, ["h"], elements)) == {
        "h[0]": True,
        "h[3]": False,
        "after": False,
        "cancels": False,
        "vetoed": False,
    }


def test_inputs_that_never_come_together():
    elements = [Neuron("not_a", veto="a", threshold=0), Neuron("y", excite=["a", "not_a"], threshold=2)]
    assert stuck_neurons(Circuit("c", ["a"], ["y"], elements)) == {"y": False}


def test_no_example_has_one():
    assert not any(stuck_neurons(load(name).circuit) for name in list_examples())


def test_build_points_them_out_and_builds_them_rightly(cli):
    neurons = 'neuron.never = {excite="a", threshold=9}\nneuron.ever = {excite="a", threshold=-9}'
    Path("stuck.toml").write_text(f'inputs = ["a"]\noutputs = ["never", "ever"]\n{neurons}')
    result = cli("build", "stuck.toml")
    assert result.exit_code == 0
    assert "'never' can never fire" in result.stderr
    assert "'ever' always fires" in result.stderr


def test_a_neuron_with_several_thresholds_is_stuck_only_if_all_are():
    layer = Layer("h", "x", [[1, 1]] * 3, [[1, 2, 9], [8, 9, 9], [0, 9, 9]], count=True)
    assert stuck_neurons(Circuit("c", {"x": 2}, ["h"], [layer])) == {"h[1]": False, "h[2]": True}
