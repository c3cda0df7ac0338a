"""What a page shows, read from its text as a person would."""

import numpy as np

from mcp2hdl import Trace

# Presses the page's own controls for each row, and steps the clock. One call for all rows saves minutes.
_WALK = """([rows, resets]) => {
  const texts = (selector) => [...document.querySelectorAll(selector)].map((each) => each.textContent);
  return rows.map((row, tick) => {
    for (const [name, value] of row) {
      const controls = [...document.querySelectorAll("#inputs [aria-label]")];
      const control = controls.find((each) => each.getAttribute("aria-label") === name);
      if (control.type === "number") {
        control.value = value;
        control.dispatchEvent(new Event("input"));
      } else if (control.textContent.at(-1) !== value) control.click();
    }
    const seen = {
      outputs: texts("#outputs b"),
      sum: texts("#classic .sum text"),
      classic: texts("#classic .output text").filter((text) => text !== "Σ"),
      gates: texts("#gates .output .value"),
      verilog: texts("#verilog .line:not(.register) b"),
      row: texts("#table [aria-current] td:not(.sum)"),
    };
    if (resets) document.getElementById(resets[tick] ? "reset" : "step").click();
    return seen;
  });
}"""


def number(text):
    return int(text.replace("\N{MINUS SIGN}", "-").removeprefix("Σ "))


def rows_of(trace):
    """A list of numbers per row, with a bus as one number."""
    return np.column_stack([trace[name].astype(object) for name in trace.shapes]).tolist()


def table_rows(page, selector="#table tbody tr", cells="td:not(.sum)"):
    script = "(rows, cells) => rows.map((row) => [...row.querySelectorAll(cells)].map((c) => c.textContent))"
    return [list(map(number, row)) for row in page.eval_on_selector_all(selector, script, cells)]


def waveform(page):
    names = page.locator("#waveform tbody th").all_text_contents()
    return dict(zip(names, table_rows(page, "#waveform tbody tr", "td"), strict=True))


def walk(page, circuit, trace: Trace):
    """What the page shows at each row of `trace`."""
    rows = [[] for _ in range(len(trace))]
    for name, shape in circuit.inputs.items():
        for row, items in zip(rows, trace.items(name).tolist(), strict=True):
            row += [(f"{name}[{i}]" if shape.count > 1 else name, str(item)) for i, item in enumerate(items)]
    resets = [False] * len(trace) if trace.reset is None else trace.reset.tolist()
    seen = page.evaluate(_WALK, [rows, resets if circuit.clocked else None])
    return [{view: list(map(number, texts)) for view, texts in row.items()} for row in seen]


def switch(page, name):
    page.locator("#inputs").get_by_role("button", name=name, exact=True).click()


def copied_spec(page, folder):
    """Press the button, and save the files that it gives. Returns the spec's path."""
    page.get_by_role("button", name="Copy the changed spec").click()
    files = {area.get_attribute("aria-label"): area.input_value() for area in page.locator("textarea").all()}
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    page.keyboard.press("Escape")
    return folder / next(iter(files))
