// Two inputs as a plane, in which a neuron is a straight line.
import { byId, html, indices, minus, svg, whenChanged } from "./dom.js";
import { data, inputWires, itemsOf, limits, neuronName, piece, read, settle, sumRange, units, write } from "./model.js";
import { addView, now, selection, setInputs } from "./session.js";

const SIDE = 210;
const MOST_BITS_FOR_POINTS = 4;
const MOST_LINES = 8;

const sameItem = (a, b) => String(a.wires) === String(b.wires);

/** The neuron's weights on the two axes and its threshold; nothing if it also reads something else. */
function lineOf(unit, row, axes) {
  const thresholds = unit.form.current.thresholds[row];
  const slopes = [0, 0];
  for (const [column, item] of unit.items.entries()) {
    const weight = Number(unit.form.current.weights[row][column]);
    const axis = axes.findIndex((each) => sameItem(each, item));
    if (weight && axis < 0) return undefined;
    if (weight) slopes[axis] += weight;
  }
  if (thresholds.length !== 1) return undefined;
  // A veto acts as a weight so negative that the highest sum falls short.
  const surplus = Number(sumRange(unit, unit.form.current.weights[row])[1] - thresholds[0]);
  for (const veto of unit.vetoes) {
    const axis = axes.findIndex((each) => sameItem(each, veto));
    if (axis < 0) return undefined;
    slopes[axis] -= Math.max(0, surplus + 1);
  }
  if (!slopes.some(Boolean)) return undefined;
  // Halfway between the sums that just fire and just do not, so that no point lies on it.
  return { name: neuronName(unit, row), slopes, level: Number(thresholds[0]) - 0.5 };
}

const excessAt = ({ slopes, level }, [x, y]) => slopes[0] * Number(x) + slopes[1] * Number(y) - level;
const reversed = ({ slopes, level }) => ({ slopes: slopes.map((slope) => -slope), level: -level });

/** The part of a polygon on which a line's neuron fires, and the two ends of the line. */
function cut(line, corners) {
  const excess = (point) => excessAt(line, point);
  const [side, ends] = [[], []];
  corners.forEach((from, place) => {
    const to = corners[(place + 1) % corners.length];
    if (excess(from) >= 0) side.push(from);
    if (excess(from) >= 0 === excess(to) >= 0) return;
    const share = excess(from) / (excess(from) - excess(to));
    ends.push(from.map((start, axis) => start + share * (to[axis] - start)));
    side.push(ends.at(-1));
  });
  return { side, ends };
}

/** The lines cut the square into cells. These are the ones in which every point fires. */
function firingCells(lines, points, corners) {
  const cellOf = (point) => String(lines.map((line) => excessAt(line, point.at) >= 0));
  const silent = new Set(points.filter((point) => !point.fires).map(cellOf));
  const samples = new Map(
    points.filter((point) => !silent.has(cellOf(point))).map((point) => [cellOf(point), point.at]),
  );
  return [...samples.values()].map((at) =>
    lines.reduce((cell, line) => cut(excessAt(line, at) >= 0 ? line : reversed(line), cell).side, corners),
  );
}

function gridOf(axes) {
  if (axes.some((item) => item.wires.length > MOST_BITS_FOR_POINTS)) return [];
  const [xs, ys] = axes.map((item) => indices(1 << item.wires.length).map((step) => limits(item)[0] + BigInt(step)));
  return xs.flatMap((x) => ys.map((y) => [x, y]));
}

function wiresAt(axes, point) {
  const wires = now.wires.slice();
  for (const axis of [0, 1]) write(wires, axes[axis].wires, point[axis]);
  return wires;
}

function dot(point, [cx, cy], axes, isLarge) {
  const r = isLarge ? 14 : 4;
  const word = axes.flatMap((item) => item.wires);
  const canChoose = word.every((wire) => inputWires.includes(wire));
  const choose = () =>
    setInputs(
      word,
      word.map((wire) => wiresAt(axes, point.at)[wire]),
    );
  const kinds = ["point", point.fires && "on", point.isUnused && "unused", canChoose && "choosable"];
  return svg(
    "g",
    { class: kinds.filter(Boolean).join(" "), "data-at": point.at.join(" "), onclick: canChoose ? choose : undefined },

    svg("circle", { class: "body", cx, cy, r }),
    isLarge ? svg("text", { x: cx, y: cy + 5, class: "value" }, point.isVetoed ? "✕" : String(point.fires)) : undefined,
  );
}

