import pytest

import watchlearn as wl
from watchlearn.programs.naming import named
from watchlearn.programs.operators import log, logic
from watchlearn.programs.parser import parse
from watchlearn.programs.program import Rule, RuleList
from watchlearn.programs.program_parser import parse_program

TEXT = """\
remember
  seconds_since_ban = seconds_since(action == 'ban')

action
  'bypass'  if role == 'admin'         #   480 cases
  'blocked' if seconds_since_ban < 30  # 1,912 cases, 2 against
  'allow'   otherwise                  #     1 case
"""
RULES = (
    Rule("bypass", parse("role == 'admin'"), 480),
    Rule("blocked", parse("seconds_since(action == 'ban') < 30"), 1_912, 2),
    Rule("allow", cases=1),
)


def test_a_program_names_its_cues_and_counts_its_cases():
    assert str(named([RuleList("action", RULES)])) == TEXT


def test_its_text_reads_back():
    assert parse_program(TEXT) == named([RuleList("action", RULES)])


@pytest.mark.parametrize(
    "text", ["remember", "if", "a # b", "x\n'y' otherwise", 'say "it\'s"', "\x1b[2J", "漢"]
)
def test_users_text_stays_text(text):
    seen = logic.is_(parse("lag(x, 2)").with_operands([log.feature(text)]), text)
    program = named([RuleList(text, (Rule(text, seen), Rule(log.feature(text), seen), Rule(1)))])
    assert parse_program(str(program)) == program
    assert "\x1b" not in str(program)


def test_a_cue_is_not_named_as_a_feature_is():
    rules = RuleList(
        "action", (Rule(1, parse("since(door) > since_door")), Rule(0, parse("since(door) > 9")), Rule(1))
    )
    assert parse_program(str(named([rules]))).outputs == (rules,)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("remember\n  a = lag(x)\n", "no rules"),
        ("action\n  'a' if x > 1\n", "may give no answer"),
        ("action\n  'a' when x\n  'b' otherwise", "Line 2"),
        ("remember\n  a = sinse(x)\naction\n  1 otherwise", "Line 2.*since"),
        ("action\n  'a' if (x > 1\n  'b' otherwise", "Line 2.*brackets"),
    ],
)
def test_a_faulty_program_is_refused_with_its_line(text, message):
    with pytest.raises(wl.InputError, match=message):
        parse_program(text)
