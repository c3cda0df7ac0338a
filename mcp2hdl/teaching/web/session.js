// What the reader has done so far. Each action ends by bringing every view up to date.
import { data, forms, inputWires, limits, settle, setWires, startingWires, units, write } from "./model.js";

/** `past` has each earlier tick's wires, and whether it was a reset. `edits` counts changes of numbers. */
export const now = {
  wires: startingWires(),
  sums: [],
  past: [],
  unit: data.selected && units[data.selected[0]],
  row: data.selected?.[1],
  edits: 0,
};

const views = [];
const isInput = new Set(inputWires);
export const canSwitch = (item) => item.wires.length === 1 && isInput.has(item.wires[0]);
export const selection = () => `${now.unit?.index} ${now.row}`;
export const addView = (update) => views.push(update);

export function refresh() {
  now.sums = settle(now.wires);
  for (const update of views) update();
}

export function select(unit, row) {
  Object.assign(now, { unit, row });
  refresh();
}

export function setInputs(word, bits) {
  setWires(now.wires, word, bits);
  refresh();
}

export const flip = (wire) => setInputs([wire], [1 - now.wires[wire]]);

export function setNumber(item, value) {
  const [lowest, highest] = limits(item);
  write(now.wires, item.wires, value < lowest ? lowest : value > highest ? highest : value);
  refresh();
}

function tick(reset) {
  settle(now.wires);
  const wires = now.wires.slice();
  now.past.push({ wires, reset });
  setWires(now.wires, data.state, reset ? data.initialState : data.nextState.map((wire) => wires[wire]));
}

export function step(reset) {
  tick(reset);
  refresh();
}

export const inputsIn = (wires) => inputWires.map((wire) => wires[wire]);

/** Run from the start through `ticks`, each the bits of the inputs and a reset, and then apply `inputs`. */
export function replay(ticks, inputs) {
  Object.assign(now, { wires: startingWires(), past: [] });
  for (const [bits, reset] of ticks) {
    setWires(now.wires, inputWires, bits);
    tick(reset);
  }
  setInputs(inputWires, inputs);
}

/** The waveform is that of one circuit, so the past is run again with the new numbers. */
function edited() {
  now.edits += 1;
  replay(
    now.past.map(({ wires, reset }) => [inputsIn(wires), reset]),
    inputsIn(now.wires),
  );
}

/** Change one of the selected neuron's "weights" or "thresholds". */
export function edit(kind, index, value) {
  const { current, original } = now.unit.form;
  const changed = current[kind][now.row].with(index, value);
  const before = original[kind][now.row];
  current[kind][now.row] = changed.every((each, place) => each === before[place]) ? before : changed;
  edited();
}

export const isEdited = (form, kind, row) => form.current[kind][row] !== form.original[kind][row];

export function undoEdits() {
  for (const form of forms) {
    form.current = { weights: [...form.original.weights], thresholds: [...form.original.thresholds] };
  }
  edited();
}
