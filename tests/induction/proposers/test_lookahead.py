import experts
from searching import first_round

from watchlearn.induction.loop import Search
from watchlearn.induction.proposers.lookahead import Lookahead
from watchlearn.induction.proposers.plain_cues import PlainCues


def errors_with(*proposers):
    search = Search(first_round(experts.runs("transfer_switch", 0)[0]), proposers)
    search.run()
    return search.rules.errors


def test_a_first_cue_is_mended_though_it_does_not_pay_as_it_was_screened():
    assert errors_with(PlainCues(), Lookahead()) < errors_with(PlainCues()) / 2
