// Reading the traces. A trace holds the value of each column at some consecutive steps of one run.
const valueAt = (column, trace, step) => trace.values[column]?.[step - trace.start];
const isTraced = (column, trace) => isPresent(trace.values[column]);
const holds = (trace, run, step) => trace.run === run && trace.start <= step && step < trace.stop;
const numberText = (value, digits = 6) => String(Number.isInteger(value) ? value : +value.toPrecision(digits));

function textAt(column, trace, step) {
  const value = valueAt(column, trace, step), { kind, labels, infinite } = data.columns[column];
  if (!isPresent(value)) return "missing";
  if (kind === "name") return labels[value];
  if (kind === "event") return value ? "True" : "False";
  return typeof value === "number" ? numberText(value) : (value[0] === "-" ? "-" : "") + (infinite ?? "infinite");
}

// The expert's number minus an answer, or null if either is missing.
function residualAt(output, answer, trace, step) {
  const [done, given] = [output.expert, answer].map((column) => valueAt(column, trace, step));
  return typeof done === "number" && typeof given === "number" ? +(done - given).toPrecision(4) : null;
}

// A time as a date if it is late enough to be one, and otherwise as a duration, as `time_text` writes it.
function timeText(seconds) {
  if (seconds < 0 || seconds >= 1e11) return `${count(seconds)} s`;
  const [day, clock] = new Date(Math.round(seconds * 1000)).toISOString().replace(/\.?0*Z$/, "").split("T");
  const days = Math.floor(seconds / 86400);
  return seconds >= 1e8 ? `${day} ${clock}` : (days ? counted(days, "day") + ", " : "") + clock.replace(/^0/, "");
}

function timeAt(trace, step) {
  const seconds = trace.times?.[step - trace.start];
  return isPresent(seconds) ? timeText(seconds) : null;
}

const stepTitle = (trace, step) => [`Step ${count(step)}`, timeAt(trace, step)].filter(isPresent).join(" · ");

// The stretches over which a column keeps one value, each as its first step, its stop and that value.
function stretchesOf(column, trace, from, to) {
  const found = [];
  for (let step = from; step < to; step++) {
    const value = valueAt(column, trace, step);
    if (step > from && found.at(-1)[2] === value) found.at(-1)[1] = step + 1;
    else found.push([step, step + 1, value]);
  }
  return found;
}

// The lowest and the highest of some values, among which those that are missing or infinite do not count.
function extentOf(values) {
  const numbers = values.filter((each) => typeof each === "number");
  return numbers.length ? [numbers.reduce((a, b) => Math.min(a, b)), numbers.reduce((a, b) => Math.max(a, b))] : [0, 0];
}

// An SVG path through some values, with a gap wherever one is no number.
function pathThrough(values, x, y) {
  return values.map((value, place) => typeof value !== "number" ? "" :
    `${typeof values[place - 1] === "number" ? "L" : "M"}${x(place).toFixed(1)} ${y(value).toFixed(1)}h0`).join("");
}

// The address of a step, and the step that an address names.
const addressOf = (fields) => "#" + new URLSearchParams(fields);
function stepOfAddress(address, preferred = []) {
  const fields = new URLSearchParams(address.slice(1)), step = Number(fields.get("step"));
  const trace = Number.isInteger(step) && [...preferred, ...data.traces].find((each) => holds(each, fields.get("run"), step));
  return trace ? { trace, step, output: data.outputs.find((each) => each.name === fields.get("output")) } : null;
}
