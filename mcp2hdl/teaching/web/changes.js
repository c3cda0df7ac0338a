// The mark that the circuit differs from its spec, and the spec that it has become.
import { button, byId, counted, html, indices, minus, say, whenChanged } from "./dom.js";
import { data, forms, rowName } from "./model.js";
import { addView, isEdited, now, undoEdits } from "./session.js";
import { tally } from "./table.js";

const MOST_CHANGES_NAMED = 3;

const tomlText = (text) => JSON.stringify(text).replaceAll("\x7f", "\\u007f");
const tomlKey = (key) => (/^[\w-]+$/.test(key) ? key : tomlText(key));
const tomlList = (values) => `[${values.join(", ")}]`;
const tomlMatrix = (rows) => `[\n${rows.map((row) => `    ${tomlList(row)},\n`).join("")}]`;

function neuronWeights(references, weights) {
  if (weights.every((weight) => weight === 1n))
    return `excite = ${tomlList(references.map(([name]) => tomlText(name)))}`;
  let end = 0;
  const pairs = references.map(([name, count]) => {
    end += count;
    return `${tomlKey(name)} = ${count === 1 ? weights[end - 1] : tomlList(weights.slice(end - count, end))}`;
  });
  return pairs.length > 6 ? pairs.map((pair) => `weights.${pair}`).join("\n") : `weights = { ${pairs.join(", ")} }`;
}

function numberLines(form) {
  const { weights, thresholds } = form.current;
  if (form.kind === "neuron") return `${neuronWeights(form.references, weights[0])}\nthreshold = ${thresholds[0][0]}`;
  const lines = `weights = ${tomlMatrix(weights)}`;
  if (!form.fires) return lines;
  return `${lines}\nthresholds = ${thresholds[0].length > 1 ? tomlMatrix(thresholds) : tomlList(thresholds.flat())}`;
}

function changesOfRow(form, row) {
  const name = rowName(form, form.rows, row);
  const subject = {
    thresholds: () => `Threshold of ${name}`,
    weights: (at) => `Weight of ${form.items[at][0]} on ${name}`,
  };
  return ["thresholds", "weights"]
    .filter((kind) => isEdited(form, kind, row))
    .flatMap((kind) =>
      form.current[kind][row].flatMap((value, at) => {
        const before = form.original[kind][row][at];
        return value === before ? [] : [`${subject[kind](at)}: ${minus(before)} → ${minus(value)}`];
      }),
    );
}

function describeChanges() {
  const changes = forms.flatMap((form) => indices(form.rows).flatMap((row) => changesOfRow(form, row)));
  const more = changes.length > MOST_CHANGES_NAMED ? `and ${changes.length - MOST_CHANGES_NAMED} more` : "";
  const effect = tally.different ? `${tally.different} of ${counted(tally.rows, "row")} changed` : "No row changed";
  byId("changed").hidden = !changes.length;
  say(
    byId("changes"),
    [...changes.slice(0, MOST_CHANGES_NAMED), more, tally.rows && effect].filter(Boolean).join(" · "),
  );
}

async function copyFile(name, area) {
  area.select();
  try {
    await navigator.clipboard.writeText(area.value);
    say(byId("copied"), `Copied ${name}.`);
  } catch {
    say(byId("copied"), `The text of ${name} is selected: copy it with Ctrl+C or ⌘C.`);
  }
}

function openSpec() {
  const files = data.files.map(({ name, pieces }) => {
    const text = pieces.map((each) => (typeof each === "number" ? numberLines(forms[each]) : each)).join("");
    const area = html(
      "textarea",
      { readonly: "", rows: Math.min(text.split("\n").length, 18), "aria-label": name },
      text,
    );
    const href = URL.createObjectURL(new Blob([text], { type: "application/toml" }));
    const controls = [button("Copy", () => copyFile(name, area)), html("a", { href, download: name }, "Download")];
    return {
      name,
      area,
      block: html("div", {}, html("div", { class: "heading" }, html("h3", {}, name), controls), area),
    };
  });
  for (const link of byId("files").querySelectorAll("a")) URL.revokeObjectURL(link.href);
  byId("files").replaceChildren(...files.map((file) => file.block));
  const parts = files.length > 1 ? `Save all ${files.length} files in one folder, under these names. ` : "";
  say(
    byId("files-note"),
    `${parts}The spec's comments and expected behaviour are left out. For its gates and Verilog, give it to mcp2hdl explain.`,
  );
  byId("spec").showModal();
  copyFile(files[0].name, files[0].area);
}

export function showChanges() {
  const describe = whenChanged(describeChanges);
  addView(() => describe(now.edits));
  byId("undo").addEventListener("click", () => {
    undoEdits();
    byId("picker").focus({ preventScroll: true });
  });
  byId("copy").addEventListener("click", openSpec);
  byId("close").addEventListener("click", () => byId("spec").close());
}
