"""Forward selection with restarts: a cue is added only if it helps on rows that it was not fitted on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

import numpy as np

from watchlearn._base.progress import track
from watchlearn.induction.selection.additions import Additions, ranked_features
from watchlearn.induction.selection.cross_validation import CrossValidator, CVResult
from watchlearn.induction.selection.oblique import with_sums
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue

RESTARTS = 3  # the most that `_restarts` yields, for progress bars
_LEAST_PROGRESS = 1.0  # nats, for one cue to replace another
_CARRIED = 2  # runners-up of earlier rounds, which later cues may be built on
_PENALISED_LOSS = attrgetter("penalised_loss")


@dataclass(frozen=True)
class SearchResult:
    """The sets of cues that a search found."""

    memoryless: CVResult  # the present alone
    observed: CVResult  # with the best cues on observations
    best: CVResult  # with cues on earlier actions too, where they help
    runners_up: tuple[Cue, ...]  # cues that screened well but were not kept


def select_cues(
    validator: CrossValidator, random: np.random.Generator, given: Sequence[Cue] = ()
) -> SearchResult:
    """Search for the cues that best explain a sample's labels, starting from any that are given."""
    selection = ForwardSelection(validator, random, given)
    for _ in track(selection.restarts(), "Searching for what the expert remembers", RESTARTS):
        pass
    return selection.result()


