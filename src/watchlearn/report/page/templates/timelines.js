// A step is known by its place among all the scored steps; a run is the places from `start` to `stop`.
const RUNS_AT_ONCE = 12, SNAP = 10; // runs, and pixels
const LINES = ["baseline", "series0"]; // the expert's and the clone's, where actions are only numbers
const explained = Object.keys(data.details).map(Number);
const isWrong = (place) => data.wrong[place] === "1";
const stepAt = (run, place) => run.steps?.[place - run.start] ?? run.first + place - run.start;
const runAt = (place) => data.runs.find((run) => place < run.stop);
const nearest = (places, to) => places.reduce((a, b) => (Math.abs(b - to) < Math.abs(a - to) ? b : a), Infinity);
const inspector = byId("inspector"), cursor = html("div", { class: "cursor" });
let chosen = 0, listed = 0;

function draw(run) {
  const canvas = run.track.firstChild, pen = canvas.getContext("2d"), style = getComputedStyle(canvas);
  const scale = devicePixelRatio, width = (canvas.width = Math.round(canvas.clientWidth * scale));
  canvas.height = 46 * scale;
  const colours = {}, colour = (name) => (colours[name] ??= style.getPropertyValue("--" + name));
  const x = (place) => Math.round(((place - run.start) / (run.stop - run.start)) * width);
  const mark = (name, place, top, height, least = 0) => {
    pen.fillStyle = colour(name);
    pen.fillRect(x(place), top * scale, Math.max(x(place + 1) - x(place), least * scale), height * scale);
  };
  for (let place = run.start; place < run.stop; place++) {
    if (data.actions) mark(series(data.expert[place]), place, 0, 16), mark(series(data.clone[place]), place, 17, 16);
    if (isWrong(place)) mark("wrong", place, 35, place in data.details ? 11 : 4, 1.5);
    else if (place in data.details) mark("soft", place, 35, 2, 1.5);
  }
  if (data.actions) return;
  [data.expert, data.clone].forEach((levels, rank) => {
    pen.beginPath();
    for (let place = run.start; place < run.stop; place++) pen.lineTo(x(place + 0.5), (32 - (31 * levels[place]) / data.levels) * scale);
    Object.assign(pen, { strokeStyle: colour(LINES[rank]), lineWidth: (3.5 - 2.25 * rank) * scale, lineJoin: "round" }).stroke();
  });
}

// A finger covers many steps, so a click takes the nearest mistake that has details, or else the nearest step that has.
function clicked(run, event) {
  const box = run.track.getBoundingClientRect(), each = (run.stop - run.start) / box.width;
  const exact = run.start + (event.clientX - box.left) * each - 0.5;
  const near = explained.filter((place) => runAt(place) === run && Math.abs(place - exact) <= Math.max(SNAP * each, 0.5));
  const wanted = each > 1 / SNAP && near.some(isWrong) ? near.filter(isWrong) : near;
  choose(wanted.length ? nearest(wanted, exact) : Math.min(Math.max(Math.round(exact), run.start), run.stop - 1));
  run.track.scrollIntoView({ block: "nearest" });
}

function list(run) {
  const [first, last] = [run.start, run.stop - 1].map((place) => stepAt(run, place));
  const wrong = data.wrong.slice(run.start, run.stop).replaceAll("0", "").length;
  const slider = { role: "slider", tabindex: 0, "aria-label": "Steps of " + run.name, "aria-valuemin": first, "aria-valuemax": last, "aria-valuenow": first };
  run.track = html("div", { class: "track", ...slider }, html("canvas", {}));
  run.track.onclick = (event) => clicked(run, event);
  run.track.onkeydown = (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (move(event.key, runAt(chosen) === run ? chosen : run.start, true)) event.preventDefault();
  };
  const facts = `${run.times ? run.times + " · " : ""}steps ${count(first)} to ${count(last)} · ${count(wrong)} mistake${wrong === 1 ? "" : "s"}`;
  byId("runs").append(html("div", { class: "run" }, html("p", {}, html("b", {}, run.name), html("span", {}, facts)), run.track));
  new ResizeObserver(() => draw(run)).observe(run.track);
}

