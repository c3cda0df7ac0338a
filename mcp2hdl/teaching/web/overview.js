// The picture of the whole circuit, brought to life by the attributes that it was drawn with.
import { byId, minus, notice, numbersIn, pressable, say } from "./dom.js";
import { isVetoed, neuronName, read, units } from "./model.js";
import { addView, flip, isEdited, now, select } from "./session.js";

/** Returns a function that lights a picture's wires and fills in their values. */
export function lighting(picture) {
  const watchers = [...picture.querySelectorAll("[data-word]")].map((element) => ({
    element,
    wires: numbersIn(element.dataset.word),
    signed: "signed" in element.dataset,
    value: element.querySelector(".value"),
  }));
  return (wires) => {
    for (const watcher of watchers) {
      const number = read(wires, watcher);
      watcher.element.classList.toggle("on", number !== 0n);
      if (watcher.value) say(watcher.value, minus(number));
    }
  };
}

export const comparison = (sum, threshold) => `${minus(sum)} ${sum >= threshold ? "≥" : "<"} ${minus(threshold)}`;

function animateSoma(element) {
  const [index, row] = numbersIn(element.dataset.neuron);
  const unit = units[index];
  pressable(element, `Look inside ${neuronName(unit, row)}`, () => select(unit, row));
  addView(() => {
    const [sum, thresholds] = [now.sums[index][row], unit.form.current.thresholds[row]];
    const test = thresholds.length === 1 ? comparison(sum, thresholds[0]) : `Σ = ${minus(sum)}`;
    const isSelected = now.unit === unit && now.row === row;
    say(element.querySelector(".test"), isVetoed(unit, now.wires) ? "vetoed" : test);
    element.setAttribute("aria-pressed", isSelected);
    element.classList.toggle("selected", isSelected);
    element.classList.toggle(
      "edited",
      ["weights", "thresholds"].some((kind) => isEdited(unit.form, kind, row)),
    );
  });
}

function animateWeight(element) {
  const [index, row, column] = numbersIn(element.dataset.weight);
  const { form } = units[index];
  const label = element.querySelector("text");
  addView(() => {
    const weight = form.current.weights[row][column];
    element.classList.toggle("negative", weight < 0n);
    element.classList.toggle("edited", weight !== form.original.weights[row][column]);
    if (label) say(label, minus(weight));
  });
}

function animateLayer(element) {
  const members = numbersIn(element.dataset.units).map((index) => units[index]);
  const wires = members.flatMap((unit) => (unit.form.fires ? unit.outputs : []));
  const tally = element.querySelector(".tally");
  pressable(element, `Look inside ${element.querySelector(".strong").textContent}`, () => select(members[0], 0));
  addView(() => {
    const firing = wires.filter((wire) => now.wires[wire]).length;
    if (tally) say(tally, `${firing} firing`);
    element.classList.toggle("selected", members.includes(now.unit));
  });
}

const KEY = {
  ".implied": "A wire with no number has weight 1.",
  ".wire.negative": "A dashed wire counts against.",
  ".wire.veto": "A ring is a veto.",
  ".soma .inner": "A neuron with two outlines answers one tick later.",
  ".delay": "A violet box holds its value for one tick.",
};

export function showOverview() {
  const picture = byId("overview");
  notice(
    byId("key"),
    Object.entries(KEY)
      .flatMap(([kind, words]) => (picture.querySelector(kind) ? [words] : []))
      .join(" "),
  );
  const light = lighting(picture);
  addView(() => light(now.wires));
  picture.querySelectorAll("[data-neuron]").forEach(animateSoma);
  picture.querySelectorAll("[data-weight]").forEach(animateWeight);
  picture.querySelectorAll("[data-units]").forEach(animateLayer);
  for (const input of picture.querySelectorAll("[data-toggle]")) {
    input.addEventListener("click", () => flip(Number(input.dataset.toggle)));
  }
}
