// The rows of the truth table, in the order of `mcp2hdl table`. Of a long one, those around the present inputs.
import { columnsOf, data, inputWires, itemsOf, read, settle, setWires, units } from "./model.js";
import { now } from "./session.js";

const MOST_BITS = 10;
const BITS_OF_A_PART = 4;
const MOST_WORK = 600_000;
const MOST_RESULTS = 40;

function lastInputBits() {
  const bitsOf = (item) => itemsOf({ name: item.name, wires: item.wires, count: item.wires.length }).reverse();
  return data.inputs.slice(-BITS_OF_A_PART).flatMap(columnsOf).flatMap(bitsOf).slice(-BITS_OF_A_PART);
}

function resultColumns(isWhole) {
  const shown = new Set(isWhole ? data.stored.map((port) => port.name) : []);
  const following = new Map(data.state.map((wire, place) => [wire, data.nextState[place]]));
  const next = (port) => ({ ...port, name: `${port.name} next`, wires: port.wires.map((wire) => following.get(wire)) });
  return [...data.outputs.filter((port) => !shown.has(port.name)), ...data.stored.map(next)].flatMap(columnsOf);
}

/** Nothing, if even a few rows would keep the reader waiting. */
export function planTable() {
  const bits = inputWires.length + data.state.length;
  const work = units.reduce((sum, unit) => sum + unit.form.rows * (unit.items.length + 8), data.size);
  const isWhole = bits <= MOST_BITS && work * 2 ** bits <= MOST_WORK;
  if (!isWhole && work * 2 ** BITS_OF_A_PART > MOST_WORK) return undefined;
  const given = isWhole ? [...data.inputs, ...data.stored].flatMap(columnsOf) : lastInputBits();
  const results = resultColumns(isWhole);
  const word = given.toReversed().flatMap((item) => item.wires);
  // A signed number counts from its lowest value, which has its top bit set.
  const signs = given.flatMap((item) => (item.signed ? [item.wires.at(-1)] : []));
  const inverted = word.map((wire) => Number(signs.includes(wire)));
  return {
    bits,
    isWhole,
    given,
    results: results.slice(0, MOST_RESULTS),
    isCut: results.length > MOST_RESULTS,
    word,
    held: [...inputWires, ...data.state].filter((wire) => !word.includes(wire)),
    bitsOfRow: (number) => inverted.map((flipped, place) => ((number >> place) & 1) ^ flipped),
    presentRow: () => word.reduce((sum, wire, place) => sum + ((now.wires[wire] ^ inverted[place]) << place), 0),
  };
}

/** For each cell of a row, its value and the one that the spec gives. The selected neuron's sum follows the inputs. */
export function rowValues(plan, number) {
  const wires = now.wires.slice();
  setWires(wires, plan.word, plan.bitsOfRow(number));
  const asSpecified = wires.slice();
  const sums = settle(wires);
  settle(asSpecified, "original");
  const both = (item) => [read(wires, item), read(asSpecified, item)];
  const sum = now.unit && sums[now.unit.index][now.row];
  return [...plan.given.map(both), ...(now.unit ? [[sum, sum]] : []), ...plan.results.map(both)];
}
