// The selected neuron as textbooks draw it, with its weights to change.
import { button, byId, counted, html, minus, most, notice, numberField, say, svg, whenChanged } from "./dom.js";
import { data, isVetoed, itemsOf, neuronName, piece, read, units } from "./model.js";
import { comparison } from "./overview.js";
import { spoken } from "./ports.js";
import { addView, canSwitch, edit, flip, now, selection } from "./session.js";
import { buildThresholds } from "./thresholds.js";

const ROWS_A_PAGE = 10;
const MOST_TERMS = 8;
const PITCH = 40;
const RADIUS = 44;
const CENTRE = 98;

const features = new Map(
  data.inputs.flatMap((port) => (port.features ? itemsOf(port) : [])).map((item) => [String(item.wires), item]),
);

function weightControl(item, column, updates) {
  const { unit, row } = now;
  const weight = () => unit.form.current.weights[row][column];
  if (unit.form.kind === "sum") return html("span", { class: "fixed" }, `× ${minus(weight())}`);
  const set = (value) => edit("weights", column, value);
  const { field, show } = numberField(`Weight of ${item.name}`, weight, set);
  const stepper = (sign, change, words) =>
    button(sign, () => set(weight() + change), { tabindex: -1, "aria-label": `${words} the weight of ${item.name}` });
  const control = html("span", { class: "stepper" }, stepper("−", -1n, "Lower"), field, stepper("+", 1n, "Raise"));
  updates.push(show, () => control.classList.toggle("edited", weight() !== unit.form.original.weights[row][column]));
  return control;
}

/** A row with an input's name, value and weight, and its wire to the body. A veto has no column. */
function synapse(item, column, y, middle, updates) {
  const isVeto = column === undefined;
  const name = spoken(features.get(String(item.wires)) ?? item);
  const value = html("b");
  const content = [
    html(
      "span",
      { title: name },
      name.split(/(?<=_)/).map((part) => [part, html("wbr")]),
    ),
    value,
  ];
  const source = canSwitch(item)
    ? button(content, () => flip(item.wires[0]), { class: "switch" })
    : html("span", { class: "switch" }, content);
  const control = isVeto ? html("span", { class: "fixed" }, "veto") : weightControl(item, column, updates);
  const link = { "data-link": isVeto ? "veto" : `input${column}` };
  const angle = Math.atan2(y - middle, Math.max(CENTRE, middle * 0.55));
  const at = (radius) => [CENTRE - radius * Math.cos(angle), middle + radius * Math.sin(angle)];
  const [cx, cy] = at(RADIUS + 7);
  const end = isVeto ? svg("circle", { class: "ring", cx, cy, r: 6 }) : svg("circle", { class: "tip", cx, cy, r: 3.5 });
  const path = svg("path", { d: `M0,${y}C22,${y} ${at(RADIUS + 30)} ${cx},${cy}` });
  const wire = svg("g", { class: isVeto ? "wire veto" : "wire", ...link }, path, end);
  updates.push(() => {
    const number = read(now.wires, item);
    const weight = now.unit.form.current.weights[now.row][column];
    say(value, minus(number));
    for (const element of [source, wire]) element.classList.toggle("on", number !== 0n);
    wire.classList.toggle("negative", weight < 0n);
    wire.classList.toggle("idle", weight === 0n);
  });
  return [html("div", { class: isVeto ? "synapse veto" : "synapse", ...link }, source, control), wire];
}

function fitted(label, words) {
  say(label, words);
  label.style.fontSize = `${Math.min(17, 120 / words.length)}px`;
}

function somaAndAxon(y, updates) {
  const { unit, row } = now;
  const half = (link, sweep, offset) => {
    const label = svg("text", { x: CENTRE, y: y + offset, class: "strong" });
    const d = `M${CENTRE - RADIUS},${y}a${RADIUS},${RADIUS} 0 0 ${sweep} ${2 * RADIUS},0Z`;
    return [svg("g", { class: `half ${link}`, "data-link": link }, svg("path", { class: "body", d }), label), label];
  };
  const [[top, sum], [bottom, test]] = [half("sum", 1, -11), half("compare", 0, 23)];
  const value = svg("text", { x: 179, y: y + 5, class: "value" });
  const axon = svg("g", { class: "wire" }, svg("path", { d: `M${CENTRE + RADIUS},${y}H163` }));
  const result = svg("g", { class: "node output" }, svg("circle", { class: "body", cx: 179, cy: y, r: 16 }), value);
  updates.push(() => {
    const thresholds = unit.form.current.thresholds[row];
    const met = piece(unit.outputs, unit.form.rows, row).filter((wire) => now.wires[wire]).length;
    const others = { sum: "score", winner: "highest?" }[unit.form.kind] ?? `${thresholds.length} levels`;
    const shown = { sum: "Σ", winner: Number(hasWon()) }[unit.form.kind] ?? met;
    fitted(sum, `Σ ${minus(now.sums[unit.index][row])}`);
    fitted(test, thresholds.length === 1 ? `≥ ${minus(thresholds[0])}` : others);
    say(value, shown);
    for (const element of [axon, result]) element.classList.toggle("on", shown > 0);
  });
  return [axon, top, bottom, result];
}

