// For a learned neuron: how many training rows each threshold gets wrong.
import { byId, least, minus, most, say, svg } from "./dom.js";
import { addView, edit, isEdited, now } from "./session.js";

const CHART_WIDTH = 250;
const CHART_HEIGHT = 140;

const lossWords = (loss) => String(Number(loss.toFixed(2)));

function lossChart(curve, threshold, best) {
  const [first, last] = [curve[0].threshold, curve.at(-1).threshold];
  const highest = most(curve.map((point) => point.loss)) || 1;
  const x = (value) => (CHART_WIDTH * Number(value - first)) / (Number(last - first) || 1);
  const y = (loss) => CHART_HEIGHT * (1 - loss / highest);
  const here = x(least([last, most([first, threshold])]));
  const dots = curve.map((point) =>
    svg("circle", {
      class: point.threshold === threshold ? "chosen" : "sample",
      cx: x(point.threshold),
      cy: y(point.loss),
      r: point.threshold === threshold ? 6 : curve.length > 50 ? 0 : 2.5,
    }),
  );
  const label = (words, across, down, kind) => svg("text", { class: kind, x: across, y: down }, words);
  const viewBox = `-44 -12 ${CHART_WIDTH + 60} ${CHART_HEIGHT + 40}`;
  return svg(
    "svg",
    { class: "diagram chart", viewBox, role: "img", "aria-label": "Loss against threshold" },
    svg("rect", { class: "frame", width: CHART_WIDTH, height: CHART_HEIGHT }),
    svg("line", { class: "guide", x1: 0, x2: CHART_WIDTH, y1: y(best.loss), y2: y(best.loss) }),
    svg("line", { class: "cursor", x1: here, x2: here, y1: 0, y2: CHART_HEIGHT }),
    svg("polyline", { class: "curve", points: curve.map((point) => [x(point.threshold), y(point.loss)]).join(" ") }),
    dots,
    [0, highest].map((loss) => label(lossWords(loss), -8, y(loss) + 4, "note end")),
    [first, last].map((value) => label(minus(value), x(value), CHART_HEIGHT + 18, "note")),
    label("threshold", CHART_WIDTH / 2, CHART_HEIGHT + 20, "strong"),
    svg("text", { class: "strong", transform: `translate(-14,${CHART_HEIGHT / 2}) rotate(-90)` }, "loss"),
  );
}

const lossCurve = () => now.unit.form.losses?.map(([threshold, loss]) => ({ threshold: BigInt(threshold), loss }));

function dragThreshold(event) {
  if (!byId("loss").hasPointerCapture(event.pointerId)) return;
  const { left, width } = byId("loss").querySelector(".frame").getBoundingClientRect();
  const curve = lossCurve();
  const offsets = curve.map((point) => Number(point.threshold - curve[0].threshold));
  const distances = offsets.map((offset) => Math.abs(offset - ((event.clientX - left) / width) * offsets.at(-1)));
  edit("thresholds", 0, curve[distances.indexOf(least(distances))].threshold);
}

export function showLoss() {
  // Nothing changes on the way down, since a finger may only be starting to scroll.
  byId("loss").addEventListener("pointerdown", (event) => byId("loss").setPointerCapture(event.pointerId));
  for (const type of ["pointermove", "pointerup"]) byId("loss").addEventListener(type, dragThreshold);
  addView(() => {
    const curve = lossCurve();
    byId("loss-card").hidden = !curve;
    if (!curve) return;
    const [[threshold]] = now.unit.form.current.thresholds;
    const best = curve.reduce((a, b) => (b.loss < a.loss ? b : a));
    const chosen = curve.find((point) => point.threshold === threshold);
    const notes = [
      isEdited(now.unit.form, "weights", 0) && "≠ This curve is for the spec's weights.",
      chosen && `At threshold ${minus(threshold)}, the loss on the training rows is ${lossWords(chosen.loss)}.`,
      chosen?.loss === best.loss
        ? "None is lower."
        : `The lowest loss is ${lossWords(best.loss)}, at ${minus(best.threshold)}.`,
    ];
    byId("loss").replaceChildren(lossChart(curve, threshold, best));
    say(byId("loss-note"), notes.filter(Boolean).join(" "));
  });
}
