// The timelines of a report, and the choice of a step in them.
const TIMELINES_AT_ONCE = 12, SNAP = 8; // timelines, and pixels
const timelines = data.traces.slice(...data.timelines);
const hasProgram = data.lists.length > 0;
const inspector = byId("inspector"), cursor = html("div", { class: "cursor" });
let chosen = { trace: timelines[0], step: timelines[0].start, output: data.outputs[0] }, listed = 0;

const isMistake = (output, trace, step) => Boolean(valueAt(output.wrong, trace, step) || valueAt(output.heldWrong, trace, step));
const mistakesIn = (trace, output = chosen.output) => range(trace.start, trace.stop).filter((step) => isMistake(output, trace, step));
const total = (column, trace) => (trace.values[column] ?? []).reduce((sum, each) => sum + each, 0);

function timelineDrawing(trace, width) {
  const { output } = chosen, left = 62, x = (step) => left + ((width - left) * (step - trace.start)) / (trace.stop - trace.start);
  const boxes = (stretches, y, height, least) => stretches.map(([first, stop]) =>
    `M${x(first).toFixed(1)} ${y}h${Math.max(x(stop) - x(first), least).toFixed(2)}v${height}H${x(first).toFixed(1)}z`).join("");
  const sides = [["expert", output.expert], ["program", output.answer, output.wrong], ["held out", timelines.includes(trace) && output.held, output.heldWrong]];
  const [low, high] = output.isNumber ? extentOf(trace.values[output.expert]) : [], height = output.isNumber ? 24 : 14;
  let top = 0;
  const rows = sides.filter(([, column]) => isPresent(column)).map(([name, column, wrong]) => {
    const y = top, { labels } = data.columns[column], stretches = labels && stretchesOf(column, trace, trace.start, trace.stop);
    const level = (value) => y + height - 2 - (height - 4) * Math.min(Math.max((value - low) / (high - low || 1), -0.08), 1.08);
    const marks = stretchesOf(wrong, trace, trace.start, trace.stop).filter(([, , value]) => value);
    top += height + (isPresent(wrong) ? 8 : 2);
    return [svg("text", { class: "end", y: y + height / 2 + 4 }, name),
      labels ? labels.map((text, code) => svg("path", { class: "fill " + colourOf(text), d: boxes(stretches.filter(([, , value]) => value === code), y, height, 0.4) }))
        : svg("path", { class: "line " + (isPresent(wrong) ? "answer" : "logged"), d: pathThrough(trace.values[column], (place) => x(trace.start + place + 0.5), level) }),
      svg("path", { class: "wrong", d: boxes(marks, y + height + 1, 5, 2) })];
  });
  return svg("svg", { class: "drawing", width, height: top, "aria-hidden": true }, rows);
}

function timelineFacts(trace) {
  const { output } = chosen, times = [trace.start, trace.stop - 1].map((step) => timeAt(trace, step));
  const wrong = total(output.wrong, trace), isScored = timelines.includes(trace), heldWrong = isScored ? total(output.heldWrong, trace) : 0;
  return [
    times.every(isPresent) && times.join(" to "), `steps ${count(trace.start)} to ${count(trace.stop - 1)}`,
    wrong > 0 && `${counted(wrong, "mistake")} by the program`, heldWrong > 0 && counted(heldWrong, "held-out mistake"),
    isScored ? wrong + heldWrong === 0 && "no mistakes" : "not scored",
  ].filter(isPresent).join(" · ");
}

// A finger covers many steps of a long run, so a click there takes a mistake that lies near it.
function clicked(trace, event) {
  const box = trace.track.lastChild.getBoundingClientRect(), each = (trace.stop - trace.start) / box.width;
  const exact = Math.min(Math.max(Math.floor(trace.start + (event.clientX - box.left) * each), trace.start), trace.stop - 1);
  const near = each * SNAP > 1 ? mistakesIn(trace).filter((step) => Math.abs(step - exact) <= SNAP * each) : [];
  choose({ trace, step: near.sort((a, b) => Math.abs(a - exact) - Math.abs(b - exact))[0] ?? exact });
  trace.track.scrollIntoView({ block: "nearest" });
}

