"""Forward selection with restarts: a cue is added only if it helps on rows that it was not fitted on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

import numpy as np

from watchlearn._base.progress import track
from watchlearn.induction.result import TreeCues
from watchlearn.induction.selection.additions import Additions
from watchlearn.induction.selection.cross_validation import CrossValidator, CVResult
from watchlearn.induction.selection.sums import with_sums
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue

_LEAST_PROGRESS = 1.0  # nats, for one cue to replace another
_CARRIED = 2  # later cues may be built on this many runners-up of earlier rounds
_PENALISED_LOSS = attrgetter("penalised_loss")


class ForwardSelection:
    """Adds cues greedily, in up to three passes: plain cues, all cues, and cues that read no action.

    Args:
        features: the observation's values, the likeliest to be remembered first.
        given: cues that another search found.

    Attributes:
        steps: the result after each added cue. The caller may stop after any, and go on later.
    """

    def __init__(
        self,
        validator: CrossValidator,
        random: np.random.Generator,
        features: Sequence[Cue],
        given: Sequence[Cue],
    ) -> None:
        self.validator = validator
        self._settings = validator.settings
        self._budget = validator.budget
        self._random = random
        self._features = features
        formulas = self._prune(validator.validate(cue for cue in given if not cue.remembers))
        self._memoryless = with_sums(validator, formulas)
        self._rounds: dict[tuple[CVResult, bool, bool], Additions] = {}
        self._runners_up: dict[Cue, None] = {}
        self._found = [self._memoryless]
        self._is_plain = True  # in the first restart
        self.add_result(given)
        self.steps = self._steps()

    def add_result(self, cues: Sequence[Cue]) -> None:
        """Add a result with some cues that another search found."""
        self._found.append(self._prune(self.validator.validate([*self._memoryless.cues, *cues])))

    def finished(self) -> TreeCues:
        """The best sets of cues, after any restarts that are left."""
        list(track(self.steps, "Searching for what the expert remembers"))
        best = self._best(self._found)
        observed = self._best(each for each in self._found if not each.uses_actions)
        runners_up = tuple(cue for cue in self._runners_up if cue not in best.cues)
        return TreeCues(self._memoryless.cues, observed.cues, best.cues, runners_up)

    def _steps(self) -> Iterator[CVResult]:
        settings = self._settings
        yield from self._grow(self._memoryless, settings.until_plain)
        self._is_plain = False
        if not self._is_done():
            yield from self._grow(self._best(self._found), 1.0)
        best = self._best(self._found)
        if best.uses_actions and not best.is_exact:
            until = self._budget.spent + settings.observations_share
            yield from self._grow(self._memoryless, until, with_actions=False)

    def _is_done(self) -> bool:
        """Whether the budget is spent, or a few plain cues leave nothing but slips."""
        if self._budget.is_spent():
            return True
        best = self._best(self._found)
        is_few = len(best.cues) <= self._settings.plain_cues
        is_plain = all(cost(cue) <= self._settings.plain_cost for cue in best.cues)
        return is_few and is_plain and (best.is_exact or self.validator.errors_look_random(best))

    def _grow(self, result: CVResult, until: float, with_actions: bool = True) -> Iterator[CVResult]:
        """Add cues while one helps, and until some share of the budget is spent."""
        while not (
            result.is_exact or len(result.cues) >= self._settings.most_cues or self._budget.is_spent(until)
        ):
            if not (better := self._better(result, with_actions, until)):
                return
            result = self._by_gain_per_nat(result, better)
            result = self._refine(
                self._prune(result if self._is_plain else with_sums(self.validator, result))
            )
            self._found.append(result)
            yield result

    def _better(self, base: CVResult, with_actions: bool, until: float) -> list[CVResult]:
        """The results that beat the base by adding one cue, alone or with its companions."""
        additions = self._additions(base, with_actions)

        def is_decisive(result: CVResult) -> bool:
            is_far_better = result.clipped_loss < self._settings.decisive_share * base.clipped_loss
            return (result.is_exact or is_far_better) and self.validator.beats(result, base)

        # A round, once begun, may use the whole budget.
        additions.deepen(
            lambda: self._budget.is_spent(max(until, 1)) or any(map(is_decisive, additions.tried))
        )
        self._runners_up.update(dict.fromkeys(reversed(additions.runners_up())))
        return [each for each in additions.tried if self.validator.beats(each, base)]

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
        """Vary each cue by local search, because its best constants can change when later cues are added."""
        if self._is_plain:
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
        return self.validator.validate(each for each in result.cues if each != cue)

    def _additions(self, base: CVResult, with_actions: bool) -> Additions:
        """The round for a base. It is cached, so that a later pass continues where an earlier stopped."""
        key = base, with_actions, self._is_plain
        if key not in self._rounds:
            carried = [cue for cue in self._runners_up if with_actions or not cue.uses_actions][-_CARRIED:]
            values = self._features if self._is_plain else [*carried, *self._features]
            self._rounds[key] = Additions(
                self.validator, base, self._memoryless, values, with_actions, self._is_plain, self._random
            )
        return self._rounds[key]

    def _best(self, results: Iterable[CVResult]) -> CVResult:
        """The best of the results that beat the first one, or else the first. Reading actions costs extra."""

        def loss_with_action_penalty(result: CVResult) -> float:
            settings = self._settings
            penalty = settings.action_margin + settings.action_loss_share * result.loss
            return result.penalised_loss + (penalty if result.uses_actions else 0)

        first, *others = results
        return min(
            (each for each in others if self.validator.beats(each, first)),
            key=loss_with_action_penalty,
            default=first,
        )
