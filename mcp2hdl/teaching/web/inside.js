// Choosing a neuron, and the links between its three views.
import { showClassic } from "./classic.js";
import { byId, html, indices, numbersIn } from "./dom.js";
import { showGates } from "./gates.js";
import { neuronName, units } from "./model.js";
import { addView, now, select, selection } from "./session.js";
import { showVerilog } from "./verilog.js";

function showPicker() {
  const picker = byId("picker");
  for (const unit of units) {
    for (const row of indices(unit.form.rows)) {
      picker.append(html("option", { value: `${unit.index} ${row}` }, neuronName(unit, row)));
    }
  }
  byId("pick-hint").hidden = picker.length < 2;
  picker.addEventListener("change", () => {
    const [index, row] = numbersIn(picker.value);
    select(units[index], row);
  });
  addView(() => {
    if (picker.value !== selection()) picker.value = selection();
  });
}

/** Pointing at a part, or moving the focus to it, marks it in each view. */
function linkViews() {
  const card = byId("inside");
  const mark = (target) => {
    const link = target?.closest("[data-link]")?.dataset.link;
    for (const element of card.querySelectorAll("[data-link]")) {
      const isLinked = element.dataset.link === link || element.dataset.reads?.split(" ").includes(link);
      element.classList.toggle("linked", Boolean(isLinked));
    }
  };
  for (const type of ["pointerover", "focusin"]) card.addEventListener(type, (event) => mark(event.target));
  card.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && mark());
  addView(() => {
    card.querySelector('.legend [data-link="veto"]').hidden = !now.unit.veto.length;
  });
}

export function showInside() {
  showPicker();
  showClassic();
  showGates();
  showVerilog();
  linkViews();
}