function timeline(trace) {
  const slider = { role: "slider", tabindex: 0, "aria-label": "Steps of " + trace.run, "aria-valuemin": trace.start, "aria-valuemax": trace.stop - 1, "aria-valuenow": trace.start };
  const facts = html("span", {}, timelineFacts(trace)), drawing = fitted((width) => timelineDrawing(trace, width));
  trace.redraw = () => ((facts.textContent = timelineFacts(trace)), drawing.redraw());
  trace.track = html("div", { class: "track", ...slider }, drawing, html("div", { class: "steps" }));
  trace.track.onclick = (event) => clicked(trace, event);
  trace.track.onkeydown = (event) => {
    const from = chosen.trace === trace ? chosen : { trace, step: trace.start };
    const to = !(event.altKey || event.ctrlKey || event.metaKey) && destination(event.key, from);
    if (to) event.preventDefault(), choose(to), to.trace.track.focus();
  };
  return (trace.element = html("div", { class: "run" }, html("p", {}, html("b", {}, cut(trace.run, 100)), facts), trace.track));
}

function listUpTo(many) {
  while (listed < Math.min(many, timelines.length)) byId("runs").append(timeline(timelines[listed++]));
  const rest = timelines.length - listed;
  if (rest) filled(byId("more"), {}, [button(`Show the other ${counted(rest, "run")}`, () => (listUpTo(Infinity), timelines.at(-rest).track.focus()))]);
  else byId("more").textContent = data.hiddenTimelines ? `${count(data.hiddenTimelines)} more runs were scored, and are not drawn.` : "";
}

// The nearest mistake after a step, or before it if the direction is -1. It may lie in another run.
function mistakeFrom({ trace, step }, direction) {
  const place = timelines.indexOf(trace);
  const others = direction > 0 ? timelines.slice(place + 1) : timelines.slice(0, Math.max(place, 0)).reverse();
  for (const each of [trace, ...others]) {
    const steps = mistakesIn(each).filter((own) => each !== trace || direction * (own - step) > 0);
    if (steps.length) return { trace: each, step: steps.at(direction > 0 ? 0 : -1) };
  }
  return null;
}

// The step that a key leads to, or null if it leads nowhere.
function destination(key, from) {
  const { trace, step } = from, name = key.toLowerCase();
  if (name === "n" || name === "p") return mistakeFrom(from, name === "n" ? 1 : -1);
  const to = { arrowleft: step - 1, arrowright: step + 1, home: trace.start, end: trace.stop - 1, enter: step, " ": step }[name];
  return to >= trace.start && to < trace.stop ? { trace, step: to } : null;
}

function show({ trace, step, output = chosen.output }) {
  const before = chosen;
  chosen = { trace, step, output };
  if (before.trace !== trace && !timelines.includes(before.trace)) before.trace.element.remove();
  if (timelines.includes(trace)) listUpTo(timelines.indexOf(trace) + 1);
  else if (before.trace !== trace) byId("runs").prepend(timeline(trace));
  if (output !== before.output || !byId("legend").firstChild) showOutput();
  const width = 100 / (trace.stop - trace.start);
  Object.assign(cursor.style, { left: (step - trace.start + 0.5) * width + "%", width: `calc(${width}% + 4px)` });
  trace.track.lastChild.append(cursor);
  trace.track.setAttribute("aria-valuenow", step);
  if (trace.track.nextSibling !== inspector) trace.track.after(inspector);
  inspector.hidden = false;
  for (const each of inspector.querySelectorAll("[data-move]")) each.disabled = !destination(each.dataset.move, chosen);
  byId("chosen").textContent = stepTitle(trace, step);
  filled(byId("why"), {}, explanation(chosen));
}

// The address keeps the step that the reader chose, so that a reload or a copied link comes back to it.
function choose(place) {
  show(place);
  const { trace, step, output } = chosen;
  history.replaceState(null, "", addressOf({ run: trace.run, step, ...(data.outputs.length > 1 && { output: output.name }) }));
}

function visit(place) {
  choose(place);
  place.trace.track.focus({ preventScroll: true });
  requestAnimationFrame(() => place.trace.element.scrollIntoView());
}

function showOutput() {
  const { output } = chosen, entry = (colour, text) => html("li", {}, swatch(colour), text);
  const labels = new Set([output.expert, output.answer, output.held].flatMap((column) => data.columns[column]?.labels ?? []));
  filled(byId("legend"), {}, [
    data.colours.filter((each) => labels.has(each)).map((each) => entry(colourOf(each), each)),
    [...labels].some((each) => !data.colours.includes(each)) && entry("uncoloured", "other actions"),
    entry("departs", output.isNumber ? "a mistake: off by over a tenth of the range" : "a mistake"),
  ]);
  filled(byId("outputs-shown"), {}, data.outputs.length < 2 ? [] : data.outputs.map((each) =>
    button(each.title, () => choose({ ...chosen, output: each }), { "aria-pressed": String(each === output) })));
  for (const trace of data.traces) if (trace.element?.isConnected) trace.redraw();
}
