// Users' names reach the page only as text nodes and attribute values, never as markup.

export const byId = (id) => document.getElementById(id);
export const minus = (number) => String(number).replace("-", "−");
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const indices = (length) => Array.from({ length }, (_, index) => index);
export const least = (values) => values.reduce((a, b) => (b < a ? b : a));
export const most = (values) => values.reduce((a, b) => (b > a ? b : a));
export const numbersIn = (text) => text.split(" ").map(Number);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child !== undefined) element.append(child);
  return element;
}

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (words, onclick, attributes = {}) =>
  html("button", { type: "button", onclick, ...attributes }, words);

/** Text that is the same is left alone, so that a screen reader does not say it again. */
export function say(element, words) {
  if (element.textContent !== String(words)) element.textContent = words;
}

export function notice(element, words) {
  element.hidden = !words;
  say(element, words || "");
}

/** A field for a whole number of any size. `show` leaves what is being typed alone. */
export function numberField(label, read, write, attributes = {}) {
  const field = html("input", { type: "number", "aria-label": label, ...attributes });
  let typing = false;
  const show = () => {
    if (!typing) field.value = read();
    field.style.setProperty("--digits", field.value.length);
  };
  field.addEventListener("input", () => {
    typing = true;
    if (/^-?\d+$/.test(field.value)) write(BigInt(field.value));
    typing = false;
  });
  field.addEventListener("change", show);
  return { field, show };
}

/** Let a part of a picture act as a button. */
export function pressable(element, label, action) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action();
  };
  filled(element, { role: "button", tabindex: 0, "aria-label": label, onclick: action, onkeydown }, []);
}

/** Returns a function that runs `work` only when its argument differs from the last one. */
export function whenChanged(work) {
  let last;
  return (key) => {
    if (key === last) return;
    last = key;
    work();
  };
}

/** Returns a function that has `work` done before the next paint. Measuring any sooner would cost a layout each time. */
export function beforePaint(work) {
  let request;
  return () => {
    cancelAnimationFrame(request);
    request = requestAnimationFrame(work);
  };
}