function hasWon() {
  const winner = read(now.wires, { wires: now.unit.outputs });
  return winner === (now.unit.form.oneHot ? 1n << BigInt(now.row) : BigInt(now.row));
}

function verdictWords() {
  const { unit, row } = now;
  const { form, items } = unit;
  const [sum, thresholds, name] = [now.sums[unit.index][row], form.current.thresholds[row], neuronName(unit, row)];
  const factor = (number) => (number < 0n ? `(${minus(number)})` : number);
  const terms = items.map(
    (item, column) => `${factor(form.current.weights[row][column])}×${factor(read(now.wires, item))}`,
  );
  if (form.bias[row]) terms.push(factor(form.bias[row]));
  const total = `${terms.length && terms.length <= MOST_TERMS ? terms.join(" + ") : "Σ"} = `;
  const vetoes = unit.vetoes.filter((item) => read(now.wires, item)).map((item) => item.name);
  const when = unit.delayed ? " on the next tick" : "";
  if (form.kind === "sum") return [total + minus(sum), ""];
  if (form.kind === "winner") return [total + minus(sum), `And ${name} ${hasWon() ? "wins" : "does not win"}.`];
  const met = thresholds.filter((threshold) => sum >= threshold).length;
  const test = total + (thresholds.length === 1 ? comparison(sum, thresholds[0]) : minus(sum));
  if (isVetoed(unit, now.wires))
    return [test, `${met ? "But" : "And"} ${vetoes[0]} vetoes, so ${name} stays silent${when}.`];
  if (thresholds.length > 1) return [test, `So ${name} meets ${met} of its ${thresholds.length} thresholds.`];
  return [test, `So ${name} ${met ? "fires" : "stays silent"}${when}.`];
}

function classicNote() {
  const { form } = now.unit;
  const copies = units.filter((unit) => unit.form === form).length;
  if (form.kind === "sum")
    return "These weights set the width of the sum's wires, so they can be changed only in the spec.";
  return copies > 1 ? `The circuit has ${copies} copies of this part. A change here changes them all.` : "";
}

function buildPager(first, total, turnTo) {
  const turn = (words, start) => button(words, () => turnTo(start, words), { "aria-label": `${words} inputs` });
  const pages = Math.ceil(total / ROWS_A_PAGE) * ROWS_A_PAGE;
  const place = `${first + 1}–${Math.min(first + ROWS_A_PAGE, total)} of ${counted(total, "input")}`;
  const controls = [
    turn("Previous", (first + pages - ROWS_A_PAGE) % pages),
    place,
    turn("Next", (first + ROWS_A_PAGE) % pages),
  ];
  byId("pager").replaceChildren(...(total > ROWS_A_PAGE ? controls : []));
}

export function showClassic() {
  let updates = [];
  const build = (first) => {
    const { unit } = now;
    const all = [...unit.items.map((item, column) => [item, column]), ...unit.vetoes.map((item) => [item])];
    const shown = all.slice(first, first + ROWS_A_PAGE);
    const height = Math.max(shown.length * PITCH, 2 * RADIUS + 12);
    updates = buildThresholds();
    const made = shown.map(([item, column], place) =>
      synapse(item, column, height / 2 + (place - (shown.length - 1) / 2) * PITCH, height / 2, updates),
    );
    const longest = most([0, ...made.map(([row]) => row.firstChild.textContent.length)]);
    byId("classic").className = longest > 14 ? "wordy very" : longest > 7 ? "wordy" : "";
    const attributes = { class: "diagram", viewBox: `0 0 198 ${height}`, "aria-hidden": true };
    const drawing = svg(
      "svg",
      attributes,
      made.map(([, wire]) => wire),
      somaAndAxon(height / 2, updates),
    );
    byId("classic").replaceChildren(
      html(
        "div",
        { class: "synapses" },
        made.map(([row]) => row),
      ),
      drawing,
    );
    buildPager(first, all.length, (start, words) => {
      build(start);
      byId("pager").querySelector(`[aria-label^="${words}"]`).focus();
    });
    notice(byId("classic-note"), classicNote());
    for (const update of updates) update();
  };
  const rebuild = whenChanged(() => build(0));
  addView(() => {
    rebuild(selection());
    for (const update of updates) update();
    const [arithmetic, outcome] = verdictWords();
    byId("verdict").replaceChildren(html("code", {}, arithmetic), outcome);
  });
}
