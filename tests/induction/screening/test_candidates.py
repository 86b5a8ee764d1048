"""From the vocabulary, through the proposals and their mutations, to the pool."""

import numpy as np
import pytest
import scripts
from searching import validator_of

import watchlearn as wl
from watchlearn.induction.screening import tiers
from watchlearn.induction.screening.mutations import mutants
from watchlearn.induction.screening.pool import CandidatePool
from watchlearn.induction.screening.ranking import ranked_features
from watchlearn.induction.screening.vocabulary import Vocabulary
from watchlearn.induction.selection.additions import screen_of
from watchlearn.induction.selection.pairs import best_pairs
from watchlearn.programs.parser import parse
from watchlearn.programs.printer import text_of


def vocabulary_of(validator):
    return Vocabulary(validator.sample, validator.present, [], [], [], validator.budget)


def first_screen(validator, dividers=()):
    return screen_of(validator, validator.validate([]), dividers, np.random.default_rng(0))


def test_a_vocabulary_has_each_event_once_and_none_that_always_holds():
    validator = validator_of(scripts.record(scripts.two_digits))
    signals = validator.sample.signals.stacked(vocabulary_of(validator).events) > 0
    assert len(np.unique(signals, axis=0)) == len(signals) > 8
    assert not signals.all(axis=1).any()


@pytest.mark.parametrize(
    ("times", "is_timed"), [(None, False), (np.arange(50) * 5, False), (np.arange(50) ** 2, True)]
)
def test_cues_in_seconds_are_proposed_only_for_uneven_steps(times, is_timed):
    vocabulary = vocabulary_of(validator_of([wl.Run({"x": np.arange(50) % 3}, [0, 1] * 25, times=times)]))
    firsts = [family.cue(0, False) for family in tiers.first_tier(vocabulary) if len(family)]
    assert any(cue.needs_time for cue in firsts) == is_timed


def test_every_proposal_and_mutant_can_be_typed_back_in():
    vocabulary = vocabulary_of(validator_of(scripts.record(scripts.parity)))
    events = vocabulary.events[:4]
    families = [
        *tiers.first_tier(vocabulary),
        *tiers.second_tier(vocabulary, events),
        *tiers.of_operators(vocabulary, 2, events),
    ]
    cues = [family.cue(len(family) - 1, True) for family in families if len(family)]
    cues += [each for cue in cues for each in mutants(cue, vocabulary, events)]
    for cue in cues:
        assert parse(text_of(cue)) is cue


def test_local_search_reaches_the_true_cue_from_a_near_one():
    validator = validator_of(scripts.record(scripts.parity))
    pool = CandidatePool(first_screen(validator), vocabulary_of(validator), [])
    pool.climb_from(parse("cycle(seen == 'dirt', 3)"))
    assert pool.best(1)[0].cue is parse("cycle(seen == 'dirt', 2)")


def test_two_cues_that_only_help_together_are_found_as_a_pair():
    validator = validator_of(scripts.record(scripts.two_digits))
    cues = tiers.plainest(vocabulary_of(validator))
    pair = next(best_pairs(first_screen(validator, [[cue] for cue in cues]), cues))
    assert validator.validate(pair).error_rate < 0.01


def test_the_feature_worth_remembering_ranks_first_among_many():
    seen = np.random.default_rng(0).normal(size=(1_000, 30))
    validator = validator_of([wl.Run(seen, (np.roll(seen[:, 24], 2) > 0).tolist())])
    assert ranked_features(validator.scored, first_screen(validator))[0] is parse("x25")
