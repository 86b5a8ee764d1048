import pytest

import watchlearn as wl
from watchlearn.programs.cue import Cue
from watchlearn.programs.language import parse
from watchlearn.programs.words import kind_of, phrase


@pytest.mark.parametrize(
    ("text", "words", "kind"),
    [
        ("last(sign, sign != 'none')", "sign at the last step when (sign is not none)", "a remembered event"),
        ("cycle(seen == 'dirt', 2)", "the number of steps when seen is dirt so far, modulo 2", "frequency"),
        ("speed - lag(speed, 3)", "the change in speed over 3 steps", "recency"),
        ("cycle(always, 20)", "the number of steps so far, modulo 20", "sequence"),
        (
            "latch(t <= 5, t > 9)",
            "whether t is at most 5 more recently than t is above 9",
            "a remembered event",
        ),
    ],
)
def test_a_cue_has_words_and_a_kind_and_survives_json(text, words, kind):
    cue = parse(text)
    assert (phrase(cue), kind_of(cue)) == (words, kind)
    assert Cue.from_json(cue.to_json()) == cue


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lag(x", "Cannot read the cue"),
        ("sinse(x > 1)", "since"),
        ("lag(x)", "takes 1 cue"),
        ("lag(x, 0)", "The number in lag"),
        ("smooth(x, 2)", "The rate"),
        ("x * 2", "is not a feature, a test or a call"),
        ("open('f').read()", "is not a feature, a test or a call"),
        ("x in y", "Compare with"),
        ("not " * 200 + "x", "the limit is 500"),
    ],
)
def test_a_bad_cue_is_refused_with_the_cause(text, message):
    with pytest.raises(wl.InputError, match=message):
        parse(text)
