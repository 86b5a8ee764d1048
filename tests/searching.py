"""The parts of a search, set up on some runs."""

import numpy as np

from watchlearn.clone.fitted import cases_of
from watchlearn.induction.budget import Budget
from watchlearn.induction.sample import Sample
from watchlearn.induction.selection.cross_validation import CrossValidator
from watchlearn.induction.settings import Settings
from watchlearn.induction.target import Target
from watchlearn.runs.archive import Archive


def arrays_of(runs):
    return cases_of(Archive.of(runs))


def sample_of(runs, **settings):
    cases = arrays_of(runs)
    return Sample(cases, Target.of_joint_name(cases), Settings(**settings), np.random.default_rng(0))


def validator_of(runs, **settings):
    sample = sample_of(runs, **settings)
    return CrossValidator(sample, Budget(1, len(sample), sample.settings), np.random.default_rng(0))
