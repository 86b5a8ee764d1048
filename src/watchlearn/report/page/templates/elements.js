// Everything is built from nodes, never from markup, so that a log's text stays text.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const COLOURED = 8;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) if (value !== false) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter((child) => child !== false));
  return node;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function button(text, onclick) {
  return Object.assign(html("button", {}, text), { onclick });
}

// The class, and the style variable, of an action's colour.
const series = (rank) => (rank >= 0 && rank < COLOURED ? "series" + rank : "baseline");
const backText = (back) => (back ? back + " back" : "now");

// Each row is its heading and its cells. A cell is text, or a node that is already a cell.
function table(caption, headers, rows, kind = false) {
  const cell = (value) => (value instanceof Node ? value : html("td", {}, value));
  const head = html("tr", {}, headers.map((text) => html("th", { scope: "col" }, text)));
  const body = rows.map(([name, ...cells]) => html("tr", {}, html("th", { scope: "row" }, name), cells.map(cell)));
  const whole = html("table", { class: kind, "aria-label": caption }, html("thead", {}, head), html("tbody", {}, body));
  return html("div", {}, html("h4", {}, caption), html("div", { class: "scrolls" }, whole));
}
