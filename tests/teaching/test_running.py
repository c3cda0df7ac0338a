"""What the page shows, against the reference model."""

import numpy as np
import pytest

from mcp2hdl import Circuit, Delay, Layer, Neuron, Shape, Trace, Winner, evaluate, load, table
from mcp2hdl.reference import Reference
from tests.random_circuits import random_circuit, random_inputs
from tests.teaching.reading import rows_of, switch, table_rows, walk, waveform


def every_row(circuit):
    rows = table(circuit)
    return Trace(circuit.inputs, rows.bits, len(rows))


@pytest.mark.parametrize("name", ["movie", "xor", "full_adder", "not", "phone"])
def test_every_row_of_a_small_circuit(visit, name):
    circuit = load(name).circuit
    page, inputs = visit(name), every_row(circuit)
    assert table_rows(page) == rows_of(table(circuit))
    seen = walk(page, circuit, inputs)
    assert [row["outputs"] for row in seen] == rows_of(evaluate(circuit, inputs))
    assert [row["row"] for row in seen] == rows_of(table(circuit))
    for row in seen:  # the page opens at the neuron of the first output
        assert row["classic"] == row["gates"] == row["verilog"][-1:] == row["outputs"][:1]


@pytest.mark.parametrize("name", ["comparator", "ripple_adder", "bars", "latch", "counter", "heat_illusion"])
def test_the_table_is_that_of_the_command(visit, name):
    assert table_rows(visit(name)) == rows_of(table(name))


@pytest.mark.parametrize("seed", (0, 1, 2, 5))
def test_random_circuits(visit, seed):
    circuit = random_circuit(seed, clocked=seed % 2 == 1)
    inputs = random_inputs(circuit, 12, seed)
    seen = walk(visit(circuit), circuit, inputs)
    assert [row["outputs"] for row in seen] == rows_of(evaluate(circuit, inputs))


def test_the_three_views_agree_for_each_neuron(visit):
    weights = [[3, -5, 0, 1, 2], [-1, -1, -1, 0, 0], [0, 0, 6, 7, -3], [1, 1, 1, 1, 1]]
    inputs = {"x": 4, "v": Shape(bits=3, signed=True), "stop": 1}
    circuit = Circuit("views", inputs, ["h"], [Layer("h", ["x", "v"], weights, [1, -1, 4, 3], "stop")])
    page, rows = visit(circuit), random_inputs(circuit, 16)
    wires = (model := Reference(circuit)).settle(rows.matrix().T, np.zeros((0, 1), np.uint8))
    sums, fires = model.sums(circuit.flat.stages[0], wires), evaluate(circuit, rows).items("h")
    for neuron in range(4):
        page.select_option("#picker", label=f"h[{neuron}]")
        assert 0 < fires[:, neuron].sum() < len(rows)
        for tick, row in enumerate(walk(page, circuit, rows)):
            assert row["sum"] == row["verilog"][-3:-2] == [sums[neuron, tick]]
            assert row["classic"] == row["gates"] == row["verilog"][-1:] == [fires[tick, neuron]]


def test_numbers_past_the_browsers_own_are_exact(visit):
    neuron = Neuron("y", {"a": 2**70, "b": 1}, threshold=2**70 + 1)
    circuit = Circuit("huge", ["a", "b"], ["y"], [neuron])
    seen = walk(visit(circuit), circuit, every_row(circuit))
    assert [row["sum"] + row["gates"] for row in seen] == [[0, 0], [1, 0], [2**70, 0], [2**70 + 1, 1]]
    assert [row["outputs"] for row in seen] == [[0], [0], [0], [1]]


def test_clicks_reach_the_sum_and_the_veto(visit):
    page = visit("movie")
    switch(page, "scifi")
    page.locator("#overview .input", has_text="nolan").click()
    assert page.inner_text("#verdict").endswith("= 2 ≥ 1\nSo go fires.")
    page.locator("#classic").get_by_role("button", name="sick").click()
    assert "But sick vetoes" in page.inner_text("#verdict")
    assert page.text_content("#overview .soma .test") == "vetoed"
    page.locator("#table tbody tr").nth(8).click()
    assert page.locator('#inputs [aria-pressed="true"] span').all_text_contents() == ["rain"]


