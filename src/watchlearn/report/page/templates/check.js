// Sets up the page of a check: each departure gets its plot and its reasons, and each cited case opens beneath its link.

// Fills an element with one step's explanation and plot. Picking another step in the plot explains that one.
function explain(holder, trace, step, output, options = {}) {
  const onpick = (picked) => explain(holder, trace, picked, output, options);
  filled(holder, {}, [
    html("h4", {}, `${stepTitle(trace, step)} · ${cut(trace.run, 100)}`), outcomeAt(output, trace, step, "The clone"),
    reasonsBeside(plotAround(trace, step, output, { who: "the clone", onpick, ...options }), output, trace, step),
  ]);
}

// The departures' traces come first, in the order of the page.
document.querySelectorAll(".departure .why").forEach((holder, place) => {
  const { step, start, stop, output } = holder.dataset, trace = data.traces[place];
  explain(holder, trace, +step, data.outputs[output], { from: trace.start, to: trace.stop, shaded: [+start, +stop] });
});

const cited = html("div", { class: "why cited" });
document.addEventListener("click", (event) => {
  const link = event.target.closest("a.case"), place = link && stepOfAddress(link.getAttribute("href"));
  if (!place) return;
  event.preventDefault();
  const differing = data.outputs.find((each) => valueAt(each.wrong, place.trace, place.step));
  link.closest("p").after(cited);
  explain(cited, place.trace, place.step, place.output ?? differing ?? data.outputs[0]);
  requestAnimationFrame(() => cited.scrollIntoView({ block: "nearest" }));
});
requestAnimationFrame(() => byId(location.hash.slice(1))?.scrollIntoView());
