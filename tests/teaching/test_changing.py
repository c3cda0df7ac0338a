"""Thresholds and weights changed on the page, and the spec that comes of it."""

from dataclasses import replace

import pytest

from mcp2hdl import Circuit, Options, evaluate, load, table, to_verilog
from tests.random_circuits import random_circuit, random_inputs
from tests.teaching.reading import copied_spec, rows_of, switch, table_rows, walk, waveform

THRESHOLD = "Threshold, as a number"


def changed(circuit, name, **changes):
    elements = [replace(each, **changes) if each.name == name else each for each in circuit.elements]
    return Circuit(circuit.name, circuit.inputs, circuit.outputs, elements, circuit.timing)


def test_dragging_the_threshold_turns_and_into_or(visit, tmp_path):
    page = visit("and")
    assert page.is_hidden("#changed")
    page.get_by_role("slider").scroll_into_view_if_needed()
    box = page.get_by_role("slider").bounding_box()
    for share, press in (2 / 3, page.mouse.down), (1 / 3, page.mouse.up):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
        press()
    assert table_rows(page) == rows_of(table("or"))
    assert page.locator("#table .differs").count() == 2
    assert "differs from the spec" in page.inner_text("#changed")
    assert "2 → 1 · 2 of 4 rows changed" in page.inner_text("#changed")
    path = copied_spec(page, tmp_path)
    assert page.evaluate("navigator.clipboard.readText()") == path.read_text(encoding="utf-8")
    assert rows_of(table(path)) == rows_of(table("or"))
    assert not load(path).expectations
    page.click("#undo")
    assert page.is_hidden("#changed")
    assert table_rows(page) == rows_of(table("and"))


def test_the_gates_and_the_verilog_follow_the_threshold(visit):
    circuit = load("comparator").circuit
    page, inputs = visit("comparator"), random_inputs(circuit, 12)
    for threshold in -16, -3, 9, 16:
        page.get_by_label(THRESHOLD).fill(str(threshold))
        wanted = changed(circuit, "greater", threshold=threshold)
        seen, fires = walk(page, circuit, inputs), evaluate(wanted, inputs)["greater"].tolist()
        assert [row["gates"][0] for row in seen] == fires
        if abs(threshold) == 16:  # the compiler would write a constant
            assert page.is_visible("#verilog-stale")
            continue
        assert [row["verilog"][-1] for row in seen] == fires
        assert page.locator("#verilog code").last.inner_text() in to_verilog(wanted, Options(textbook=True))


def test_a_changed_weight_marks_what_was_compiled_before(visit):
    page = visit("movie")
    page.get_by_label("Lower the weight of rain").click()
    wanted = changed(load("movie").circuit, "go", weights={"scifi": 1, "nolan": 1, "rain": -2})
    assert table_rows(page) == rows_of(table(wanted))
    assert page.text_content("#overview .weight.edited") == "\N{MINUS SIGN}2"
    assert page.is_visible("#gates-stale") and page.is_visible("#verilog-stale")
    page.get_by_label("Raise the weight of rain").click()
    assert page.is_hidden("#changed") and page.is_hidden("#gates-stale")


def test_a_change_in_a_part_reaches_every_copy_and_the_past(visit, tmp_path):
    page = visit("counter")
    switch(page, "enable")
    for _ in range(4):
        page.click("#step")
    page.get_by_label(THRESHOLD).fill("1")
    circuit = load(copied_spec(page, tmp_path)).circuit
    assert table_rows(page) == rows_of(table(circuit)) != rows_of(table("counter"))
    following = {row[1]: row[2] for row in rows_of(table(circuit)) if row[0]}
    counts = waveform(page)["count"]
    assert counts[1:] == [following[count] for count in counts[:-1]] != [1, 2, 3, 4]


@pytest.mark.parametrize("seed", (21, 23))
def test_the_copied_spec_does_what_the_page_does(visit, tmp_path, seed):
    circuit = random_circuit(seed)
    page, inputs = visit(circuit), random_inputs(circuit, 8, seed)
    edits = page.evaluate(
        """() => [...picker.options].flatMap((option) => {
          picker.value = option.value;
          picker.dispatchEvent(new Event("change"));
          return [...document.querySelectorAll("#classic-view [type=number]")].slice(0, 2).map((field) => {
            field.stepDown();
            return field.dispatchEvent(new Event("input"));
          });
        }).length"""
    )
    copy = load(copied_spec(page, tmp_path)).circuit
    assert edits and copy != circuit
    assert [row["outputs"] for row in walk(page, circuit, inputs)] == rows_of(evaluate(copy, inputs))


def test_a_learned_spec_keeps_its_encoder(visit, tmp_path):
    spec, page = load("breast_cancer"), visit("breast_cancer")
    page.get_by_label(THRESHOLD).fill("25")
    copy = load(copied_spec(page, tmp_path))
    assert copy.encoder == replace(spec.encoder, losses=None)
    assert copy.circuit == changed(spec.circuit, "diagnosis", threshold=25)


def test_what_is_not_a_whole_number_changes_nothing(visit):
    page = visit("and")
    field = page.get_by_label(THRESHOLD)
    for text in "", "1.5":
        field.fill(text)
        field.blur()
        assert field.input_value() == "2"
    assert page.is_hidden("#changed")
