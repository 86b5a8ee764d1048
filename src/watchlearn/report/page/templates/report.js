// Sets up a report: the figures of its program, its links and buttons, and the step that it opens on.

// A rule plots its cases when it is first opened.
for (const rule of document.querySelectorAll(".rule")) {
  rule.addEventListener("toggle", () => {
    for (const place of rule.querySelectorAll("[data-case]")) {
      const { trace, step, output } = stepOfAddress(place.dataset.case, timelines) ?? {};
      if (output) place.append(plotAround(trace, step, output, { onpick: (picked) => follow({ trace, step: picked, output }) }));
    }
  }, { once: true });
}

// A number's law against the logged values, over one run at a time.
function lawFigure(output) {
  const holder = html("div", {});
  const draw = (trace) => filled(holder, {}, [plot({ trace, output, from: trace.start, to: trace.stop, who: "the law", onpick: (step) => follow({ trace, step, output }) })]);
  const runs = html("select", { "aria-label": "The run" }, timelines.map((each) => html("option", {}, `${cut(each.run, 60)}, from step ${count(each.start)}`)));
  runs.onchange = () => draw(timelines[runs.selectedIndex]);
  draw(timelines[0]);
  return [html("h3", {}, `The law for ${output.title} against the log`), html("div", { class: "card law" }, timelines.length > 1 && runs, holder)];
}

// Following a link adds to the history, so that the browser's back button returns to the link.
function follow(place) {
  history.pushState(null, "", location.href);
  visit(place);
}

const laws = data.outputs.filter((output) => output.isNumber && data.lists.some((list) => list.output === output.name));
if (hasProgram) filled(byId("figures"), {}, [data.charts.map(chartFigure), laws.map(lawFigure)]);

document.addEventListener("click", (event) => {
  const address = event.target.closest("a[href^='#']")?.getAttribute("href");
  if (!address || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const place = stepOfAddress(address, timelines);
  if (place) follow(place);
  else byId(address.slice(1))?.scrollIntoView();
});
addEventListener("hashchange", () => {
  const place = stepOfAddress(location.hash, timelines);
  if (place) show(place);
});

// A cell of the confusion matrix leads to its examples, one after another.
for (const cell of document.querySelectorAll("#confusion .mistaken[data-pair]")) {
  const examples = data.examples[cell.dataset.pair];
  let clicks = 0;
  const next = () => {
    const [run, step] = examples[clicks++ % examples.length], { trace } = stepOfAddress(addressOf({ run, step }), timelines);
    follow({ trace, step, output: data.outputs.find((each) => valueAt(each.heldWrong, trace, step)) });
  };
  if (examples) cell.replaceChildren(button(cell.textContent, next, { title: "Show one" }));
}

for (const each of inspector.querySelectorAll("[data-move]")) {
  each.onclick = () => {
    choose(destination(each.dataset.move, chosen));
    (each.disabled ? chosen.trace.track : each).focus();
  };
}

listUpTo(TIMELINES_AT_ONCE);
byId("timelines").append(html("p", { class: "tools" }, saveButton(byId("timelines"), "the timelines")));
const asked = stepOfAddress(location.hash, timelines), firstMistake = mistakeFrom({ ...chosen, step: chosen.step + 4 }, 1);
if (asked) visit(asked);
else show(firstMistake && timelines.indexOf(firstMistake.trace) < listed ? firstMistake : { ...chosen, step: Math.min(chosen.step + 24, chosen.trace.stop - 1) });
