// The truth table on the page, with the present row and the cells that differ from the spec marked.
import { beforePaint, byId, html, indices, minus, notice, say, whenChanged } from "./dom.js";
import { data, neuronName } from "./model.js";
import { planTable, rowValues } from "./rows.js";
import { addView, now, selection, setInputs } from "./session.js";

/** How many rows differ from the spec, and of how many; nothing for a table that is shown in part. */
export const tally = { rows: 0, different: 0 };

function emptyTable(plan) {
  const columns = [
    ...plan.given.map((item) => [item.name, "given"]),
    ...(now.unit ? [["Σ", "sum"]] : []),
    ...plan.results.map((item) => [item.name, item.wires.length > 1 ? "answer" : "answer single"]),
  ];
  const title = (name) => html("span", { class: name.length > 2 ? "long" : undefined, title: name }, name);
  const heads = columns.map(([name, kind]) => html("th", { scope: "col", class: kind }, title(name)));
  const cells = columns.map(([, kind]) => html("td", { class: kind }));
  const blank = html("tr", {}, cells);
  const rows = indices(1 << plan.word.length).map(() => blank.cloneNode(true));
  return html("table", {}, html("thead", {}, html("tr", {}, heads)), html("tbody", {}, rows));
}

/** Returns whether the row differs from the spec. */
function fillRow(row, values) {
  values.forEach(([value, wanted], place) => {
    const cell = row.cells[place];
    say(cell, minus(value));
    cell.classList.toggle("on", value !== 0n);
    cell.classList.toggle("differs", value !== wanted);
    if (value === wanted) cell.removeAttribute("title");
    else cell.title = `The spec gives ${wanted}`;
  });
  return values.some(([value, wanted]) => value !== wanted);
}

function tableNote(plan) {
  const notes = [
    now.unit && `Σ is the weighted sum of ${neuronName(now.unit, now.row)}.`,
    !plan.isWhole && `These are ${1 << plan.word.length} of 2^${plan.bits} rows; the other bits stay as they are now.`,
    plan.isCut && `These are the first ${plan.results.length} results.`,
  ];
  return notes.filter(Boolean).join(" ");
}

function keepInSight(scroller, table) {
  if (table.offsetWidth > scroller.clientWidth) table.classList.add("narrow");
  const row = table.querySelector("[aria-current]");
  const above = row.offsetTop - table.tHead.offsetHeight;
  const below = row.offsetTop + row.offsetHeight - scroller.clientHeight;
  if (scroller.scrollTop > above + 1 || scroller.scrollTop < below - 1) scroller.scrollTop = (above + below) / 2;
}

function makeChoosable(scroller, rows, plan) {
  const choose = (number) => setInputs(plan.word, plan.bitsOfRow(number));
  scroller.classList.add("choosable");
  scroller.addEventListener("click", (event) => {
    const number = rows.indexOf(event.target.closest("tr"));
    if (number >= 0) choose(number);
  });
  scroller.addEventListener("keydown", (event) => {
    const number = plan.presentRow() + { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!rows[number]) return;
    event.preventDefault();
    choose(number);
  });
}

export function showTable() {
  const plan = planTable();
  byId("table-card").hidden = !plan;
  if (!plan) return;
  const [scroller, table] = [byId("table"), emptyTable(plan)];
  const rows = [...table.tBodies[0].rows];
  scroller.append(table);
  if (data.state.length) say(byId("table-heading"), "State table");
  else makeChoosable(scroller, rows, plan);

  const scroll = beforePaint(() => keepInSight(scroller, table));
  const fill = whenChanged(() => {
    const different = rows.filter((row, number) => fillRow(row, rowValues(plan, number))).length;
    if (plan.isWhole && !plan.isCut) Object.assign(tally, { rows: rows.length, different });
    notice(byId("table-note"), tableNote(plan));
  });
  const mark = whenChanged(() => {
    table.querySelector("[aria-current]")?.removeAttribute("aria-current");
    rows[plan.presentRow()].setAttribute("aria-current", true);
    scroll();
  });
  addView(() => {
    fill(`${now.edits} ${selection()} ${plan.held.map((wire) => now.wires[wire])}`);
    mark(plan.presentRow());
  });
}
