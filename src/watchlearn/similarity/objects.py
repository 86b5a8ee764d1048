"""How alike two sets of objects are."""

from dataclasses import dataclass

from watchlearn._base.options import check_choice, check_flag, check_number

MATCHERS = ("greedy", "optimal", "sorted")
DISTANCES = ("scaled", "plane", "ranked")


@dataclass(frozen=True)
class Matching:
    """A set scores 1 - (matched distances + penalties) / the larger count, each term from 0 to 1.

    Every object of the smaller set is matched. Objects are first put in order, nearest first, so the order in
    which a log lists them never matters.

    Attributes:
        matcher: "greedy" gives each object of the smaller set in turn the closest one that is left;
            "optimal" makes the sum least; "sorted" pairs the first with the first, and so on.
        penalty: what each unmatched object costs.
        distance: "scaled" is the mean difference of the attributes, each over its training range; "ranked"
            takes differences of their quantiles, which spreads out the values that are most common; "plane"
            is the straight line between objects given by `distance` and an angle, over the greatest distance.
        labels: whether objects with different labels (attributes that are categories) are a whole 1 apart.
    """

    matcher: str = "greedy"
    penalty: float = 1.0
    distance: str = "scaled"
    labels: bool = True

    def __post_init__(self) -> None:
        check_choice("matcher", self.matcher, MATCHERS)
        check_number("penalty", self.penalty, 0, 1)
        check_choice("distance", self.distance, DISTANCES)
        check_flag("labels", self.labels)