function listUpTo(many) {
  while (listed < Math.min(many, data.runs.length)) list(data.runs[listed++]);
  const rest = data.runs.length - listed;
  if (rest) byId("more").replaceChildren(button(`Show the other ${count(rest)} runs`, () => (listUpTo(Infinity), data.runs.at(-rest).track.focus())));
  else byId("more").textContent = data.hiddenRuns ? `${count(data.hiddenRuns)} more runs were scored, and are not drawn.` : "";
}

// Whether the key means anything. Mistakes go round, and are those that have details.
function move(key, from, focus) {
  const run = runAt(from), wrong = explained.filter(isWrong);
  const back = Math.max(from - 1, run.start), on = Math.min(from + 1, run.stop - 1);
  const to = {
    arrowleft: back, arrowright: on, home: run.start, end: run.stop - 1, enter: from, " ": from,
    n: wrong.find((place) => place > from) ?? wrong[0], p: wrong.findLast((place) => place < from) ?? wrong.at(-1),
  }[key.toLowerCase()];
  if (to === undefined) return false;
  choose(to);
  if (focus) runAt(to).track.focus();
  return true;
}

function choose(place) {
  const run = runAt((chosen = place)), detail = data.details[place], step = stepAt(run, place);
  listUpTo(data.runs.indexOf(run) + 1);
  const width = 100 / (run.stop - run.start);
  Object.assign(cursor.style, { left: (place - run.start + 0.5) * width + "%", width: `calc(${width}% + 4px)` });
  run.track.append(cursor);
  run.track.setAttribute("aria-valuenow", step);
  if (run.track.nextSibling !== inspector) run.track.after(inspector);
  inspector.hidden = false;
  const said = (who) => detail?.[who] ?? data.actions?.[data[who][place]];
  const words = said("expert") === undefined ? (isWrong(place) ? "far off" : "close") : `the expert: ${said("expert")} · the clone: ${said("clone")}`;
  const outcome = html("span", { class: isWrong(place) ? "outcome mistake" : "outcome" }, (isWrong(place) ? "✗ " : "✓ ") + words);
  byId("chosen").replaceChildren(`Step ${count(step)} ${detail?.time ? `· ${detail.time} ` : ""}`, outcome);
  byId("why").replaceChildren();
  filled(byId("why"), {}, detail ? decision(detail) : undetailed(place));
}

function undetailed(place) {
  const text = `To stay small, this file has the details of ${count(explained.length)} steps, mistakes first. \`watchlearn explain\` shows any step.`;
  return [html("p", { class: "note" }, text), explained.length > 0 && button("The nearest step with details", () => visit(nearest(explained, place)))];
}

function visit(place) {
  choose(place);
  runAt(place).track.focus({ preventScroll: true });
  runAt(place).track.parentNode.scrollIntoView();
}

// A cell of the confusion matrix leads to its examples, one after another.
for (const cell of document.querySelectorAll("#confusion .mistaken[data-pair]")) {
  const examples = explained.filter((place) => `${data.expert[place]} ${data.clone[place]}` === cell.dataset.pair);
  const example = button(cell.textContent, () => visit(examples.find((place) => place > chosen) ?? examples[0]));
  if (examples.length) cell.replaceChildren(filled(example, { title: "Show one" }, []));
}
for (const each of document.querySelectorAll("[data-move]")) {
  each.onclick = () => (move(each.dataset.move, chosen, false), each.focus());
}
const entry = (colour, text) => html("li", {}, html("i", { class: "swatch", style: `--colour:var(--${colour})` }), text);
const named = data.actions ?? ["the expert", "the clone"];
filled(byId("legend"), {}, [
  named.slice(0, COLOURED).map((name, rank) => entry(data.actions ? series(rank) : LINES[rank], name)),
  named.length > COLOURED && entry("baseline", "other actions"),
  entry("wrong", "a mistake; a long mark has details"),
  explained.some((place) => !isWrong(place)) && entry("soft", "another step with details"),
]);
matchMedia("(prefers-color-scheme: dark)").onchange = () => data.runs.slice(0, listed).forEach(draw);
listUpTo(RUNS_AT_ONCE);
const opening = explained.filter((place) => place < data.runs[listed - 1].stop);
const telling = opening.filter((place) => stepAt(runAt(place), place) > 4);
choose(telling.find(isWrong) ?? opening.find(isWrong) ?? telling[0] ?? 0);
