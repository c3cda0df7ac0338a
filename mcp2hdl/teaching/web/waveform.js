// Step, reset, and the signals over time. The waveform is a table, so it can also be read aloud.
import { beforePaint, button, byId, html, minus } from "./dom.js";
import { columnsOf, data, read } from "./model.js";
import { addView, inputsIn, now, replay, step } from "./session.js";

const MOST_TICKS_SHOWN = 64;
const MOST_LANES_OF_A_KIND = 12;

const scrollToNow = beforePaint(() => byId("waveform").scrollTo({ left: byId("waveform").scrollWidth }));

function lane(name, kind, values, isBus) {
  const cells = values.map((value, tick) => {
    const level = isBus ? "bus" : value ? "high" : "low";
    const edge = tick && value !== values[tick - 1] ? " edge" : "";
    return html("td", {}, html("div", { class: level + edge }, minus(value)));
  });
  return html("tr", { class: kind }, html("th", { scope: "row" }, name), cells);
}

function drawWaveform(signals) {
  const first = Math.max(0, now.past.length + 1 - MOST_TICKS_SHOWN);
  const ticks = [...now.past.slice(first), { wires: now.wires, reset: false }];
  const heads = ticks.map((_, place) => html("th", { scope: "col" }, String(first + place)));
  const resets = ticks.map((tick) => Number(tick.reset));
  const lanes = signals.map(([item, kind]) => {
    const values = ticks.map((tick) => read(tick.wires, item));
    return lane(item.name, kind, values, item.wires.length > 1);
  });
  const head = html("thead", {}, html("tr", {}, html("th", { scope: "row" }, "tick"), heads));
  byId("waveform").replaceChildren(
    html("table", {}, head, html("tbody", {}, lane("rst", "given", resets, false), lanes)),
  );
  scrollToNow();
}

function scenarioButton({ name, ticks }) {
  const rows = ticks.map(([bits, reset]) => [[...bits].map(Number), reset]);
  return button(`▶ ${name}`, () => replay(rows.slice(0, -1), rows.at(-1)[0]), {
    title: "Play this trace from the spec",
  });
}

export function showClock() {
  const inner = data.stored.filter((port) => !data.outputs.some((output) => output.name === port.name));
  const signals = Object.entries({ given: data.inputs, stored: inner, answer: data.outputs }).flatMap(([kind, ports]) =>
    ports
      .flatMap(columnsOf)
      .slice(0, MOST_LANES_OF_A_KIND)
      .map((item) => [item, kind]),
  );
  byId("clock").hidden = false;
  byId("step").addEventListener("click", () => step(false));
  byId("reset").addEventListener("click", () => step(true));
  byId("restart").addEventListener("click", () => replay([], inputsIn(now.wires)));
  byId("scenarios").append(...data.scenarios.map(scenarioButton));
  addView(() => drawWaveform(signals));
}
