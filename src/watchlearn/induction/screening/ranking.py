"""Which features are worth remembering, where there are too many to try every operator on each."""

from watchlearn.induction.conditions import Conditions
from watchlearn.induction.rows import Rows
from watchlearn.induction.screening import tiers
from watchlearn.induction.screening.screen import Screen
from watchlearn.programs.cue import Cue


def ranked_features(rows: Rows, screen: Screen | None) -> list[Cue]:
    """The observation's values, by how much a few plain cues on each save on a screen."""
    if not screen or len(rows.observed) <= rows.settings.tier_values[-1]:
        return rows.observed
    conditions = Conditions(rows.sample)

    def net_gain(cue: Cue) -> float:
        family = tiers.of_one_signal(conditions, cue)
        return float((screen.gains(family).max(axis=(1, 2)) - family.costs(frozenset())).max())

    return sorted(rows.observed, key=net_gain, reverse=True)
