// One explained decision: the vote, the cues, the cases, and the two pasts.
function decision(detail) {
  const [best] = detail.cases;
  const titles = ["This run", best && `The best case: ${best[0]}, step ${count(best[1])}`];
  const note = (text) => html("p", { class: "note" }, text);
  const reasons = [vote(detail), cues(detail)].filter(Boolean);
  return [
    detail.tie && html("p", { class: "warning" }, "Tie: equally good cases or equal votes disagreed, so the tie rule decided."),
    detail.novel && html("p", { class: "warning" }, "Novel: this situation is unlike any stored."),
    detail.rule !== null && html("pre", {}, detail.rule),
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
    html("div", { class: "meter " + series(data.actions.indexOf(name)) }, html("i", { style: `width:${100 * share}%` })),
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
  return table(caption, ["run", "step", "action", "similarity", "vote"], cases);
}

function past(detail, side, title) {
  const [ours, theirs] = [detail.pasts[side], detail.pasts[1 - side]];
  const backs = [...Array(Math.max(ours.length, theirs?.length ?? 0)).keys()];
  const row = (name, place, read) => [name, ...backs.map((back) =>
    html("td", { class: detail.differs[back]?.includes(place) === true && "differs" }, back < ours.length ? read(ours[back]) : ""))];
  const rows = detail.features.map((name, place) => row(name, place, (step) => step[1][place]));
  return table(title, ["", ...backs.map(backText)], [...rows, row("action", -1, (step) => step[0])], "past");
}
