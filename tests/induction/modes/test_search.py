"""`auto` on a statechart whose modes the actions do not show."""

import re
from itertools import accumulate
from random import Random

import pytest
from searching import arrays_of, first_round

import watchlearn as wl
from watchlearn.induction.audit.replay import replays
from watchlearn.induction.audit.support import supports
from watchlearn.induction.proposers.modes import Modes
from watchlearn.programs.naming import named
from watchlearn.programs.program_parser import parse_program

LINK = """\
modes link
  any       -> 'down'    if event == 'hangup'
  'down'    -> 'asking'  if event == 'carrier'
  'asking'  -> 'login'   if event == 'ack'
  'login'   -> 'up'      if event == 'ack'
  'login'   -> 'barred'  if count(event == 'nak', steps_in(link) == 1) >= 2
  'barred'  -> 'down'    if steps_in(link) >= 6

action
  'request' if link in ('asking', 'login')
  'forward' if link == 'up'
  'quiet'   otherwise
"""
ODDS = {"none": 8, "carrier": 4, "ack": 3, "nak": 4, "hangup": 1}


def recorded(seed, slips=0.0, lines="a", n_runs=20):
    """Runs of a link on each of some lines. A slip is only in the log."""
    random = Random(seed)
    expert = wl.learner("program", text=LINK).fit([wl.Run({"event": list(ODDS)}, ["quiet"] * len(ODDS))])
    runs = []
    for _ in range(n_runs):
        players = {line: expert.player() for line in lines}
        steps = [(random.choice(lines), *random.choices(list(ODDS), list(ODDS.values()))) for _ in range(200)]
        actions = [players[line].act({"event": event}) for line, event in steps]
        logged = [
            random.choice(["quiet", "request", "forward"]) if random.random() < slips else each
            for each in actions
        ]
        runs.append(wl.Run([{"line": line, "event": event} for line, event in steps], logged))
    return runs


def repeats(clone, runs):
    players = ((clone.player(), run) for run in runs)
    return all(list(map(player.act, run.observations)) == list(run.actions) for player, run in players)


@pytest.fixture(scope="module")
def clone():
    return wl.learner("auto").fit(recorded(0, slips=0.03))


def test_slips_do_not_corrupt_the_modes(clone):
    assert "modes mode" in clone.program and "action ==" not in clone.program
    assert repeats(clone, recorded(1))


def test_modes_have_the_names_of_their_actions(clone):
    names = set(re.findall(r"-> '(\w+)'", clone.program))
    assert {"quiet", "request", "forward", "request_after_ack"} <= names


def test_the_printed_program_gives_no_mode_as_an_action(clone):
    assert repeats(wl.learner("program", text=clone.program).fit(recorded(1)), recorded(2))


def test_the_range_of_a_guard_lies_between_two_readings(clone):
    (timer,) = (each for each in clone.constants if each.text.startswith("steps_in(mode) >"))
    assert (timer.low, timer.high) == (timer.value - 1, timer.value)


def test_each_key_gets_its_own_modes():
    clone = wl.learner("auto", budget=2).fit(recorded(0, lines="abc", n_runs=30))
    assert "modes mode for each line" in clone.program
    assert repeats(
        wl.learner("program", text=clone.program).fit(recorded(1, lines="abc")), recorded(2, lines="abc")
    )


def test_a_diagnosis_draws_the_modes():
    found = wl.diagnose(recorded(0))
    assert (found.verdict, found.kinds) == ("exact", ["a hidden machine"])
    assert "any mode" in found.graphviz and "steps_in(mode) >= 6" in found.graphviz


def test_a_transition_that_only_one_run_takes_is_a_part_in_doubt():

    events = [["carrier", "ack", "ack", "hangup", "none"], *[["carrier", "none"]] * 19]
    actions = [["request", "request", "forward", "quiet", "quiet"], *[["request"] * 2] * 19]
    cases = arrays_of([wl.Run({"event": own}, done) for own, done in zip(events, actions, strict=True)])
    (replay,) = replays(parse_program(LINK.replace("'nak'", "'none'")).outputs, cases)
    needed = [each.tolist() for each in supports(replay)]
    assert needed.count([0]) == 2 + 3  # the tests for 'login' and 'up', and three transitions


