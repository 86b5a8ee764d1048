import numpy as np

from watchlearn.induction.regression.logit import fit_logit
from watchlearn.models.odds import as_odds


def test_log_odds_are_fitted_through_missing_and_infinite_values():
    design = np.zeros((6, 2, 1))
    design[:, 1, 0] = [1, 2, -1, -2, np.nan, np.inf]
    assert np.isfinite(fit_logit(as_odds(design), np.array([1, 1, 0, 0, 1, 1]), np.ones(6)).loss)
