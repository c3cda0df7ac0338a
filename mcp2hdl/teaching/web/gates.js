// The selected neuron's adders and comparator. Their values come from running the gates, not from the sum.
import { byId, minus, notice, numbersIn, say, whenChanged } from "./dom.js";
import { neuronName, read, setWires } from "./model.js";
import { comparison, lighting } from "./overview.js";
import { addView, canSwitch, flip, isEdited, now, selection } from "./session.js";

const MOST_GATES_UNASKED = 60;
const WIDEST_BESIDE_THE_NEURON = 760;

/** From the lowest bit up, "at least so far" passes an AND where the threshold has a 1, else an OR. */
function comparatorChain(bits, threshold) {
  const top = (1n << BigInt(bits.length)) - 1n;
  const pattern = threshold < 0n ? 0n : threshold > top ? top : threshold;
  const start = Number(threshold <= top);
  let reached = start;
  const steps = bits.map((bit, place) => {
    const digit = Number((pattern >> BigInt(place)) & 1n);
    reached = digit ? reached & bit : reached | bit;
    return { digit, reached };
  });
  return { start, steps, reached };
}

function runGates(drawn, threshold) {
  const wires = new Uint8Array(drawn.size);
  wires.set([0, 1, ...[...now.unit.sources, ...now.unit.veto].map((wire) => now.wires[wire])]);
  let chain;
  for (const [kind, inputs, outputs] of drawn.gates) {
    const bits = inputs.map((wire) => wires[wire]);
    const ones = bits.filter(Boolean).length;
    if (kind === "comparator") chain = comparatorChain(bits, threshold);
    const results = {
      not: [1 - ones],
      xor: [ones & 1],
      adder: [ones & 1, ones >> 1],
      veto: [bits[0] && ones === 1],
      comparator: [chain?.reached],
    };
    setWires(wires, outputs, results[kind] ?? []);
  }
  return { wires, chain };
}

function showChain(comparator, chain, test) {
  say(comparator.querySelector(".test"), test);
  say(comparator.querySelector(".start"), chain.start);
  comparator.querySelectorAll(".step").forEach((element, place) => {
    const { digit, reached } = chain.steps[place];
    say(element.querySelector(".operator"), digit ? "AND" : "OR");
    say(element.querySelector(".digit"), digit);
    element.classList.toggle("on", Boolean(reached));
    element.querySelector(".wire").classList.toggle("on", Boolean(reached));
  });
}

function gatesNote(drawn) {
  const { unit, row } = now;
  const name = neuronName(unit, row);
  if (drawn === null) return `${name} has too many adders to draw. They work just as those of a small neuron do.`;
  if (!drawn) return `This page had no room for the gates of ${name}. For them, give mcp2hdl explain --neuron ${name}`;
  const levels = unit.form.original.thresholds[row].length;
  const notes = [
    drawn.gates.some(([kind]) => kind === "adder") &&
      "An adder counts its 1s in binary: the sum bit S, and the carry C, worth twice as much.",
    drawn.shift !== "0" &&
      `An input of negative weight goes in inverted, which adds ${drawn.shift} to the sum${levels ? " and to the threshold" : ""}.`,
    levels && "The comparator has an AND for each 1 of its threshold T in binary, and an OR for each 0.",
    levels > 1 && "It is that of the first threshold.",
  ];
  return notes.filter(Boolean).join(" ");
}

export function showGates() {
  const picture = byId("gates");
  let light;
  byId("unfold").addEventListener("click", () => {
    byId("unfold").hidden = true;
    picture.hidden = false;
    picture.focus();
  });
  const rebuild = whenChanged(() => {
    const drawn = now.unit.form.gates[now.row];
    picture.innerHTML = drawn?.svg ?? ""; // drawn by mcp2hdl, with every name escaped
    const isFolded = drawn?.gates.length > MOST_GATES_UNASKED;
    picture.hidden = !drawn || isFolded;
    notice(byId("unfold"), isFolded && `Show all ${drawn.gates.length} gates`);
    say(byId("gates-note"), gatesNote(drawn));
    byId("inside").classList.toggle("wide", picture.firstChild?.getAttribute("width") > WIDEST_BESIDE_THE_NEURON);
    if (!drawn) return;
    light = lighting(picture);
    const sources = [0, 1, ...now.unit.sources, ...now.unit.veto];
    for (const input of picture.querySelectorAll(".input")) {
      const wires = numbersIn(input.dataset.word).map((wire) => sources[wire]);
      if (!canSwitch({ wires })) continue;
      input.dataset.toggle = "";
      input.addEventListener("click", () => flip(wires[0]));
    }
  });
  addView(() => {
    rebuild(selection());
    const { form } = now.unit;
    const drawn = form.gates[now.row];
    const isStale = drawn && isEdited(form, "weights", now.row);
    notice(byId("gates-stale"), isStale && "≠ These adders still have the spec's weights.");
    if (!drawn) return;
    const shift = BigInt(drawn.shift);
    const threshold = (form.current.thresholds[now.row][0] ?? 0n) + shift;
    const { wires, chain } = runGates(drawn, threshold);
    const total = read(wires, { wires: drawn.total });
    light(wires);
    if (chain) showChain(picture.querySelector(".comparator"), chain, comparison(total, threshold));
    else say(picture.querySelector(".offset .test"), `= ${minus(total - shift + form.bias[now.row])}`);
  });
}
