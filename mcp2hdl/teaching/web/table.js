// The truth table, in the order of `mcp2hdl table`. Of a long one, the rows around the present inputs.
import { byId, html, indices, minus, notice, say, whenChanged } from "./dom.js";
import { columnsOf, data, inputWires, itemsOf, neuronName, read, settle, units } from "./model.js";
import { addView, inputsIn, now, selection, setInputs } from "./session.js";

const MOST_BITS = 10;
const BITS_OF_A_PART = 4;
const MOST_WORK = 600_000;
const MOST_RESULTS = 40;

/** How many rows differ from the spec, and of how many; nothing for a table that is shown in part. */
export const tally = { rows: 0, different: 0 };

function tableColumns(isWhole) {
  const ports = [...data.inputs, ...data.stored];
  const singleBits = (item) => itemsOf({ ...item, count: item.wires.length, signed: false, features: undefined });
  const given = isWhole
    ? ports.flatMap(columnsOf)
    : data.inputs
        .slice(-BITS_OF_A_PART)
        .flatMap(columnsOf)
        .flatMap((item) => singleBits(item).reverse())
        .slice(-BITS_OF_A_PART);
  const isGiven = (port) => isWhole && data.stored.some((stored) => stored.name === port.name);
  const following = new Map(data.state.map((wire, place) => [wire, data.nextState[place]]));
  const next = data.stored.map((port) => ({
    ...port,
    name: `${port.name} next`,
    wires: port.wires.map((wire) => following.get(wire)),
  }));
  const results = [...data.outputs.filter((port) => !isGiven(port)), ...next].flatMap(columnsOf);
  return { given, results: results.slice(0, MOST_RESULTS), isCut: results.length > MOST_RESULTS };
}

function buildTable(isWhole) {
  const { given, results, isCut } = tableColumns(isWhole);
  // From the lowest bit of the row's number. A signed number counts from its lowest value, with its top bit set.
  const counter = given
    .toReversed()
    .flatMap((item) =>
      item.wires.map((wire, bit) => ({ wire, inverted: Number(item.signed && bit === item.wires.length - 1) })),
    );
  const word = counter.map(({ wire }) => wire);
  const bitsOfRow = (number) => counter.map(({ inverted }, place) => ((number >> place) & 1) ^ inverted);
  const presentRow = () =>
    counter.reduce((sum, each, place) => sum + ((now.wires[each.wire] ^ each.inverted) << place), 0);
  const kinds = [
    ...given.map(() => "given"),
    ...(now.unit ? ["sum"] : []),
    ...results.map((item) => (item.wires.length > 1 ? "answer" : "answer single")),
  ];
  const names = [...given, ...(now.unit ? [{ name: "Σ" }] : []), ...results].map((item) => item.name);
  const heads = names.map((name, place) =>
    html(
      "th",
      { scope: "col", class: kinds[place] },
      html("span", { class: name.length > 2 ? "long" : undefined }, name),
    ),
  );
  const rows = indices(1 << counter.length).map(() =>
    html(
      "tr",
      {},
      kinds.map((kind) => html("td", { class: kind })),
    ),
  );
  const scroller = byId("table");
  const table = html("table", {}, html("thead", {}, html("tr", {}, heads)), html("tbody", {}, rows));
  scroller.append(table);

  const fill = whenChanged(() => {
    const notes = [
      now.unit && `Σ is the weighted sum of ${neuronName(now.unit, now.row)}.`,
      !isWhole &&
        `These are ${rows.length} of 2^${inputWires.length + data.state.length} rows; the other bits stay as they are now.`,
      isCut && `These are the first ${MOST_RESULTS} results.`,
    ];
    notice(byId("table-note"), notes.filter(Boolean).join(" "));
    let different = 0;
    rows.forEach((row, number) => {
      const wires = now.wires.slice();
      bitsOfRow(number).forEach((bit, place) => {
        wires[word[place]] = bit;
      });
      const asSpecified = wires.slice();
      const sums = settle(wires);
      settle(asSpecified, "original");
      const values = [...given, ...results].map((item) => [read(wires, item), read(asSpecified, item)]);
      if (now.unit) values.splice(given.length, 0, [sums[now.unit.index][now.row]]);
      values.forEach(([value, wanted = value], place) => {
        const cell = row.cells[place];
        say(cell, minus(value));
        cell.classList.toggle("on", value !== 0n);
        cell.classList.toggle("differs", value !== wanted);
        if (value !== wanted) cell.title = `The spec gives ${wanted}`;
        else cell.removeAttribute("title");
      });
      different += Boolean(row.querySelector(".differs"));
    });
    if (isWhole && !isCut) Object.assign(tally, { rows: rows.length, different });
    table.classList.remove("narrow");
    table.classList.toggle("narrow", table.offsetWidth > scroller.clientWidth);
  });
  const mark = whenChanged(() => {
    table.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const row = rows[presentRow()];
    row.setAttribute("aria-current", true);
    const above = row.offsetTop - table.tHead.offsetHeight;
    const below = row.offsetTop + row.offsetHeight - scroller.clientHeight;
    if (scroller.scrollTop > above || scroller.scrollTop < below) scroller.scrollTop = (above + below) / 2;
  });
  addView(() => {
    const held = isWhole
      ? ""
      : [
          inputsIn(now.wires).filter((_, place) => !word.includes(inputWires[place])),
          data.state.map((wire) => now.wires[wire]),
        ];
    fill(`${now.edits} ${selection()} ${held}`);
    mark(presentRow());
  });
  if (!data.state.length) makeChoosable(scroller, rows, presentRow, (number) => setInputs(word, bitsOfRow(number)));
}

function makeChoosable(scroller, rows, presentRow, choose) {
  scroller.classList.add("choosable");
  scroller.addEventListener("click", (event) => {
    const number = rows.indexOf(event.target.closest("tr"));
    if (number >= 0) choose(number);
  });
  scroller.addEventListener("keydown", (event) => {
    const number = presentRow() + { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!rows[number]) return;
    event.preventDefault();
    choose(number);
  });
}

export function showTable() {
  const bits = inputWires.length + data.state.length;
  const work = units.reduce((sum, unit) => sum + unit.form.rows * (unit.items.length + 8), data.size);
  const isWhole = bits <= MOST_BITS && work * 2 ** bits <= MOST_WORK;
  if (work * 2 ** BITS_OF_A_PART > MOST_WORK) {
    byId("table-card").hidden = true;
    return;
  }
  if (data.state.length) say(byId("table-heading"), "State table");
  buildTable(isWhole);
}
