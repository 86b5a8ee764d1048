import scripts
from searching import validator_of

from watchlearn.programs.parser import parse

PARITY = parse("cycle(seen == 'dirt', 2)")


def test_the_true_cue_is_exact_and_beats_the_present_and_a_false_one_does_not():
    validator = validator_of(scripts.record(scripts.parity))
    present, true, false = (validator.validate(cues) for cues in ([], [PARITY], [parse("lag(hum, 2)")]))
    assert (present.is_exact, true.is_exact) == (False, True)
    assert validator.beats(true, present)
    assert not validator.beats(false, present)


def test_slips_look_random_and_a_missing_cue_does_not():
    validator = validator_of(scripts.record(scripts.parity, slips=0.03), slip_share=1.0)
    assert validator.errors_look_random(validator.validate([PARITY]))
    assert not validator.errors_look_random(validator.validate([]))


def test_the_first_confusion_is_between_the_actions_that_need_memory():
    validator = validator_of(scripts.record(scripts.parity))
    pair = validator.confusions(validator.validate([]))[0]
    assert {validator.sample.target.values[label] for label in pair} == {"beep", "wait"}
