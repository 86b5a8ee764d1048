"""The numbers that steer `auto`'s search."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from watchlearn.programs.blocks import Block, library
from watchlearn.programs.cue import Cue


@dataclass(frozen=True)
class Settings:
    """Losses and costs are in nats."""

    # The sample.
    sample_steps: int = 20_000  # the most steps that the search scores
    stretch_steps: int = 2_500  # a longer run is sampled in stretches of at most this length
    warm_up_steps: int = 256  # unscored steps before a stretch that begins in mid-run
    folds: int = 4

    # The budget.
    work: float = 21e6  # of one search, at budget 1
    trees_share: float = 0.2  # of that, for the selection of cues for trees
    second_share: float = 0.4  # of it, for a second selection where the rules look like an imitation
    ample_steps: int = 3_000  # fewer steps cannot pay for elaborate cues, and get less work by their square
    least_work_share: float = 0.04  # however few they are

    # Cross-validation.
    scored_values: int = 240_000  # rows times columns; past that, the commonest actions are thinned
    most_features: int = 40  # that a tree sees beside the cues
    least_probability: float = 0.002  # left for any action, so that one slip costs a bounded loss
    clipped_loss: float = 1.5  # the most that a row counts, so that slips do not hide progress
    margin: float = 2.0  # by which a set of cues must beat another
    exact_share: float = 0.004  # of held-out errors, up to which they are put down to where thresholds lie
    slip_share: float = 0.06  # of errors, up to which they may all be slips

    # A clone that leans on its own actions repeats its mistakes, so cues on actions must gain more.
    reads_actions: bool = True  # false in the search for a clone that acts better alone
    plainer_budget: float = 0.25  # of that search, over the first one's
    action_margin: float = 2.0  # added to the margin for the first such cue
    action_loss_share: float = 0.05  # of the loss, that they must save over cues on observations

    # Forward selection.
    most_cues: int = 10
    plain_cost: float = 15  # up to which a cue is not suspected of standing in for a simpler one
    plain_cues: int = 3  # with more, the search restarts even if they explain the runs
    decisive_share: float = 0.5  # a cue that leaves this share of the loss is taken without looking further
    overruling_share: float = 0.6  # a cue wins if it leaves this share of what the best gain per nat does
    fixed_cost: float = 6  # added to a cue's cost in its gain per nat
    until_plain: float = 0.3  # the share of the budget for plain cues alone
    observations_share: float = 0.15  # of the budget, for a restart without cues on actions

    # What cues are made from.
    remembers: bool = True  # whether any may depend on the past
    features: tuple[Cue, ...] = ()  # if any are given, no others are read
    reads_calendar: bool = True
    few_values: int = 12  # a signal with at most this many has an event for each
    most_values: int = 16  # signals to remember
    most_events: int = 160  # tests of one signal, and as many combinations
    most_modes: int = 24  # actions and sets of actions that get timers; 0 for none
    most_paths: int = 24  # of the tree, whose tests become events
    tier_values: tuple[int, ...] = (16, 6, 4)  # signals that each tier of operators is tried on
    tier_events: tuple[int, ...] = (320, 24, 12)  # and events
    paired_cues: int = 120  # plain cues that are screened in pairs; 0 for none
    tries_machines: bool = True
    tries_keys: bool = True
    blocks: Mapping[str, Block] = field(default_factory=library)  # that are tried on the log

    # Screening and local search.
    screened_rows: int = 640
    least_cell: int = 10  # the least mean size of the groups of rows within which a cue is screened
    greatest_cost: float = 36  # of a candidate
    kept_per_family: int = 4  # candidates, by net gain and again by gain per nat
    finalists: tuple[int, int] = (10, 6)  # of each tier, by the same two, that rules are offered
    validated_by_gain: int = 6  # candidates that each tier cross-validates, by net gain
    validated_by_ratio: int = 4  # and by gain per nat
    climbing_steps: int = 3  # changes to one candidate in a row; 0 for no local search
    climbing_events: int = 32  # that a change may bring in

    # Rules.
    tiny_length: float = 40  # below which a list that solves the log is not doubted
    patience: float = 8e5  # the work without progress after which exact rules of 100 nats are taken
    progress_share: float = 0.04  # of a list's own length, that a gain must have to count as progress
    least_support: int = 4  # occasions on which each part of a longer one must be needed
    most_weak_parts: int = 1  # that are needed on fewer; with more, held-out runs choose a list's cues
    short_length: float = 80  # below which they do not, and no machine is tried
    cue_nats: float = 4.0  # added to the cost of each cue that remembers
    formula_nats: float = 7.0  # added to the cost of a formula of cues
    error_scale: float = 200  # of errors, past which the search counts them by their logarithm
    label_scale: float = 20  # the least scale for each label, since each may need a rule of its own
    leading_scale: float = 20  # the same, for the program that a diagnosis leads with
    nearly_best_share: float = (
        0.8  # of the errors that the most exact program mends, which that one must mend
    )
    decisive_nats: float = 25  # whose saving ends a round of proposals
    dear_work: float = 500_000  # of a proposer that is asked only about the very latest rules
    mends_slips: bool = True  # whether cues read a past in which likely slips are put right
    machine_effort: float = 0.2  # of the budgets, to find something shorter than a machine
    plainest_cost: float = 10  # of the cues that are offered to a list first
    most_new_cues: int = 60  # that are offered to a list at once
    most_rules: int = 40
    most_tests: int = 6  # in one rule, as it is grown
    rule_nats: float = 1.5  # to state a rule, besides its result and its tests
    test_nats: float = 2.0  # to state a test, besides its comparison and its value
    continued_error_share: float = 0.4  # of an error's price, for one that follows another
    least_burst: float = 2.0  # the mean length of a list's stretches of errors, from which they are bursts
    usual_burst: float = 25.0  # steps
    burst_test_nats: float = 14.0  # in place of `test_nats`, where errors come in bursts
    patched_share: float = 0.7  # of the errors without some cues, that they leave on held-out runs if patches
    burst_share: float = 0.2  # of the steps, up to which errors may all be bursts
    error_nats: float = 6.0  # roughly that price, for ranking tests

    # The last choice: among rules, a tree and a forest.
    forest_trees: int = 24  # in cross-validation
    forest_classes: int = 200  # the most actions for a forest, whose leaves each count every one
    forest_lead: float = 1.0  # standard errors by which a less simple model must lead
    lucky_share: float = 0.6  # of a program's nats, that it is taken to save on its own rows by luck
    noisy_share: float = 0.05  # of errors, past which the least loss decides, and not simplicity
    weak_cues_share: float = 0.03  # of errors, past which a forest also gets cues that were not kept
    weak_cues: int = 8
    balances: tuple[float, ...] = (0.0, 0.125, 0.25, 0.375, 0.5)  # powers of an action's rarity, to pick by
    balance_accuracy: float = 0.015  # that may be given up for macro F1
    balance_cost: float = 0.02  # the macro F1 that a power of 1 must gain

    most_odds_terms: int = 6  # in the log odds of an expert who rolls dice; 0 for no such rival
    odds_classes: int = 12  # the most actions for those, and for a kernel
    most_sums_terms: int = 80  # features times actions, for the largest of some sums to be tried
    smooth_features: int = 2  # the fewest quantities, for a kernel to be tried on names
    motion_features: int = 4  # the fewest, for the observation to be taken for a body in motion
    motion_step: float = 0.4  # the most standard deviations by which those typically change in a step
    smooth_loss_share: float = 0.45  # of a kernel's loss, that another model of such an expert may leave

    # Numbers as actions. A smooth controller's last output predicts its next one well, and yet a clone
    # that leans on it drifts. So cues on actions must do far better than others. Differences of the
    # features give the last action away too.
    cues_error_share: float = 0.75  # of the error without cues, that they may leave
    differences_error_share: float = 0.6
    action_cues_error_share: float = 0.4
    forest_error_share: float = 0.7  # of a kernel's error; only a smooth fit steers back a clone that strays
    model_error_share: float = 0.8  # of a law's error, that a model may leave if it is to replace the law
    exact_error: float = 1e-3  # in standard deviations, below which nothing else is tried
    rough_error: float = 0.1  # the same, above which a law must win clearly to replace a model
    unexplained_error: float = 0.2  # the same, above which cues are sought
    laws_budget: float = 0.7  # of a search for cues, for the laws of all numbers
    numbers_budget: float = 0.25  # of a search for cues, on behalf of the numbers
