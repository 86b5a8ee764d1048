import numpy as np
from searching import first_round

import watchlearn as wl
from watchlearn.induction.proposers.round_numbers import RoundNumbers
from watchlearn.programs.parser import parse

BENT = "total(table(move, {'up': 1, 'down': -0.97, ...: 0}))"


def run(seed):
    moves = np.random.default_rng(seed).choice(["up", "down", "stay"], 30)
    height = np.cumsum((moves == "up") * 1 - (moves == "down"))
    return wl.Run({"move": moves}, np.where(height >= 2, "high", "low").tolist())


def test_a_step_that_is_nearly_whole_becomes_whole():
    first = first_round([run(seed) for seed in range(100)], given=[BENT])
    assert (first.rules.cues, first.rules.errors) == ([parse(BENT)], 0)
    proposer = RoundNumbers()
    (proposal,) = proposer.propose(first)
    assert proposal.rules.errors == 0 and proposal.rules.length < first.rules.length
    assert "0.97" not in repr(proposal.rules.cues)
    assert list(proposer.propose(first)) == []