def test_two_sets_of_modes_with_one_name_are_printed_apart():
    (first,), (second,) = (parse_program(LINK.replace(">= 6", each)).outputs for each in (">= 6", ">= 9"))
    both = named([first.with_rule(0, first.rules[0], second.rules[0])])
    text = str(both)
    assert "modes link_2" in text and "steps_in(link_2) >= 9" in text and "steps_in(link) >= 6" in text
    assert str(parse_program(text)) == text


def test_an_expert_without_modes_gets_only_a_glance():
    random = Random(0)
    keys = [[random.randrange(6) for _ in range(200)] for _ in range(20)]
    runs = [
        wl.Run({"key": own}, [str(own[: t + 1].count(key) % 2) for t, key in enumerate(own)]) for own in keys
    ]
    now, proposer = first_round(runs), Modes()
    assert [list(proposer.propose(now)) for _ in range(2)] == [[], []]
    assert not proposer.has_more(now)


FILLER = """\
modes filler
  'ready'    -> 'filling'  if event == 'start'
  'filling'  -> 'settling' if weight - last(lag(weight), steps_in(filler) == 1) >= 25
  'settling' -> 'full'     if steps_in(filler) >= 3
  'full'     -> 'ready'    if event == 'clear'

action
  'open'   if filler == 'filling'
  'ring'   if filler == 'full'
  'closed' otherwise
"""
LEASE = """\
modes lease
  'free'    -> 'held'    if event == 'take'
  'held'    -> 'cooling' if event == 'give' and user == last(lag(user), steps_in(lease) == 1)
  'cooling' -> 'free'    if steps_in(lease) >= 4

action
  'green' if lease == 'free'
  'red'   otherwise
"""


def weighed(random):
    weights = accumulate(round(random.uniform(0, 8), 1) for _ in range(200))
    return [{"event": random.choice(["start", "clear", "none", "none"]), "weight": each} for each in weights]


def asked(random):
    return [
        {"event": random.choice(["take", "give", "none"]), "user": random.choice("abcd")} for _ in range(200)
    ]


@pytest.mark.parametrize(("text", "observe"), [(FILLER, weighed), (LEASE, asked)], ids=["number", "name"])
def test_a_guard_compares_with_a_value_that_was_latched_at_a_transition(text, observe):
    random = Random(0)
    observed = [observe(random) for _ in range(30)]
    expert = wl.learner("program", text=text).fit([wl.Run(observed[0], ["none"] * 200)])
    runs = [wl.Run(own, list(map(expert.player().act, own))) for own in observed]
    clone = wl.learner("auto").fit(runs[:20])
    assert "steps_in(mode) == 1)" in clone.program and "last(lag(" in clone.program
    assert repeats(clone, runs[20:])


def test_a_guard_may_test_a_block_that_the_rules_use():
    steady = "debounce_steps(pin == 1, on=3, off=3)"
    text = f"""\
modes lamp
  'off'    -> 'on'     if {steady}
  'on'     -> 'lit'    if not {steady}
  'lit'    -> 'fading' if {steady}
  'fading' -> 'off'    if not {steady}

action
  'dark'   if lamp == 'off'
  'dim'    if lamp == 'fading'
  'bright' otherwise
"""
    random = Random(0)
    observed = [[{"pin": random.randrange(2)} for _ in range(300)] for _ in range(10)]
    expert = wl.learner("program", text=text).fit([wl.Run(observed[0], ["dark"] * 300)])
    runs = [wl.Run(own, list(map(expert.player().act, own))) for own in observed]
    now, proposer = first_round(runs, given=[steady]), Modes()
    lists = [each.rules for _ in range(4) for each in proposer.propose(now) if each.rules]
    assert min(each.errors for each in lists) == 0
