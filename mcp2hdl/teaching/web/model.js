// What a circuit computes. Numbers are BigInts, so any weight is exact; `wires` holds a byte for each bit.
import { byId, indices } from "./dom.js";

export const data = JSON.parse(byId("data").textContent);

const parsed = new Map();
function bigNumbers(text) {
  // A million weights have few different values, which are then held once.
  return (text ? text.split(" ") : []).map((word) => parsed.get(word) ?? parsed.set(word, BigInt(word)).get(word));
}

/** `original` has the spec's numbers, and `current` those on the page. They share each row until it is changed. */
export const forms = data.forms.map((form) => {
  const weights = form.weights.map(bigNumbers);
  const thresholds = form.thresholds.map(bigNumbers);
  return {
    ...form,
    rows: weights.length,
    bias: bigNumbers(form.bias),
    fires: form.kind === "neuron" || form.kind === "layer",
    original: { weights, thresholds },
    current: { weights: [...weights], thresholds: [...thresholds] },
  };
});

export const units = data.units.map((unit, index) => {
  const form = forms[unit.form];
  let end = 0;
  const items = form.items.map(([name, bits, signed]) => {
    end += bits;
    return { name, wires: unit.sources.slice(end - bits, end), signed: Boolean(signed) };
  });
  const vetoes = form.vetoes.map((name, place) => ({ name, wires: [unit.veto[place]], signed: false }));
  return { ...unit, index, form, items, vetoes };
});

export const inputWires = data.inputs.flatMap((port) => port.wires);
export const rowName = (named, rows, row) => (rows === 1 ? named.name : `${named.name}[${row}]`);
export const neuronName = (unit, row) => rowName(unit, unit.form.rows, row);

export function piece(wires, count, index) {
  const size = wires.length / count;
  return wires.slice(index * size, (index + 1) * size);
}

/** The bits or numbers of a port, which take a weight each. */
export const itemsOf = (port) =>
  indices(port.count).map((index) => ({
    name: rowName(port, port.count, index),
    wires: piece(port.wires, port.count, index),
    signed: port.signed,
    feature: port.features?.[index],
  }));

/** A port as tables show it: a bus is one number, and numbers stand apart. */
export const columnsOf = (port) => (port.bits > 1 || port.signed ? itemsOf(port) : [port]);

export function read(wires, item) {
  let value = 0n;
  if (item.wires.length === 1) value = wires[item.wires[0]] ? 1n : 0n;
  else for (const wire of item.wires.toReversed()) value = (value << 1n) | BigInt(wires[wire]);
  return item.signed ? BigInt.asIntN(item.wires.length, value) : value;
}

export function write(wires, word, value) {
  word.forEach((wire, bit) => {
    wires[wire] = Number((value >> BigInt(bit)) & 1n);
  });
}

export function limits(item) {
  const span = 1n << BigInt(item.wires.length);
  return item.signed ? [-span / 2n, span / 2n - 1n] : [0n, span - 1n];
}

/** The least and the greatest sum. */
export function sumRange(unit, weights) {
  let [lowest, highest] = [0n, 0n];
  unit.items.forEach((item, column) => {
    const [a, b] = limits(item).map((end) => end * weights[column]);
    lowest += a < b ? a : b;
    highest += a < b ? b : a;
  });
  return [lowest, highest];
}

export const isVetoed = (unit, wires) => unit.veto.some((wire) => wires[wire]);

function sumsOf(unit, weights, wires) {
  const values = unit.items.map((item) => read(wires, item));
  const active = indices(values.length).filter((column) => values[column]);
  return weights.map((row, index) => {
    let sum = unit.form.bias[index];
    for (const column of active) sum += row[column] * values[column];
    return sum;
  });
}

function drive(unit, sums, thresholds, wires) {
  const { form, outputs } = unit;
  if (form.kind === "winner") {
    const best = sums.reduce((found, sum, row) => (sum > sums[found] ? row : found), 0);
    write(wires, outputs, form.oneHot ? 1n << BigInt(best) : BigInt(best));
    return;
  }
  const allowed = !isVetoed(unit, wires);
  sums.forEach((sum, row) => {
    const word = piece(outputs, form.rows, row);
    if (!form.fires) {
      write(wires, word, sum);
      return;
    }
    let count = 0;
    thresholds[row].forEach((threshold, level) => {
      wires[word[level]] = allowed && sum >= threshold;
      count += wires[word[level]];
    });
    write(wires, piece(unit.counts, form.rows, row), BigInt(count));
  });
}

/** Fill in every wire from the inputs and the state in `wires`. Returns each unit's sums. */
export function settle(wires, numbers = "current", which = units) {
  return which.map((unit) => {
    const { weights, thresholds } = unit.form[numbers];
    const sums = sumsOf(unit, weights, wires);
    drive(unit, sums, thresholds, wires);
    return sums;
  });
}

export function setWires(wires, word, bits) {
  word.forEach((wire, place) => {
    wires[wire] = bits[place];
  });
}

export function startingWires() {
  const wires = new Uint8Array(data.size);
  wires[1] = 1;
  setWires(wires, data.state, data.initialState);
  return wires;
}
