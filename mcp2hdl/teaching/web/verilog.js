// The selected neuron's lines of the textbook Verilog, each with the value that it computes.
import { byId, html, minus, notice, say, whenChanged } from "./dom.js";
import { data, read, sumRange, write } from "./model.js";
import { addView, isEdited, now, selection } from "./session.js";

const OPERATORS = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  ">=": (a, b) => BigInt(a >= b),
  ">": (a, b) => BigInt(a > b),
  "==": (a, b) => BigInt(a === b),
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "~": (a) => ~a,
  "?": (choice, a, b) => (choice ? a : b),
};
const LINKS = { ">=": "compare", ">": "compare", "==": "compare", "&": "veto", "|": "veto", "~": "veto" };
const LAST_CONSTANT = /(\d+)'h([0-9a-f]+)(\)?;)$/;
const TOKENS = /(\bassign\b|\balways\b|\bposedge\b|\$signed)|(\d+'h[0-9a-f]+)|(\w+|.)/gs;

const flatWires = new Map(data.verilog?.wires);
const linesOfNeuron = () => data.verilog.units[now.unit.index].filter((line) => (line.row ?? now.row) === now.row);

/** A threshold can be put into its line while the compiler would write that comparison at all. */
function thresholdsInLines(row) {
  const { unit } = now;
  const [lowest, highest] = sumRange(unit, unit.form.original.weights[row]);
  const [before, after] = [unit.form.original.thresholds[row], unit.form.current.thresholds[row]];
  const isWritten = (threshold) => lowest < threshold && threshold <= highest;
  const fits = (threshold, level) => threshold === after[level] || (isWritten(threshold) && isWritten(after[level]));
  return before.every(fits) ? after.filter(isWritten) : undefined;
}

/** The text and the value of each line. A literal's opposite is the next number, or the one before. */
function runLines(thresholds) {
  const literals = new Uint8Array(2 * data.verilog.size);
  literals[1] = 1;
  const invert = (literal) => {
    literals[literal ^ 1] = 1 - literals[literal];
  };
  for (const [literal, wire] of flatWires) {
    literals[literal] = now.wires[wire];
    invert(literal);
  }
  const results = new Map();
  const waiting = [...thresholds];
  for (const line of data.verilog.units[now.unit.index]) {
    if (!line.operator) {
      results.set(line, [line.text, literals[line.shows]]);
      continue;
    }
    const operands = line.operands.map((operand) => read(literals, operand));
    let { text } = line;
    if (line.operator === ">=" && line.row === now.row && waiting.length) {
      operands[1] = waiting.shift();
      const digits = (width, old) => BigInt.asUintN(width, operands[1]).toString(16).padStart(old.length, "0");
      text = text.replace(LAST_CONSTANT, (_, width, old, end) => `${width}'h${digits(width, old)}${end}`);
    }
    const value = OPERATORS[line.operator](...operands);
    write(literals, line.outputs, value);
    line.outputs.forEach(invert);
    results.set(line, [text, line.operator === "~" ? value & 1n : value]);
  }
  return results;
}

function highlighted(text) {
  return [...text.matchAll(TOKENS)].map(([token, keyword, number]) =>
    keyword || number ? html("span", { class: keyword ? "keyword" : "number" }, token) : token,
  );
}

function lineRow(line) {
  const wires = (line.operands ?? []).flatMap((operand) => operand.wires.map((literal) => flatWires.get(literal)));
  const inputs = now.unit.items.flatMap((item, column) => (wires.includes(item.wires[0]) ? [`input${column}`] : []));
  const kind = line.operator ? (LINKS[line.operator] ?? "sum") : "register";
  const attributes = { class: `line ${kind}`, "data-link": kind, "data-reads": inputs.join(" ") };
  return html("div", attributes, html("code", {}, highlighted(line.text)), html("b"));
}

export function showVerilog() {
  if (!data.verilog) {
    byId("whole-verilog").hidden = byId("verilog").hidden = true;
    say(byId("verilog-note"), "This circuit's Verilog is too long for the page. mcp2hdl build --textbook writes it.");
    return;
  }
  say(byId("whole-verilog").querySelector("pre"), data.verilog.text);
  let rows = [];
  const rebuild = whenChanged(() => {
    rows = linesOfNeuron().map((line) => [line, lineRow(line)]);
    byId("verilog").replaceChildren(...rows.map(([, row]) => row));
    byId("verilog").hidden = !rows.length;
    notice(byId("verilog-note"), !rows.length && "Its result never changes, so it is a constant in the Verilog.");
  });
  addView(() => {
    rebuild(selection());
    const thresholds = thresholdsInLines(now.row);
    const stale = isEdited(now.unit.form, "weights", now.row) ? "weights" : !thresholds && "threshold";
    notice(byId("verilog-stale"), stale && `≠ These lines still have the spec's ${stale}.`);
    const results = runLines(thresholds ?? []);
    for (const [line, row] of rows) {
      const [text, value] = results.get(line);
      if (row.firstChild.textContent !== text) row.firstChild.replaceChildren(...highlighted(text));
      say(row.lastChild, minus(value));
      row.classList.toggle("on", Boolean(value));
    }
  });
}
