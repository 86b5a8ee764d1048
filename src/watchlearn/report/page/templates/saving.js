// Saving a figure as an SVG file. The file has the figure's drawings, and its other text and colours as they lie on the page.
const KEPT_STYLES = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray", "stroke-linecap", "stroke-linejoin",
  "opacity", "font-family", "font-size", "font-weight", "text-anchor", "dominant-baseline", "white-space"];

// A colour in a form that every program reads. The browser may give one that only browsers do.
function plainColour(colour) {
  const parts = /^color\(srgb (.*)\)$/.exec(colour)?.[1].split(/[ /]+/).map(Number);
  return parts ? `rgba(${parts.slice(0, 3).map((each) => Math.round(255 * each))},${parts[3] ?? 1})` : colour;
}

function styledCopy(drawing) {
  const copy = drawing.cloneNode(true), copies = copy.querySelectorAll("*");
  drawing.querySelectorAll("*").forEach((original, place) => {
    const style = getComputedStyle(original);
    for (const name of KEPT_STYLES) copies[place].setAttribute(name, plainColour(style.getPropertyValue(name)));
    copies[place].removeAttribute("style");
  });
  return copy;
}

// The words of a text node, each at its own place, so that the lines break as they do on the page.
function wordsOf(node, place) {
  const style = getComputedStyle(node.parentNode), part = new Range();
  const font = { fill: plainColour(style.color), "font-family": style.fontFamily, "font-size": style.fontSize, "font-weight": style.fontWeight };
  return [...node.data.matchAll(/\S+/g)].map(({ 0: word, index }) => {
    part.setStart(node, index);
    part.setEnd(node, index + word.length);
    const { x, y, height } = place(part);
    return svg("text", { x, y: y + 0.78 * height, ...font }, word);
  });
}

function shapesOf(node, place) {
  if (node.nodeType === Node.TEXT_NODE) return wordsOf(node, place);
  if (node.nodeType !== Node.ELEMENT_NODE || node.matches(".tools, details") || !node.getClientRects().length) return [];
  if (node instanceof SVGElement) {
    const copy = styledCopy(node);
    return filled(copy, { ...place(node), overflow: "visible" }, [...copy.childNodes]);
  }
  const style = getComputedStyle(node), fill = plainColour(style.backgroundColor), { x, y, width } = place(node);
  const dashes = { dashed: "5 4", dotted: "2 3" }[style.borderTopStyle];
  return [
    fill !== "rgba(0, 0, 0, 0)" && svg("rect", { ...place(node), fill }),
    dashes && svg("path", { d: `M${x} ${y + 1}h${width}`, stroke: style.borderTopColor, "stroke-width": 2, "stroke-dasharray": dashes }),
    [...node.childNodes].map((each) => shapesOf(each, place)),
  ];
}

function save(figure, name) {
  // The chosen step lies between two timelines, and would leave a gap there.
  const omitted = figure.querySelector("#inspector"), { scrollY } = window;
  if (omitted) omitted.hidden = true;
  const MARGIN = 12, origin = figure.getBoundingClientRect();
  const place = (thing) => {
    const { left, top, width, height } = thing.getBoundingClientRect();
    return { x: left - origin.left + figure.scrollLeft + MARGIN, y: top - origin.top + MARGIN, width, height };
  };
  const size = { width: figure.scrollWidth + 2 * MARGIN, height: Math.ceil(origin.height) + 2 * MARGIN };
  const background = svg("rect", { ...size, fill: getComputedStyle(figure).getPropertyValue("--card") });
  const file = svg("svg", { ...size, viewBox: `0 0 ${size.width} ${size.height}` }, background, shapesOf(figure, place));
  if (omitted) (omitted.hidden = false), scrollTo({ top: scrollY });
  const href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(file)], { type: "image/svg+xml" }));
  html("a", { href, download: name.replace(/[^\p{L}\p{N}]+/gu, "-") + ".svg" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

const saveButton = (figure, name) => button("Save as SVG", () => save(figure, name), { class: "save", "aria-label": `Save ${name} as SVG` });

function saveable(figure, name) {
  figure.append(html("p", { class: "tools" }, saveButton(figure, name)));
  return figure;
}

for (const each of document.querySelectorAll("[data-figure]")) saveable(each, each.dataset.figure);
