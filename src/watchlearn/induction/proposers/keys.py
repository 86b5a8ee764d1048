"""Cues that are kept apart for each value of a key, such as a client or a sensor."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.induction.loop import Search
from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.proposers.small_search import small_search
from watchlearn.induction.round import Round
from watchlearn.induction.rows import Rows
from watchlearn.induction.rules.starting import first_rules
from watchlearn.induction.rules.table import Table
from watchlearn.induction.screening.families import Listed
from watchlearn.programs.cue import FORM, Cue
from watchlearn.programs.definitions import check_expansions
from watchlearn.programs.expressions import for_each
from watchlearn.programs.forms import NO_KEY, Member, Overall
from watchlearn.programs.operators import arithmetic, keyed
from watchlearn.programs.operators.history import delayed
from watchlearn.runs.columns import offsets_of

_FEATURES = 4  # whose earlier values are looked at
_LEAST_STEPS = 5  # that a value of a key has in a run, on average
_LEAST_CHANGES = 0.2  # the share of the steps at which a key changes
_LEAD = 1.3  # times what the step before tells, that a key's own last step must tell
_SHARE = 0.2  # of the budget, for a whole search on the slices once a small one has done well


class Keys(Proposer):
    """It cuts the runs into one slice for each value of a key, and runs the whole search on those."""

    name = "keys"
    work = 250_000

    def __init__(self) -> None:
        self._has_looked = False

    def is_needed(self, now: Round) -> bool:
        may_help = now.settings.tries_keys and now.first.rules.wrong and not now.needs_no_memory
        return bool(may_help) and not self._has_looked

    def key(self, now: Round) -> Cue | None:
        return _clear_key(now.first)

    def propose(self, now: Round) -> Iterator[Proposal]:
        self._has_looked = True
        if key := self.key(now):
            cues = list(_for_each(key, _found_in_slices(now, key)))
            yield Proposal(cues, now.first.rules.on_table(now.table))
            yield Proposal(cues)


def may_be_key(cue: Cue, now: Round) -> bool:
    """Whether a feature has several values that take turns, and each comes often enough to have a past."""
    signals = now.table.sample.signals
    vocabulary = now.vocabulary
    return bool(
        (vocabulary.is_nominal(cue) or vocabulary.is_whole(cue))
        and len(vocabulary.levels(cue)) > 2
        and np.mean(np.abs(np.diff(signals[cue])) > 0) > _LEAST_CHANGES
        and len(signals) > _LEAST_STEPS * (signals.groups(cue).max() + 1)
    )


def _clear_key(now: Round) -> Cue | None:
    """The feature whose value's own last step says clearly more about the errors than the step before."""
    keys = [cue for cue in now.rows.observed if may_be_key(cue, now)]
    if not (keys and (screen := now.screen([]))):
        return None
    features = now.features[:_FEATURES]
    numbers = list(filter(now.vocabulary.is_number, features))

    def gain(earlier: Callable[[Cue], Cue]) -> float:
        """The most that the action or a feature of some earlier step saves, or a number's change since."""
        cues = [earlier(delayed(cue)) for cue in features] + [
            earlier(cue) for cue in now.rows.earlier_actions[:1]
        ]
        changes = [arithmetic.minus(cue, earlier(delayed(cue))) for cue in numbers]
        return float(screen.gains(Listed([*cues, *changes]))[:, 0].max())

    gains = {key: gain(partial(_of_same_key, key)) for key in keys}
    best = max(keys, key=gains.__getitem__)
    return best if gains[best] > _LEAD * gain(lambda cue: cue) + now.settings.decisive_nats else None


def _of_same_key(key: Cue, cue: Cue) -> Cue:
    return keyed.recall(cue, key)


def _found_in_slices(now: Round, key: Cue) -> list[Cue]:
    """The cues of the best rules for runs that each hold one value of a key."""
    sample = now.table.sample
    groups = sample.signals.groups(arithmetic.default(key, NO_KEY))
    order = np.argsort(groups, kind="stable")
    cases = sample.as_cases().part(order, offsets_of(np.bincount(groups)))
    target = replace(sample.target, labels=sample.labels[order])
    rows = Rows.of(
        cases,
        target,
        replace(now.settings, tries_keys=False, trees_share=0),
        int(now.random.integers(1 << 32)),
    )
    rules, columns = first_rules(Table(rows, now.budget), ())
    found = small_search(Round(rules, columns, now.random))
    if found.rules.length > now.rules.length or now.rules.is_solved:  # the key is most likely no key
        return found.cues
    search = Search(found, [kind() for _, kind in sorted(Proposer.kinds.items())], _SHARE)
    search.run()
    return search.rules.cues


def _for_each(key: Cue, cues: list[Cue]) -> Iterator[Cue]:
    for cue in cues:
        with suppress(InputError):  # a cue with a key of its own cannot have another
            kept = _with_modes_for_each(key, cue)
            check_expansions([kept])
            yield kept


def _with_modes_for_each(key: Cue, cue: Cue) -> Cue:
    """A cue that is kept for each key. Modes say so themselves, and the cues around them only name them."""

    def keyed_modes(part: Cue) -> Cue:
        if isinstance(part.form, Member):
            return FORM(Overall(FORM(replace(part.form, loop=part.form.loop.for_each(key)))))
        return part

    kept = cue.rewritten(keyed_modes)
    return kept.form.cue if isinstance(kept.form, Overall) else for_each(key, kept)
