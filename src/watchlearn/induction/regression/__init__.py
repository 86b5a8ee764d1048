"""The linear solver, for constants that enter a score as the factors of some terms.

Formulas, registers, log odds and laws all use it. It is far faster than the fitter, which takes any sketch.

- `scoring` fits the factors. `logistic` has the likelihood of two labels with slips, and `logit` of several.
- `robust` fits them to a number.
- `score_test` ranks other terms without a fit, and `subsets` finds the best few among hundreds.
- `decimals` rounds the factors.
"""
