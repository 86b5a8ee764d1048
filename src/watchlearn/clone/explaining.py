"""Puts names on the evidence behind a decision."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from watchlearn.clone.explanation import Case, Explanation, Pairing
from watchlearn.learners.model import Episode
from watchlearn.runs.arrays import Moment
from watchlearn.runs.past import Past, Recorded

if TYPE_CHECKING:
    from watchlearn.clone.clone import Clone

SHOWN_STEPS = 11
SHOWN_CASES = 50


def explain(clone: Clone, episode: Episode, moment: Moment, action: Any, shares: np.ndarray) -> Explanation:
    evidence, names = episode.evidence(), clone._schema.actions.names
    voters = zip(evidence.cases[:SHOWN_CASES].tolist(), evidence.similarities, evidence.votes, strict=False)
    cases = [_case(clone, *voter) for voter in voters]
    past = moment.past[: 2 * SHOWN_STEPS - 1]
    pairings = []
    for place, ours, theirs in evidence.pairs:
        name = clone._schema.sets[place].name
        query = None if ours is None else past[0][name][ours]
        pairings.append(Pairing(name, query, None if theirs is None else cases[0].past[0][name][theirs]))
    return Explanation(
        step=moment.step,
        action=action,
        vote={
            names[code]: float(shares[code]) for code in np.argsort(-shares, kind="stable") if shares[code]
        },
        cases=cases,
        voters=len(evidence.cases),
        past=past,
        cues=evidence.cues,
        tie=evidence.tie or int(np.count_nonzero(shares == shares.max())) > 1,
        novel=evidence.novel,
        pairings=pairings,
    )


def _case(clone: Clone, case: int, similarity: float, vote: float) -> Case:
    archive, cases = clone._archive, clone._cases
    run, step = archive.locate(case)
    return Case(
        run=archive.names[run],
        step=step,
        action=clone._schema.actions.decode(cases.labels[case], cases.label_parameters[case]),
        similarity=float(similarity),
        vote=float(vote),
        past=Past(Recorded(archive.steps), case, min(step + 1, SHOWN_STEPS)),
        cues=clone._model.cues_at(case),
    )
