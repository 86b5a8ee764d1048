// The explanation of the chosen step: by the leading program, and then by the clone that learned without that step.
const details = new Map(data.details.map(([run, step, detail]) => [addressOf({ run, step }), detail]));
const backText = (back) => (back ? back + " back" : "now");

function explanation({ trace, step, output }) {
  const isHeld = isPresent(valueAt(data.fold, trace, step)) && isPresent(output.held);
  const others = data.outputs.filter((each) => each !== output && isMistake(each, trace, step));
  const who = isPresent(output.answer) ? "the program" : "the held-out clone";
  return [
    isPresent(output.answer) || !isHeld ? outcomeAt(output, trace, step, "The program") : outcomeAt(output, trace, step, "The held-out clone", output.held, output.heldWrong),
    others.length > 0 && html("p", { class: "buttons others" }, "Other mistakes at this step:", others.map((each) => button(each.title, () => choose({ trace, step, output: each })))),
    reasonsBeside(plotAround(trace, step, output, { who, onpick: (picked) => choose({ trace, step: picked }) }), output, trace, step),
    isHeld && heldOut(output, trace, step),
  ];
}

// The first learner's answer. Its clone learned without this step, so it may be another program than the leading one.
function heldOut(output, trace, step) {
  const detail = details.get(addressOf({ run: trace.run, step })), fold = data.folds[valueAt(data.fold, trace, step)];
  const isWrong = valueAt(output.heldWrong, trace, step), isOther = fold && !fold.isSame;
  const what = !fold ? "Its clone decides from cases or by a learned model." : isOther
    ? (hasProgram ? "It found the program below, which is not the one at the top and has its own rules and cues." : "It found the program below.")
    : "Its rules are the same as those at the top.";
  const listing = isOther && [detail?.rule && html("p", { class: "code" }, "Its rule here: ", detail.rule), html("pre", { class: "other" }, fold.text)];
  const title = isWrong ? `A held-out mistake, by ${isOther && hasProgram ? "another program" : fold?.isSame ? "the same rules" : "the clone"}` : "The held-out answer";
  const voting = detail ? decision(detail) : note(`This file has the cases behind ${counted(details.size, "step")}, mistakes first. `, explainNote());
  return html("details", { id: "held", open: isWrong || !isPresent(output.answer) ? "" : null },
    html("summary", { class: isWrong ? "mistake" : null }, `${title}: ${textAt(output.held, trace, step)}`),
    note("The learner ", html("b", {}, byId("steps").dataset.learner), ` learned without this step. ${what}`), listing,
    fold && hasProgram ? html("details", {}, html("summary", {}, "Its vote and its cases"), voting) : voting);
}

// The vote, the cues, the cases, and the two pasts of one held-out decision.
function decision(detail) {
  const [best] = detail.cases;
  const titles = ["This run", best && `The best case: ${best[0]}, step ${count(best[1])}`];
  const reasons = [vote(detail), cues(detail)].filter(Boolean);
  return [
    detail.tie && html("p", { class: "warning" }, "Tie: equally good cases or equal votes disagreed, so the tie rule decided."),
    detail.novel && html("p", { class: "warning" }, "Novel: this situation is unlike any stored."),
    html("div", { class: "pair" }, reasons.length > 0 && html("div", {}, reasons), best ? cases(detail) : note("This learner keeps no cases.")),
    detail.types.length > 0 && views(detail, titles),
    html("div", { class: "pair" }, detail.pasts.map((_, side) => past(detail, side, titles[side]))),
    best !== undefined && note("Both sides show what the expert did. Shaded is what the clone reads, where the two differ clearly."),
    detail.hidden > 0 && note(`${count(detail.hidden)} more features are not shown.`),
  ];
}

function vote(detail) {
  const rows = detail.vote.map(([name, share, text]) => [
    html("span", {}, name),
    html("div", { class: "meter " + colourOf(name) }, html("i", { style: `width:${100 * share}%` })),
    html("b", {}, text),
  ]);
  return rows.length > 0 && [html("h4", {}, "The vote"), html("div", { class: "vote" }, rows)];
}

function cues(detail) {
  const headers = ["cue", "here", "best case"].slice(0, 2 + (detail.cases.length > 0));
  return detail.cues.length > 0 && table("What the clone remembers", headers, detail.cues);
}

function cases({ cases, voters }) {
  const caption = "The cases that voted" + (voters > cases.length ? ` (the best ${cases.length} of ${count(voters)})` : "");
  return table(caption, ["run", "step", "action", "similarity", "vote"], cases.map(([run, step, ...rest]) =>
    [html("a", { href: addressOf({ run, step }) }, cut(run, 100)), count(step), ...rest]));
}

function past(detail, side, title) {
  const [ours, theirs] = [detail.pasts[side], detail.pasts[1 - side]];
  const backs = [...Array(Math.max(ours.length, theirs?.length ?? 0)).keys()];
  const row = (name, place, read) => [name, ...backs.map((back) =>
    html("td", { class: detail.differs[back]?.includes(place) === true && "differs" }, back < ours.length ? read(ours[back]) : ""))];
  const rows = detail.features.map((name, place) => row(name, place, (step) => step[1][place]));
  return table(title, ["", ...backs.map(backText)], [...rows, row("action", -1, (step) => step[0])], "past");
}
