// Why the program gave its answer at one step: the rules that failed, the rule that applied, and the cues and states that they read.

// The lists of rules that decide an output at a step. A number may have a list for each action that it goes with.
function listsAt(output, trace, step) {
  const own = data.lists.filter((list) => list.output === output.name && isTraced(list.place, trace));
  const name = isPresent(data.outputs[0].answer) && textAt(data.outputs[0].answer, trace, step);
  const forName = own.filter((list) => list.of === name);
  return forName.length ? forName : own.filter((list) => list.of === null);
}

// The rules that were tried, in order. All the lines of log odds take part in every decision.
const triedAt = (list, trace, step) => list.rules.filter((rule, place) =>
  place <= valueAt(list.place, trace, step) || (isPresent(rule.odds) && isPresent(list.rules[valueAt(list.place, trace, step)]?.odds)));

// The rules that bear on an output at a step. The one that applied comes first.
const rulesAt = (output, trace, step) => listsAt(output, trace, step).flatMap((list) => triedAt(list, trace, step).reverse());

// What a model reads for an output, if no rule decides that at a step.
const inputsAt = (output, trace, step) =>
  (listsAt(output, trace, step).some((list) => list.rules[valueAt(list.place, trace, step)]) ? [] : output.inputs);

// The columns that decide an output at a step: those of the rule that applied, and then those of the rules that failed.
function signalsAt(output, trace, step) {
  const rules = rulesAt(output, trace, step);
  const all = [...new Set(rules.flatMap((rule) => rule.signals))];
  const moving = data.charts.filter((chart) => all.includes(chart.column) && isPresent(chart.before))
    .flatMap((chart) => [chart.column, ...arcsTried(chart, trace, step).reverse().flatMap((arc) => arc.reads)]);
  const found = [...new Set([...(rules[0]?.reads ?? []), ...moving, ...all, ...inputsAt(output, trace, step)])];
  // A run's start is one step, which says little in a plot.
  return found.filter((column) => data.columns[column].text !== "start");
}

function valueChip(column, trace, step) {
  const text = textAt(column, trace, step), { isAction, labels } = data.columns[column];
  return html("b", {}, isAction && labels && isPresent(valueAt(column, trace, step)) && swatch(colourOf(text)), text);
}

const readings = (columns, trace, step) => columns.length > 0 &&
  html("span", { class: "reads" }, columns.map((column) => html("span", {}, data.columns[column].text, " = ", valueChip(column, trace, step))));

const passes = (tests, trace, step) => tests.every((test) => valueAt(test.column, trace, step));
const conditionOf = (tests, trace, step) => tests.map((test, place) =>
  [place ? " and " : " if ", html("span", { class: valueAt(test.column, trace, step) ? "holds" : "fails" }, test.text)]);

function reasonRow(kind, code, reads) {
  const [sign, words] = { applies: ["✓", "applies"], failed: ["✗", "does not apply"], cue: ["", ""] }[kind];
  return html("li", { class: kind }, html("span", { class: "sign", role: sign ? "img" : null, "aria-label": words || null }, sign), html("div", {}, html("code", {}, code), reads));
}

function ruleRows(list, output, trace, step) {
  const applying = list.rules[valueAt(list.place, trace, step)];
  const rows = triedAt(list, trace, step).map((rule) => {
    const isSkipped = rule !== applying && !isPresent(rule.odds) && passes(rule.tests, trace, step);
    const code = [html("b", {}, rule.result), conditionOf(rule.tests, trace, step), rule.condition && " " + rule.condition, isSkipped && " (it gives no value here)"];
    return reasonRow(rule === applying ? "applies" : "failed", code, readings([rule.odds, ...rule.reads].filter(isPresent), trace, step));
  });
  return [html("h4", {}, data.lists.length > 1 ? `The rules for ${list.of === null ? output.title : list.title}` : "The rules, in order"),
    html("ul", { class: "reasons" }, rows), !applying && note("No rule applies, so a model of the cases decides.")];
}

