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
    gains = feature_gains(rows, screen)
    return sorted(gains, key=gains.__getitem__, reverse=True)


def feature_gains(rows: Rows, screen: Screen) -> dict[Cue, float]:
    """For each of the observation's values, the most that one of those cues saves, less its cost."""
    conditions = Conditions(rows.sample)
    families = {cue: tiers.of_one_signal(conditions, cue) for cue in rows.observed}
    return {
        cue: float((screen.gains(family).max(axis=(1, 2)) - family.costs(frozenset())).max())
        for cue, family in families.items()
    }
