import numpy as np
from searching import first_round, list_of

import watchlearn as wl
from watchlearn.induction.proposers.relatives import Relatives
from watchlearn.programs.parser import parse


def offered(runs, default, *rules):
    first = first_round(runs)
    now = first.next(list_of(first.table, default, *rules), first.columns)
    return {cue for proposal in Relatives().propose(now) for cue in proposal.cues}


def runs_of(**choices):
    random = np.random.default_rng(0)
    columns = {name: random.choice(values, 200) for name, values in choices.items()}
    return [wl.Run(columns, random.choice(["yes", "no"], 200).tolist())]


def test_two_categories_that_a_clause_names_are_offered_as_equal():
    cues = offered(runs_of(host=["a", "b", "c"]), "no", ("yes", "host == 'a'", "lag(host) == 'a'"))
    assert parse("host == lag(host)") in cues


def test_a_block_is_offered_again_with_other_counts():
    cues = offered(runs_of(x=[1.0, 1.1, 2.0]), "no", ("yes", "flat_line(x, steps=7, tolerance=0.2)"))
    assert parse("flat_line(x, steps=4, tolerance=0.2)") in cues


def test_a_share_under_one_option_is_set_against_that_under_the_other():
    day, night = (f"share(result == 'pass', shift == '{each}')" for each in ("day", "night"))
    runs = runs_of(shift=["day", "night"], result=["pass", "fail"])
    runs = [runs[0][first : first + 10] for first in range(0, 200, 10)]
    cues = offered(runs, "no", ("yes", f"{day} > 0.5"))
    assert {parse(f"{day} - {night}"), parse(f"default({day}, 1) - default({night}, 0)")} <= cues
