// Switches and fields for the inputs, and the values of the outputs.
import { button, byId, counted, html, minus, most, numberField, say } from "./dom.js";
import { columnsOf, data, inputWires, itemsOf, limits, read } from "./model.js";
import { addView, flip, now, setInputs, setNumber } from "./session.js";

const MOST_SWITCHES_IN_A_ROW = 16;
const MOST_CONTROLS = 4096;
const MOST_OUTPUTS = 256;

export const spoken = (item) => item.feature?.replace("<=", "≤").replace(">=", "≥") ?? item.name;

function bitSwitch(wire, label, showsLabel) {
  const value = html("b", { "aria-hidden": true });
  const attributes = { class: showsLabel ? "switch" : "bit", "aria-label": label, title: label, "data-wire": wire };
  const control = button([showsLabel ? html("span", {}, label) : undefined, value], () => flip(wire), attributes);
  let shown;
  addView(() => {
    if (shown === now.wires[wire]) return;
    shown = now.wires[wire];
    control.setAttribute("aria-pressed", Boolean(shown));
    say(value, shown);
  });
  return control;
}

function valueField(item) {
  const [min, max] = limits(item);
  const { field, show } = numberField(
    item.name,
    () => read(now.wires, item),
    (value) => setNumber(item, value),
    { min, max },
  );
  addView(show);
  return field;
}

const group = (name, ...controls) => html("div", { class: "port" }, html("span", {}, name), ...controls);

function numberControl(item, withBits) {
  const switches = withBits && item.wires.length <= MOST_SWITCHES_IN_A_ROW ? item.wires : [];
  const bits = switches.map((wire, bit) => bitSwitch(wire, `${item.name}[${bit}]`, false));
  return group(spoken(item), html("span", { class: "bits" }, bits.reverse()), "=", valueField(item));
}

/** One stop for the Tab key; the arrows move within it, and dragging paints. */
function bitGrid(port, columns) {
  const cells = itemsOf(port).map((item) => bitSwitch(item.wires[0], spoken(item), false));
  const grid = html("div", { class: cells.length > 64 ? "grid fine" : "grid" }, cells);
  const moveTo = (target) => {
    for (const cell of cells) cell.tabIndex = cell === target ? 0 : -1;
  };
  moveTo(cells[0]);
  grid.style.setProperty("--columns", columns);
  grid.addEventListener("focusin", (event) => moveTo(event.target));
  grid.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (!move) return;
    event.preventDefault();
    cells[cells.indexOf(event.target) + move]?.focus();
  });
  let start;
  grid.addEventListener("pointerdown", (event) => {
    const wire = event.target.closest(".bit")?.dataset.wire;
    start = wire && { wire, ink: 1 - now.wires[wire] };
  });
  grid.addEventListener("pointermove", (event) => {
    const wire = document.elementFromPoint(event.clientX, event.clientY)?.closest(".grid .bit")?.dataset.wire;
    if (!event.buttons || !start || !wire || wire === start.wire || now.wires[wire] === start.ink) return;
    setInputs([start.wire, wire], [start.ink, start.ink]);
  });
  return group(port.name, grid);
}

function portControls(port, isAmongFew) {
  const items = itemsOf(port);
  if (port.bits > 1 || port.signed) return items.map((item) => numberControl(item, isAmongFew));
  const side = Math.sqrt(port.count);
  const isImage = Number.isInteger(side) && (side > 4 || side === 3);
  if (port.count === 1 || (port.features && port.count < 49)) {
    return items.map((item) => bitSwitch(item.wires[0], spoken(item), true));
  }
  if (isImage || port.count > MOST_SWITCHES_IN_A_ROW) return bitGrid(port, isImage ? side : 16);
  return numberControl(port, true);
}

function showInputs() {
  const count = data.inputs.reduce((sum, port) => sum + port.count, 0);
  const controls =
    count > MOST_CONTROLS
      ? [html("p", { class: "hint" }, `${counted(count, "input")} are too many for a switch each.`)]
      : data.inputs.map((port) => portControls(port, inputWires.length <= 32));
  if (inputWires.length > 8) {
    const fill = (words, bit) => button(words, () => setInputs(inputWires, inputWires.map(bit)));
    const random = () => Math.round(Math.random());
    byId("inputs").after(
      html(
        "div",
        { class: "buttons" },
        fill("All 0", () => 0),
        fill("All 1", () => 1),
        fill("Random", random),
      ),
    );
  }
  const longest = most([
    0,
    ...data.inputs.flatMap(itemsOf).map((item) => spoken(item).length + (item.wires.length > 1 ? 8 : 0)),
  ]);
  byId("inputs").style.setProperty("--widest", `min(100%, ${Math.min(longest, 32) + 7}ch)`);
  byId("inputs").append(...controls.flat());
}

function outputChip(item, labels) {
  const [value, label] = [html("b"), html("i")];
  const chip = html("div", { class: "result" }, html("span", {}, item.name), value, label);
  addView(() => {
    const number = read(now.wires, item);
    const isOneHot = item.count > 1;
    say(value, minus(number));
    const name = labels?.[isOneHot ? item.wires.findIndex((wire) => now.wires[wire]) : number] ?? "";
    say(label, name === String(number) ? "" : name);
    chip.classList.toggle("on", number !== 0n);
  });
  return chip;
}

export function showPorts() {
  showInputs();
  const outputs = data.outputs.flatMap((port) => columnsOf(port).map((item) => [item, port.labels]));
  byId("outputs").append(...outputs.slice(0, MOST_OUTPUTS).map((each) => outputChip(...each)));
  if (outputs.length > MOST_OUTPUTS) byId("outputs").append(`and ${outputs.length - MOST_OUTPUTS} more`);
}