def test_the_illusion_of_heat_step_by_step(visit):
    page = visit("heat_illusion")
    switch(page, "cold")
    page.click("#step")
    switch(page, "cold")
    for _ in range(5):
        page.click("#step")
    assert waveform(page)["heat"] == [0, 0, 0, 1, 0, 0, 0]
    page.get_by_role("button", name="a longer touch of cold").click()
    lanes = waveform(page)
    assert (lanes["heat"], lanes["felt_cold"]) == ([0, 0, 0, 0, 0, 1, 0], [0, 0, 1, 1, 0, 0, 0])


def test_reset_and_starting_over(visit):
    page = visit("counter")
    switch(page, "enable")
    for button in ["step", "step", "step", "reset", "step"]:
        page.click(f"#{button}")
    assert waveform(page) == {"rst": [0, 0, 0, 1, 0, 0], "enable": [1] * 6, "count": [0, 1, 2, 3, 0, 1]}
    page.click("#restart")
    assert waveform(page)["count"] == [0]


def test_a_circuit_without_neurons(visit):
    circuit = Circuit("wire", {"a": 2}, ["d"], [Delay("d", "a", 2)])
    inputs = random_inputs(circuit, 6)
    page = visit(circuit)
    assert [row["outputs"] for row in walk(page, circuit, inputs)] == rows_of(evaluate(circuit, inputs))
    assert page.is_hidden("#inside")


def test_a_learned_neuron_has_its_features_labels_and_losses(visit):
    spec = load("breast_cancer")
    page = visit("breast_cancer")
    features = [spec.encoder.describe(port, Shape())[0].replace("<=", "≤") for port in spec.circuit.inputs]
    assert page.locator("#inputs .switch span").all_text_contents() == features
    page.get_by_role("button", name="All 1").click()
    for off, feature in enumerate(features[:4], 1):
        switch(page, feature)
        inputs = Trace.from_matrix(spec.circuit.inputs, (np.arange(30) >= off).astype(np.uint8)[None])
        assert [page.inner_text("#outputs i")] == spec.encoder.decode(evaluate(spec.circuit, inputs))
    assert page.locator("#loss circle").count() == len(spec.encoder.losses)
    page.locator("#loss .frame").click(position={"x": 150, "y": 60}, force=True)
    threshold = int(page.get_by_label("Threshold, as a number").input_value())
    assert 0 < threshold < 28
    assert f"training rows is {dict(spec.encoder.losses)[threshold]}." in page.inner_text("#loss-note")


def test_a_threshold_that_names_a_data_file_has_its_losses(visit):
    assert "At threshold 3, the loss on the training rows is 1." in visit("phone").inner_text("#loss-note")


def test_a_large_network_is_summed_up_and_still_runs(visit):
    rng = np.random.default_rng(0)
    hidden = Layer("hidden", "x", rng.choice([-1, 1], (64, 784)), 0)
    digit = Winner("digit", "hidden", rng.choice([-1, 1], (10, 64)))
    circuit = Circuit("net", {"x": 784}, ["digit"], [hidden, digit])
    page = visit(circuit)
    assert page.locator("#overview .node").count() == 4
    page.get_by_role("button", name="Random").click()
    bits = [int(text) for text in page.locator("#inputs .bit").all_text_contents()]
    wanted = evaluate(circuit, Trace.from_values(circuit.inputs, {"x": [bits]}), ["hidden", "digit"])
    assert page.text_content("#overview .tally") == f"{wanted.items('hidden').sum()} firing"
    assert page.inner_text("#outputs b") == str(wanted["digit"][0])
    page.select_option("#picker", label="digit[0]")
    assert page.is_hidden("#gates")
    page.click("#unfold")
    assert page.is_visible("#gates .offset")
    assert page.text_content("#gates .offset .test")[2:] == page.text_content("#classic .sum text")[2:]
