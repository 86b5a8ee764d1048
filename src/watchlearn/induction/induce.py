"""From a sample to what explains it: the cues that help a tree, and the shortest program."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from watchlearn._base.progress import track
from watchlearn.induction.budget import Budget
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.local_search import cues_of
from watchlearn.induction.rules.search import RuleSearch
from watchlearn.induction.search.cross_validation import CrossValidator
from watchlearn.induction.search.selection import RESTARTS, ForwardSelection, SearchResult


@dataclass(frozen=True)
class Induced:
    """What a search found.

    Attributes:
        cues: the sets of cues that did best in trees.
        rules: the list with the least description length.
        is_solved: whether that leaves nothing to explain but slips.
    """

    cues: SearchResult
    rules: DecisionList
    is_solved: bool


def induce(validator: CrossValidator, budget: Budget, random: np.random.Generator) -> Induced:
    """Select cues for a tree, and make rules from each restart's. The first program that solves it ends it.

    Args:
        budget: for the rules. The validator has that of the selection.
    """
    selection = ForwardSelection(validator, random)
    search = RuleSearch(validator, selection.ranked_features, budget, random)
    if validator.settings.rules_first:
        search.start_from(selection.result().memoryless)
        search.extend()
        selection.offer(cues_of(search.best))
        return Induced(selection.result(), search.best, search.is_solved)
    for result in track(selection.restarts(), "Searching for the expert's rules", RESTARTS):
        search.start_from(result)
        if result.error_rate < validator.settings.rules_share:
            search.extend()
        selection.offer(cues_of(search.best))
        if search.is_done:
            break
    return Induced(selection.result(), search.best, search.is_solved)
