// The plot of some steps: the signals that decide an output, above what the expert did and what was answered.
const MOST_SIGNALS = 6, AXIS = 46, TITLE = 19, BAND = 20, LINE = 52; // signals, and then pixels

// The rows share a frame: the trace, the steps `from` and `to`, the chosen `step`, the width, and `x`, the place of a step.
function bandRow(column, { trace, from, to, x }) {
  const { kind, labels, isAction } = data.columns[column];
  const shapes = stretchesOf(column, trace, from, to).map(([first, stop, value]) => {
    if (!isPresent(value) || (kind === "event" && !value)) return null;
    const text = labels?.[value] ?? "True", width = x(stop) - x(first), room = Math.floor((width - 4) / 6.1);
    const colour = isAction && labels ? colourOf(text) : "shade" + (value % 3);
    return svg("g", { class: "band " + colour }, svg("title", {}, text), svg("rect", { x: x(first), width, height: BAND }),
      room >= Math.min(text.length, 4) && svg("text", { x: x(first) + 3, y: 14 }, cut(text, room)));
  });
  return { height: BAND, shapes };
}

// Lines on one scale, each given as its class and its values. The scale takes in the bounds that lie near them.
function lineRow(lines, bounds, { from, to, x }, height = LINE) {
  const [least, most] = extentOf(lines.flatMap(([, values]) => values));
  const apart = (bound) => Math.max(least - bound, bound - most, 0);
  const near = bounds.filter((bound) => apart(bound) <= 3 * (most - least) || apart(bound) === Math.min(...bounds.map(apart)));
  const [low, high] = extentOf([least, most, ...near]);
  const y = (value) => (high > low ? height - 5 - ((height - 10) * (value - low)) / (high - low) : height / 2);
  const ticks = [];
  for (const value of [...near, high, low]) if (ticks.every((each) => Math.abs(y(each) - y(value)) >= 11)) ticks.push(value);
  const tickText = (value) => [numberText(value, 4), numberText(value, 2), value.toExponential(0)].find((each, place) => each.length <= 7 || place > 1);
  const shapes = [
    near.map((bound) => svg("path", { class: "bound", d: `M${x(from)} ${y(bound)}H${x(to)}` })),
    ticks.map((value) => svg("text", { class: near.includes(value) ? "tick own" : "tick", x: AXIS - 4, y: y(value) + 3.5 }, tickText(value))),
    lines.map(([kind, values]) => svg("path", { class: "line " + kind, d: pathThrough(values, (place) => x(from + place + 0.5), y) })),
  ];
  return { height, shapes };
}

function rowsOf(output, who, frame) {
  const { trace, from, to, step } = frame;
  const signals = isPresent(step) ? signalsAt(output, trace, step) : [], bounds = isPresent(step) ? rulesAt(output, trace, step).flatMap((rule) => rule.bounds) : [];
  const values = (column) => range(from, to).map((each) => valueAt(column, trace, each));
  const at = (column) => (isPresent(step) ? textAt(column, trace, step) : null);
  const rows = signals.filter((column) => isTraced(column, trace)).slice(0, MOST_SIGNALS).map((column) => {
    const { text, kind } = data.columns[column], own = bounds.filter(([each]) => each === column).map(([, bound]) => bound);
    const row = kind === "number" ? lineRow([["signal", values(column)]], own, frame) : bandRow(column, frame);
    return { ...row, title: [[text, at(column)]] };
  });
  const answer = output.answer ?? output.held, sides = [["the expert", output.expert], [who, answer]].filter(([, each]) => isPresent(each));
  if (!output.isNumber) return [...rows, ...sides.map(([name, column]) => ({ ...bandRow(column, frame), title: [[name, at(column)]] }))];
  const kinds = ["expert", "answer"], lines = sides.map(([, column], place) => [kinds[place], values(column)]);
  rows.push({ ...lineRow(lines, [], frame, isPresent(step) ? 80 : 150), title: sides.map(([name, column], place) => [name, at(column), kinds[place]]) });
  if (!isPresent(answer)) return rows;
  const residuals = range(from, to).map((each) => residualAt(output, answer, trace, each));
  const residual = isPresent(residuals[step - from]) ? numberText(residuals[step - from]) : null;
  return [...rows, { ...lineRow([["residual", residuals]], [0], frame), title: [[isPresent(step) ? "residual" : `residual (the expert − ${who})`, residual]] }];
}

// A row's title: the name of each of its columns, with its value at the chosen step.
function rowTitle(parts, width) {
  const room = Math.floor(width / CHARACTER / parts.length);
  return svg("text", { class: "title", y: -5 }, parts.map(([name, value, kind]) => {
    const shown = isPresent(value) ? cut(value, Math.max(room - name.length - 3, room >> 1)) : "";
    const whole = kind ? name.replace(/^the /, "") : name;
    return [svg("tspan", { class: kind }, (kind ? "━ " : "") + cut(whole, room - shown.length - 3)), shown && [" = ", svg("tspan", { class: "value" }, shown)], " "];
  }));
}

// `shaded` is a stretch to mark, and `onpick` is called with a step that the reader picks.
function plot({ trace, output, from, to, step, who = "the program", shaded, onpick }) {
  [from, to] = [Math.max(from, trace.start), Math.min(to, trace.stop)];
  const drawing = fitted((width) => {
    const x = (each) => AXIS + ((width - AXIS - 1) * (each - from)) / (to - from);
    const span = (first, stop) => ({ x: x(Math.max(first, from)), width: Math.max(x(Math.min(stop, to)) - x(Math.max(first, from)), 1.5) });
    let top = 0;
    const rows = rowsOf(output, who, { trace, from, to, step, x }).map(({ title, height, shapes }) => {
      top += TITLE + height + 3;
      return svg("g", { transform: `translate(0 ${top - height - 3})` }, rowTitle(title, width),
        svg("rect", { class: "well", ...span(from, to), height }), shapes,
        isPresent(step) && svg("rect", { class: "here", ...span(step, step + 1), y: -1, height: height + 2 }));
    });
    const wrong = stretchesOf(output.wrong ?? output.heldWrong, trace, from, to).filter(([, , value]) => value);
    const ends = [from, to - 1].map((each) => timeAt(trace, each) ?? `step ${count(each)}`);
    const picture = svg("svg", { class: "drawing", width, height: top + 28, role: "img", "aria-label": `${output.title}, from ${ends[0]} to ${ends[1]}` },
      shaded && svg("rect", { class: "shaded", ...span(...shaded), height: top + 8 }), rows,
      wrong.map(([first, stop]) => svg("rect", { class: "wrong", ...span(first, stop), y: top, height: 6 })),
      svg("text", { class: "end", x: AXIS, y: top + 21 }, ends[0]), svg("text", { class: "end last", x: width, y: top + 21 }, ends[1]));
    if (onpick) {
      picture.classList.add("picks");
      picture.onclick = ({ clientX }) => {
        const share = (clientX - picture.getBoundingClientRect().left - AXIS) / (width - AXIS - 1);
        onpick(Math.min(Math.max(from + Math.floor(share * (to - from)), from), to - 1));
      };
    }
    return picture;
  });
  return saveable(html("figure", { class: "stretch" }, drawing), `${output.title} in ${trace.run}`);
}

// The plot of one step and its neighbours, with the signals that decide the output there.
const plotAround = (trace, step, output, options = {}) =>
  plot({ trace, output, step, from: step - 24, to: step + 13, ...options });
