// A slider for each threshold of the selected neuron, on a scale that also shows the sum.
import { byId, html, indices, least, minus, most, numberField, say } from "./dom.js";
import { sumRange } from "./model.js";
import { edit, now } from "./session.js";

const MOST_LABELS = 13;

function thresholdSlider(level, name) {
  const { unit, row } = now;
  const threshold = () => unit.form.current.thresholds[row][level];
  const set = (value) => edit("thresholds", level, value);
  const { field, show } = numberField(`${name}, as a number`, threshold, set);
  const slider = html("input", { type: "range", "aria-label": name });
  const [marker, scale] = [html("span", { class: "marker" }), html("div", { class: "scale", "aria-hidden": true })];
  const track = html(
    "div",
    { class: "track" },
    html("div", { class: "markers", "aria-hidden": true }, marker),
    slider,
    scale,
  );
  const control = html("div", { class: "threshold", "data-link": "compare" }, html("span", {}, name), track, field);
  let ends = [];
  slider.addEventListener("input", () => set(BigInt(Math.round(slider.valueAsNumber))));
  byId("thresholds").append(control);

  return () => {
    const [lowest, highest] = sumRange(unit, unit.form.current.weights[row]);
    const original = unit.form.original.thresholds[row][level];
    // The scale must not shrink under the pointer.
    const wanted = [lowest, highest + 1n, original, threshold(), ...(document.activeElement === slider ? ends : [])];
    ends = [least(wanted), most(wanted)];
    const [min, max] = ends;
    const place = (value) => `${(100 * Number(value - min)) / Number(max - min)}%`;
    Object.assign(slider, { min, max, value: threshold() });
    show();
    control.classList.toggle("edited", threshold() !== original);
    track.style.setProperty("--sum", place(now.sums[unit.index][row]));
    say(marker, `Σ ${minus(now.sums[unit.index][row])}`);
    const labels = max - min < MOST_LABELS ? indices(Number(max - min) + 1).map((step) => min + BigInt(step)) : ends;
    scale.replaceChildren(...labels.map((value) => html("span", { style: `left: ${place(value)}` }, minus(value))));
  };
}

/** Returns a function for each slider, which brings it up to date. */
export function buildThresholds() {
  const levels = now.unit.form.current.thresholds[now.row].length;
  byId("thresholds").replaceChildren();
  return indices(levels).map((level) => thresholdSlider(level, levels > 1 ? `Threshold ${level + 1}` : "Threshold"));
}
