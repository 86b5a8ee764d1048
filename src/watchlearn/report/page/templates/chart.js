// The drawing of a machine or of modes. Each state is a box, and each transition leaves it on a row of its own, under its label.
// In a small chart the arc then runs along a lane to its target. In a large one it ends at its target's name.
const MOST_LANES = 8, LANE = 9, ROW = 15; // lanes, and then pixels

const arcLabel = (arc) => arc.label ?? (arc.tests.map((each) => each.text).join(" and ") || "always");
const stateName = (chart, state) => (isPresent(chart.taken) ? "state " : "") + chart.states[state];

// Lines of at most so many characters. A line ends after a space or another separator where it can.
function wrapped(text, most) {
  const lines = [];
  while (text.length > most) {
    const head = text.slice(0, most + 1), space = head.lastIndexOf(" ");
    const end = space > most / 3 ? space : head.slice(0, most).search(/[_,(+][^_,(+]*$/) + 1 || most;
    lines.push(text.slice(0, end));
    text = text.slice(end).trimStart();
  }
  return [...lines, text];
}

// A lane for each arc between two states, such that no two arcs share a part of one. Shorter arcs lie further in.
function lanesOf(arcs) {
  const lanes = new Map(), ends = (arc) => [Math.min(arc.from, arc.to), Math.max(arc.from, arc.to)];
  const length = (arc) => Math.abs(arc.to - arc.from);
  for (const arc of arcs.filter(length).sort((a, b) => length(a) - length(b))) {
    const meets = (other) => ends(other)[0] <= ends(arc)[1] && ends(arc)[0] <= ends(other)[1];
    const used = new Set([...lanes].filter(([other]) => meets(other)).map(([, lane]) => lane));
    lanes.set(arc, range(0, used.size + 1).find((lane) => !used.has(lane)));
  }
  return lanes;
}

const isSmall = (chart) => chart.arcs.length <= 40 && Math.max(...lanesOf(chart.arcs).values()) < MOST_LANES;

// `taken` is an arc to mark, and `onpick` is called with the target that the reader picks in a large chart.
function chartDrawing(chart, states, width, { taken, onpick } = {}) {
  const isWhole = states.length === chart.states.length && isSmall(chart), lanes = isWhole ? lanesOf(chart.arcs) : new Map();
  const letters = Math.min(Math.max(...chart.states.map((each) => each.length)), width < 500 ? 10 : 22);
  const box = Math.max(letters * CHARACTER + 12, 32), longest = Math.max(...chart.arcs.map((arc) => arcLabel(arc).length), 12);
  const gutter = isWhole ? LANE * Math.max(...lanes.values(), 0) + 2 : box + 8;
  const edge = Math.min(width - gutter, box + 22 + longest * CHARACTER), room = Math.max(Math.floor((edge - box - 14) / CHARACTER), 6);
  const leaves = new Map(), arrives = new Map(), shapes = [];
  const lines = (texts, x, y, kind) => texts.map((text, place) => svg("text", { class: kind, x, y: y + ROW * place }, text));
  const node = (state, x, y, height, kind) => {
    const texts = wrapped(chart.states[state], letters), middle = y + height / 2 + 4 - (ROW * (texts.length - 1)) / 2;
    return svg("g", { class: "state " + kind }, svg("rect", { x, y, width: box, height, rx: 8 }), lines(texts, x + box / 2, middle, "name"));
  };
  let y = 2;
  for (const state of states) {
    const top = y, entering = [...lanes.keys()].filter((arc) => arc.to === state);
    const enter = (arcs) => arcs.forEach((arc) => arrives.set(arc, (y += 11)));
    enter(entering.filter((arc) => arc.from < state).sort((a, b) => lanes.get(b) - lanes.get(a)).reverse());
    for (const arc of chart.arcs.filter((each) => each.from === state)) {
      const texts = wrapped(arcLabel(arc), room);
      shapes.push(lines(texts, box + 8, y + ROW + 3, arc === taken ? "label taken" : "label"));
      leaves.set(arc, (y += ROW * texts.length + 9));
      if (isWhole && arc.to === state) arrives.set(arc, (y += 9));
      if (!isWhole) y += (ROW * (wrapped(chart.states[arc.to], letters).length - 1)) / 2 + 2;
    }
    enter(entering.filter((arc) => arc.from > state).sort((a, b) => lanes.get(b) - lanes.get(a)));
    y = Math.max(y + 12, top + ROW * wrapped(chart.states[state], letters).length + 14);
    shapes.push(node(state, 1, top, y - top, state === chart.any ? "any" : state === 0 ? "first" : ""));
    y += 14;
  }
  for (const [arc, start] of leaves) {
    const kind = arc === taken ? "arc taken" : "arc", end = arrives.get(arc), turn = edge + LANE * (lanes.get(arc) ?? 0);
    if (isWhole) {
      const bend = Math.sign(end - start) * 4;
      shapes.push(svg("g", { class: kind }, svg("path", { d: `M${box + 1} ${start}H${turn - 4}q4 0 4 ${bend}V${end - bend}q0 ${bend} -4 ${bend}H${box + 8}` }),
        svg("path", { class: "head", d: `M${box + 2} ${end}l8 -4v8z` })));
    } else {
      const height = ROW * wrapped(chart.states[arc.to], letters).length + 7;
      const target = node(arc.to, edge + 6, start - height / 2, height, arc.to === arc.from ? "any" : onpick ? "picks" : "");
      target.onclick = onpick && (() => onpick(arc.to));
      shapes.push(svg("g", { class: kind }, svg("path", { d: `M${box + 1} ${start}H${edge}` }), svg("path", { class: "head", d: `M${edge + 5} ${start}l-8 -4v8z` })), target);
    }
  }
  return svg("svg", { class: "drawing chart", width, height: y - 10, role: "img", "aria-label": `The states of ${chart.name}` }, shapes);
}

// A small chart is drawn whole. A large one has a button for each state, and one for all of them.
function chartFigure(chart) {
  const all = range(0, chart.states.length), isLarge = !isSmall(chart) && all.length > 8;
  let shown = isLarge ? [0] : all;
  const show = (states) => {
    shown = states;
    picks.forEach((each, state) => each.setAttribute("aria-pressed", states === all ? state === all.length : state === states[0]));
    drawing.redraw();
  };
  const drawing = fitted((width) => chartDrawing(chart, shown, width, { onpick: isLarge && ((state) => show([state])) }));
  const picks = isLarge ? [...all.map((state) => button(chart.states[state], () => show([state]))), button("All", () => show(all))] : [];
  show(shown);
  const words = isPresent(chart.taken)
    ? "Each arrow is labelled with the symbols that take it, and after the slash with the machine's answer."
    : "Each arrow is labelled with its condition. If several conditions hold, the one that is written first wins.";
  return [
    html("h3", {}, `${isPresent(chart.taken) ? "The machine" : "The modes of"} ${chart.name}`),
    note(`It has ${counted(all.length - isPresent(chart.any), "state")}, and starts in ${stateName(chart, 0)}. ${words}`, isLarge && " Choose a state to see its transitions."),
    html("div", { class: "card machine" }, isLarge && html("div", { class: "states" }, picks), saveable(html("figure", {}, drawing), "the states of " + chart.name)),
  ];
}
