import pytest

import watchlearn as wl
from watchlearn.programs.operators import log
from watchlearn.programs.parser import parse
from watchlearn.programs.printer import text_of
from watchlearn.programs.wording import kind_of, phrase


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
def test_a_cue_has_words_and_a_kind(text, words, kind):
    cue = parse(text)
    assert (phrase(cue), kind_of(cue)) == (words, kind)


@pytest.mark.parametrize(
    "text",
    [
        "a - (b - c) * 2 > 0.5",
        "a >= b",
        "(a or b) and not (c > 1 and d != 'x')",
        "k not in ('a', 'b', 3)",
        "(-2) ** k / (a * b)",
        "count(feature('top speed') < -1)",
        "nearest('goal', 'direction', 'side', 'own')",
        "register(elapsed() - lag(cost) * (action == 'allow'), start=20, high=20)",
    ],
)
def test_a_cue_is_printed_as_a_person_wrote_it(text):
    assert text_of(parse(text)) == text


@pytest.mark.parametrize("name", ["if", "action", "a b", "it's", "x\n# y", "\ufb01", "1", "ball.x", ""])
def test_any_name_of_a_feature_reads_back(name):
    assert parse(text_of(log.feature(name))) is log.feature(name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lag(x", "Cannot read the cue"),
        ("sinse(x > 1)", "since"),
        ("mean(x)", "takes 1 cue"),
        ("register(x, top=3)", "Unknown argument"),
        ("machine(x, {0: {1: (2, 3)}})", "the state 3, which it lacks"),
        ("lag(x, 0)", "The number in lag"),
        ("smooth(x, 2)", "The rate"),
        ("x[2]", "is not a feature, a test or a call"),
        ("open('f').read()", "is not a feature, a test or a call"),
        ("x in y", "Compare with"),
        ("not " * 200 + "x", "the limit is 100"),
    ],
)
def test_a_bad_cue_is_refused_with_the_cause(text, message):
    with pytest.raises(wl.InputError, match=message):
        parse(text)