class ForwardSelection:
    """Greedy, and up to three times: with plain cues, with all, and with none on earlier actions."""

    def __init__(
        self, validator: CrossValidator, random: np.random.Generator, given: Sequence[Cue] = ()
    ) -> None:
        self._validator = validator
        self._settings = validator.settings
        self._budget = validator.budget
        self._random = random
        self._memoryless = with_sums(validator, validator.validate(()))
        self._start = validator.validate([*self._memoryless.cues, *given])
        if given:
            self._start = self._prune(self._start)
        self._rounds: dict[tuple[CVResult, bool, bool], Additions] = {}
        self._runners_up: dict[Cue, None] = {}
        self._found = [self._start]
        self._is_plain = True  # in the first restart

    def restarts(self) -> Iterator[CVResult]:
        """The result of each restart. The caller may stop after any."""
        for result in self._restarts(self._start):
            self._found.append(result)
            yield result

    def add_result(self, cues: Sequence[Cue]) -> None:
        """Count some cues that were found in another way among the results. No restart grows them."""
        self._found.append(self._prune(self._validator.validate(cues)))

    def best_results(self, count: int) -> list[CVResult]:
        """The distinct results with the least penalised loss."""
        return sorted(dict.fromkeys(self._found), key=_PENALISED_LOSS)[:count]

    def result(self) -> SearchResult:
        start = self._start
        best = self._best(self._found)
        observed = self._best(each for each in self._found if each is start or not each.uses_actions)
        runners_up = tuple(cue for cue in self._runners_up if cue not in best.cues)
        return SearchResult(self._memoryless, observed, best, runners_up)

    def _restarts(self, start: CVResult) -> Iterator[CVResult]:
        settings = self._settings
        yield self._grow(start, settings.until_plain)
        self._is_plain = False
        if not self._is_done():
            yield self._grow(start, 1.0)
        best = self._best(self._found)
        if settings.observations_share and best.uses_actions and not best.is_exact:
            yield self._grow(start, self._budget.spent + settings.observations_share, with_actions=False)

    def _is_done(self) -> bool:
        """Whether the budget is gone, or a few plain cues leave nothing but slips."""
        if self._budget.is_spent():
            return True
        best = self._best(self._found)
        is_few = len(best.cues) <= self._settings.plain_cues
        is_plain = all(cost(cue) <= self._settings.plain_cost for cue in best.cues)
        return is_few and is_plain and (best.is_exact or self._validator.errors_look_random(best))

    def _grow(self, result: CVResult, until: float, with_actions: bool = True) -> CVResult:
        """Add cues while one helps, and until some share of the budget is spent."""
        while not result.is_exact and len(result.cues) < self._settings.most_cues:
            if self._budget.is_spent(until):
                break
            better = self._better(result, with_actions, until)
            if not better:
                return self._refine(result)
            result = self._by_gain_per_nat(result, better)
            result = self._refine(
                self._prune(result if self._is_plain else with_sums(self._validator, result))
            )
        return result

    def _better(self, base: CVResult, with_actions: bool, until: float) -> list[CVResult]:
        """The results with one more cue, or with one and its companions, that beat the base."""
        additions = self._additions(base, with_actions)

        def is_decisive(result: CVResult) -> bool:
            is_far_better = result.clipped_loss < self._settings.decisive_share * base.clipped_loss
            return (result.is_exact or is_far_better) and self._validator.beats(result, base)

        # A round, once begun, may use the whole budget.
        additions.deepen(
            lambda: self._budget.is_spent(max(until, 1)) or any(map(is_decisive, additions.tried))
        )
        self._runners_up.update(dict.fromkeys(reversed(additions.runners_up())))
        return [each for each in additions.tried if self._validator.beats(each, base)]

    def _by_gain_per_nat(self, base: CVResult, better: list[CVResult]) -> CVResult:
        """The result with the most gain for its cost, unless another leaves far less to explain."""

        def gain_per_nat(result: CVResult) -> float:
            added = max(result.description_length - base.description_length, 0)
            return (base.penalised_loss - result.penalised_loss) / (added + self._settings.fixed_cost)

        by_ratio = max(better, key=gain_per_nat)
        by_loss = min(better, key=_PENALISED_LOSS)
        overrules = by_loss.penalised_loss < self._settings.overruling_share * by_ratio.penalised_loss
        return by_loss if by_loss.is_exact or overrules else by_ratio

    def _refine(self, result: CVResult) -> CVResult:
        """Vary each cue by local search, since one chosen without the later ones may be a little off."""
        if self._is_plain or not self._settings.refines_cues:
            return result
        for cue in [cue for cue in result.cues if cue.remembers and cue.inputs]:
            is_in_doubt = not result.is_exact or cost(cue) > self._settings.plain_cost
            if is_in_doubt and cue in result.cues and not self._budget.is_spent():
                variants = self._additions(self._without(result, cue), result.uses_actions).vary(cue)
                rival = min(variants, key=_PENALISED_LOSS, default=result)
                if rival.penalised_loss < result.penalised_loss - _LEAST_PROGRESS:
                    result = self._prune(rival)
        return result

    def _prune(self, result: CVResult) -> CVResult:
        """Backward elimination: drop cues while that lowers the penalised loss."""
        while result.cues:
            shorter = min((self._without(result, cue) for cue in result.cues), key=_PENALISED_LOSS)
            if shorter.penalised_loss > result.penalised_loss:
                break
            result = shorter
        return result

    def _without(self, result: CVResult, cue: Cue) -> CVResult:
        return self._validator.validate(each for each in result.cues if each != cue)

    def _additions(self, base: CVResult, with_actions: bool) -> Additions:
        """The round for a base. Restarts often meet the same base, and then go on where the round stopped."""
        key = base, with_actions, self._is_plain
        if key not in self._rounds:
            carried = [cue for cue in self._runners_up if with_actions or not cue.uses_actions][-_CARRIED:]
            values = self.ranked_features if self._is_plain else [*carried, *self.ranked_features]
            self._rounds[key] = Additions(
                self._validator, base, self._memoryless, values, with_actions, self._is_plain, self._random
            )
        return self._rounds[key]

    @cached_property
    def ranked_features(self) -> list[Cue]:
        """The observation's values, the likeliest to be remembered first."""
        return ranked_features(self._validator, self._memoryless, self._random)

    def _best(self, results: Iterable[CVResult]) -> CVResult:
        """The first result, unless others beat it; then the best of those."""

        def wary_loss(result: CVResult) -> float:
            settings = self._settings
            penalty = settings.action_margin + settings.action_loss_share * result.loss
            return result.penalised_loss + (penalty if result.uses_actions else 0)

        first, *others = results
        return min(
            (each for each in others if self._validator.beats(each, first)), key=wary_loss, default=first
        )
