"""Hidden modes, with the guards of their transitions."""

from __future__ import annotations

from collections.abc import Iterator

from watchlearn.induction.modes.search import ChartSearch
from watchlearn.induction.modes.writing import modes_cue
from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.round import Round
from watchlearn.induction.rules.covering import covered_from
from watchlearn.induction.rules.starting import first_columns
from watchlearn.programs.cue import Cue
from watchlearn.programs.forms import Call
from watchlearn.programs.operators.history import delayed

_ATTEMPTS = (2, 14)  # at first and again with a block's event to test; and if one of those is promising


class Modes(Proposer):
    """Timers and latches can imitate a statechart, but only on the paths that the log happens to take."""

    name = "modes"
    work = 350_000

    def __init__(self) -> None:
        self._search = ChartSearch()

    @property
    def is_promising(self) -> bool:
        return self._search.is_promising

    def is_needed(self, now: Round) -> bool:
        is_reactive = now.rules.is_settled and not any(value.remembers for value in now.rules.values)
        may_help = now.settings.tries_machines and now.first.rules.wrong and not is_reactive
        return bool(may_help) and self.has_more(now)

    def has_more(self, now: Round) -> bool:
        return self._search.n_attempts < _ATTEMPTS[self.is_promising] + _ATTEMPTS[0] * bool(_calls(now))

    def propose(self, now: Round) -> Iterator[Proposal]:
        if chart := self._search.attempt(now, _tests_of_observations(now)):
            mode = modes_cue(chart, now.rows)
            cues = [mode, delayed(mode)]
            others = [cue for cue in now.columns.cues if cue.remembers and cue not in cues]
            columns = first_columns(now.table, [*cues, *(cue for cue in now.cues if not cue.remembers)])
            yield Proposal(cues, covered_from(columns.without(others), now.rules.emptied()), others)
            yield Proposal(cues)


def _tests_of_observations(now: Round) -> list[Cue]:
    """Those of the first rules and of the latest, with those inside their cues.

    Only a block may remember here, as a debounced input does. Other memories may be imitating the modes.
    """
    inner = (part for cue in now.cues for part in cue.parts() if part.is_event and part.inputs)
    tests = (*now.first.rules.tests, *now.rules.tests, *inner)
    return [*(each for each in tests if not each.remembers), *_calls(now)]


def _calls(now: Round) -> list[Cue]:
    """The blocks in use that give an event, and read no earlier action."""
    calls = (part for cue in now.cues for part in cue.parts() if isinstance(part.form, Call))
    return [each for each in dict.fromkeys(calls) if each.is_event and not each.uses_actions]