// The transitions that some modes tried at a step, up to the one that was taken.
function arcsTried(chart, trace, step) {
  const before = chart.states.indexOf(textAt(chart.before, trace, step));
  const arcs = chart.arcs.filter((arc) => arc.from === before || arc.from === chart.any);
  return arcs.slice(0, arcs.findIndex((arc) => passes(arc.tests, trace, step)) + 1 || arcs.length);
}

function modeRows(chart, trace, step) {
  const arcs = arcsTried(chart, trace, step), isMoving = arcs.some((arc) => passes(arc.tests, trace, step));
  const rows = arcs.map((arc) => reasonRow(passes(arc.tests, trace, step) ? "applies" : "failed",
    [html("b", {}, `${chart.states[arc.from]} → ${chart.states[arc.to]}`), conditionOf(arc.tests, trace, step)], readings(arc.reads, trace, step)));
  const [before, after] = [chart.before, chart.column].map((column) => textAt(column, trace, step));
  return [html("h4", { class: "move" }, isMoving ? `${chart.name} moves from ${before} to ${after}` : `${chart.name} stays in ${before}`), html("ul", { class: "reasons" }, rows)];
}

function machineRows(chart, trace, step) {
  const taken = chart.arcs[textAt(chart.taken, trace, step)];
  const move = taken.from === taken.to ? `stays in state ${taken.from}` : `moves from state ${taken.from} to state ${taken.to}`;
  return [html("h4", { class: "move" }, `The machine ${chart.name} ${move}`), readings([...chart.reads, chart.column], trace, step),
    saveable(html("figure", { class: "machine" }, fitted((width) => chartDrawing(chart, [taken.from], width, { taken }))), `state ${taken.from} of ${chart.name}`)];
}

const explainNote = () => ["The command ", html("code", {}, "watchlearn explain"), " shows them for any step."];

function reasonsAt(output, trace, step) {
  if (!isTraced(0, trace)) return note("To stay small, this file leaves out the cues' values at these steps. ", explainNote());
  const lists = listsAt(output, trace, step), read = new Set(signalsAt(output, trace, step));
  const inputs = inputsAt(output, trace, step), heading = isPresent(output.answer) ? "What the clone's model reads" : "What the expert saw";
  const cues = data.cues.filter((cue) => read.has(cue.column)).map((cue) =>
    reasonRow("cue", [data.columns[cue.column].text, " = ", valueChip(cue.column, trace, step), html("span", { class: "definition" }, cue.definition)], readings(cue.reads, trace, step)));
  return [
    lists.map((list) => ruleRows(list, output, trace, step)),
    inputs.length > 0 && [html("h4", {}, heading), readings(inputs, trace, step)],
    !lists.length && data.lists.length > 0 && note(`No rules decide ${output.title} at this step.`),
    data.charts.filter((chart) => read.has(chart.column)).map((chart) => (isPresent(chart.taken) ? machineRows : modeRows)(chart, trace, step)),
    cues.length > 0 && [html("h4", {}, "The cues that they read"), html("ul", { class: "reasons" }, cues)],
  ];
}

// The reasons at a step beside a plot of it. Where there are no rules to show, the plot takes the whole width.
const reasonsBeside = (figure, output, trace, step) =>
  html("div", { class: listsAt(output, trace, step).length ? "pair" : "pair stacked" }, html("div", { class: "because" }, reasonsAt(output, trace, step)), figure);

// What the expert did at a step, beside one answer. A check cannot tell which of them is at fault, so the words blame neither.
function outcomeAt(output, trace, step, who, answer = output.answer, wrong = output.wrong) {
  const isWrong = valueAt(wrong, trace, step);
  const residual = output.isNumber && residualAt(output, answer, trace, step), by = residual ? ` by ${numberText(Math.abs(residual))}` : "";
  const [kind, verdict] = !valueAt(data.counted, trace, step) ? [null, "not scored"]
    : isWrong ? ["mistake", "✗ they differ" + by] : by ? [null, "they differ" + by] : ["right", "✓ they agree"];
  return html("p", { class: "outcome" },
    html("span", {}, data.outputs.length > 1 ? `The expert's ${output.title}: ` : "The expert: ", valueChip(output.expert, trace, step)),
    isPresent(answer) && [html("span", {}, `${who}: `, valueChip(answer, trace, step)), html("span", { class: kind }, verdict)]);
}
