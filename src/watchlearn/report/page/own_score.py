"""The score at the top of a report: the leading program's, on steps that played no part in finding it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median

from watchlearn.clone.clone import Clone
from watchlearn.diagnosis.diagnose import LEAST_STEPS, diagnose
from watchlearn.evaluation.answers import Answers
from watchlearn.evaluation.evaluate import HeldOut
from watchlearn.evaluation.results import Evaluation
from watchlearn.programs.program import size_of
from watchlearn.report.page.details import Explained
from watchlearn.report.page.program import Lead
from watchlearn.validation.weights import counted

TESTED = "tested"  # as it stands, on the test runs
EACH_FOLD = "each fold"  # found or fitted again without each fold, and scored on that fold
ONE_FOLD = "one fold"  # found again without the last fold, and scored on that fold
SEEN = "seen"  # as it stands, on steps that it was found in

_ALIKE = 1.3  # the ratio of sizes up to which the folds' programs may stand for the leading one


@dataclass(frozen=True)
class OwnScore:
    """How well the leading program does.

    Attributes:
        method: TESTED, EACH_FOLD, ONE_FOLD or SEEN.
        evaluation: the program's result, and then the baselines' on the same steps.
    """

    method: str
    evaluation: Evaluation


def own_score(
    lead: Lead, held: HeldOut, first: Sequence[Explained], baselines: Mapping[str, Sequence[Answers]]
) -> OwnScore:
    """The leading program's score, by the cheapest method that is fair to it.

    Args:
        first, baselines: what the first learner and each baseline made of each split.
    """

    def scored(method: str, answers: Sequence[Answers]) -> OwnScore:
        """The score of some answers, which belong to the last splits."""
        last = slice(-len(answers), None)
        others = [each for own in baselines.values() for each in own[last]]
        part = replace(held, splits=held.splits[last])
        return OwnScore(method, part.scored(["program", *baselines], [*answers, *others]))

    # Test runs make one split, and leaving out runs or blocks makes several.
    if len(held.splits) == 1:
        return scored(TESTED, [_answers(lead, held, 0)])
    if lead.is_given or _are_alike(lead, first):
        return scored(EACH_FOLD, [each.answers for each in first])
    train = held.splits[-1].train
    if counted(train) >= LEAST_STEPS and (again := Lead.found(diagnose(train), train, held.schema)):
        return scored(ONE_FOLD, [_answers(again, held, -1)])
    return scored(SEEN, [_answers(lead, held, place) for place in range(len(held.splits))])


def _answers(lead: Lead, held: HeldOut, place: int) -> Answers:
    return Answers.of_clone(Clone(lead.fitted), held.splits[place].held_out, held.schema, True)


def _are_alike(lead: Lead, folds: Sequence[Explained]) -> bool:
    """Whether the folds' clones are programs like the leading one. Longer ones would overstate its score."""
    if not all(each.ruled >= set(lead.answered) for each in folds):
        return False
    ratio = median(size_of(each.program or "") for each in folds) / size_of(lead.text)
    return 1 / _ALIKE <= ratio <= _ALIKE