function plot(axes, lines, points, caption, isOwnLine) {
  const ranges = axes.map((item) => limits(item).map(Number));
  const [[left, right], [bottom, top]] = ranges.map(([low, high]) => {
    const margin = high - low > 1 ? Math.max(1, (high - low) / 15) : 0.42;
    return [low - margin, high + margin];
  });
  const place = ([x, y]) => [((Number(x) - left) / (right - left)) * SIDE, ((top - Number(y)) / (top - bottom)) * SIDE];
  const corners = [
    [left, bottom],
    [right, bottom],
    [right, top],
    [left, top],
  ];
  const cuts = lines.map((line) => ({ ...line, ...cut(line, corners) }));
  const firing = isOwnLine ? cuts.map(({ side }) => side) : firingCells(lines, points, corners);
  const shades = firing.map((cell) => svg("polygon", { class: "shade", points: cell.map(place).join(" ") }));
  const dividers = cuts
    .filter(({ ends }) => ends.length)
    .map(({ name, ends }) => {
      const [[x1, y1], [x2, y2]] = ends.map(place).sort((a, b) => a[0] - b[0]);
      const turn = `translate(${(x1 + x2) / 2},${(y1 + y2) / 2}) rotate(${(Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI})`;
      const label = svg("text", { class: "label", y: -5, transform: turn }, name);
      return svg("g", { class: "divider" }, svg("line", { x1, y1, x2, y2 }), isOwnLine ? undefined : label);
    });
  const scales = [
    ranges[0].map((x) => svg("text", { class: "note", x: place([x, 0])[0], y: SIDE + 16 }, minus(x))),
    ranges[1].map((y) => svg("text", { class: "note end", x: -6, y: place([0, y])[1] + 4 }, minus(y))),
    svg("text", { x: SIDE / 2, y: SIDE + 19, class: "strong" }, axes[0].name),
    svg("text", { transform: `translate(-10,${SIDE / 2}) rotate(-90)`, class: "strong" }, axes[1].name),
  ];
  const dots = points.map((point) => dot(point, place(point.at), axes, points.length <= 16));
  const here = svg("circle", { class: "here", r: points.length && points.length <= 16 ? 19 : 8 });
  const markHere = () =>
    here.setAttribute("transform", `translate(${place(axes.map((item) => read(now.wires, item)))})`);
  const frame = svg("rect", { class: "frame", width: SIDE, height: SIDE });
  const viewBox = `-34 -4 ${SIDE + 44} ${SIDE + 30}`;
  const drawing = svg(
    "svg",
    { class: "diagram chart", viewBox, role: "img", "aria-label": caption },
    frame,
    shades,
    dividers,
    scales,
    dots,
    here,
  );
  return { figure: html("figure", {}, drawing, html("figcaption", { class: "hint" }, caption)), markHere };
}

function pointsOver(axes, isWholeCircuit) {
  const { unit, row } = now;
  return gridOf(axes).map((at) => {
    const wires = wiresAt(axes, at);
    settle(wires, "current", isWholeCircuit ? units : [unit]);
    const fires = wires[piece(unit.outputs, unit.form.rows, row)[0]];
    return { at, wires, fires, isVetoed: unit.veto.some((wire) => wires[wire]) };
  });
}

function ownPlane(axes, seen) {
  const name = neuronName(now.unit, now.row);
  const line = lineOf(now.unit, now.row, axes);
  const isSeen = (point) => seen.some(({ wires }) => axes.every((item, axis) => read(wires, item) === point.at[axis]));
  const points = pointsOver(axes, false).map((point) => ({ ...point, isUnused: seen && !isSeen(point) }));
  const notes = [
    line ? `${name} fires on the shaded side.` : `${name} is the same everywhere, so it has no line.`,
    points.some((point) => point.isVetoed) && "A veto (✕) acts as a weight too negative to outvote.",
    seen && "It sees the points where the layer before has moved them.",
    points.some((point) => point.isUnused) && "Dotted ones never occur.",
  ];
  return plot(axes, line ? [line] : [], points, notes.filter(Boolean).join(" "), true);
}

function circuitPlane(axes, points) {
  const name = neuronName(now.unit, now.row);
  const lines = units.flatMap((unit) => indices(unit.form.rows).map((row) => lineOf(unit, row, axes))).filter(Boolean);
  const isParity = ["0,1,1,0", "1,0,0,1"].includes(String(points.map((point) => point.fires)));
  const caption = isParity
    ? `No one line parts the 1s of ${name} from its 0s, so it takes a second layer.`
    : `Where ${name} fires, among the lines of the first layer.`;
  return plot(axes, lines.slice(0, MOST_LINES), points, caption, false);
}

function planes(circuitAxes) {
  const { unit, row } = now;
  if (unit.form.current.thresholds[row].length !== 1) return [];
  const isRead = (_, column) => unit.items.length <= 2 || unit.form.current.weights[row][column];
  const sources = [...unit.items.filter(isRead), ...unit.vetoes];
  const [first] = sources;
  const second = sources.find((item) => !sameItem(item, first));
  const isOn = (axes) => sources.every((item) => axes.some((axis) => sameItem(axis, item)));
  const overlap =
    second?.wires.some((wire) => wire < 2 || first.wires.includes(wire)) || first?.wires.some((wire) => wire < 2);
  const ownAxes = second && !overlap && isOn([first, second]) ? [first, second] : undefined;
  if (!circuitAxes) return ownAxes ? [ownPlane(ownAxes)] : [];
  if (isOn(circuitAxes)) return [ownPlane(circuitAxes)];
  const points = pointsOver(circuitAxes, true);
  return [circuitPlane(circuitAxes, points), ...(ownAxes && points.length === 4 ? [ownPlane(ownAxes, points)] : [])];
}

export function showPlane() {
  const isPair = data.inputs.reduce((sum, port) => sum + port.count, 0) === 2;
  const isSmall = units.reduce((sum, unit) => sum + unit.form.rows, 0) <= 200;
  const circuitAxes = isPair && isSmall && !data.state.length ? data.inputs.flatMap(itemsOf) : undefined;
  let plots = [];
  const redraw = whenChanged(() => {
    plots = planes(circuitAxes);
    byId("plane-card").hidden = !plots.length;
    byId("planes").replaceChildren(...plots.map((each) => each.figure));
  });
  addView(() => {
    redraw(`${now.edits} ${selection()}`);
    for (const each of plots) each.markHere();
  });
}
