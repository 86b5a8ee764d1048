// The page's data, and the functions that make its elements.
// Everything is built from nodes and never from markup, so that a log's text stays text.
const byId = (id) => document.getElementById(id);
const bytes = Uint8Array.from(atob(byId("data").textContent), (each) => each.charCodeAt(0));
const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const range = (start, stop) => Array.from({ length: Math.max(stop - start, 0) }, (_, place) => start + place);
const isPresent = (value) => value !== false && value !== null && value !== undefined;
const CHARACTER = 7.25; // the pixels that one character takes in a drawing

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) if (isPresent(value)) node.setAttribute(name, value);
  node.replaceChildren();
  for (const child of children.flat(Infinity).filter(isPresent)) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const button = (text, onclick, attributes = {}) => Object.assign(html("button", attributes, text), { onclick });
const note = (...parts) => html("p", { class: "note" }, parts);
const cut = (text, most) => (text.length > most ? text.slice(0, Math.max(most - 1, 0)) + "…" : text);

// The class that gives an action its colour. Every part of the page takes the colour from here.
const colourOf = (label) => (data.colours.includes(label) ? "action" + data.colours.indexOf(label) : "uncoloured");
const swatch = (colour) => html("i", { class: "swatch " + colour });

// An element whose drawing is made again for each width that it takes, so that text keeps its size.
function fitted(draw) {
  const holder = html("div", {});
  let width = 0;
  holder.redraw = () => width > 0 && filled(holder, {}, [draw(width)]);
  const measure = () => holder.clientWidth !== width && ((width = holder.clientWidth), holder.redraw());
  new ResizeObserver(() => requestAnimationFrame(measure)).observe(holder);
  queueMicrotask(measure);
  return holder;
}

// Each row is its heading and its cells. A cell is text, or a node that is already a cell.
function table(caption, headers, rows, kind = false) {
  const cell = (value) => (value instanceof Node ? value : html("td", {}, value));
  const head = html("tr", {}, headers.map((text) => html("th", { scope: "col" }, text)));
  const body = rows.map(([name, ...cells]) => html("tr", {}, html("th", { scope: "row" }, name), cells.map(cell)));
  const whole = html("table", { class: kind, "aria-label": caption }, html("thead", {}, head), html("tbody", {}, body));
  return html("div", {}, html("h4", {}, caption), html("div", { class: "scrolls" }, whole));
}
