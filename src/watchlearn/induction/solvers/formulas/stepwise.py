"""Stepwise selection of a boundary's terms: add one, drop one, or put one in the place of one or two.

Every move is scored in a quadratic approximation of the loss, as in Rao's score test. A few are then fitted.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from watchlearn.induction.solvers.formulas.boundary import Boundary, Rates, cheapest
from watchlearn.induction.solvers.formulas.library import Library
from watchlearn.induction.solvers.formulas.origins import shifted_terms
from watchlearn.induction.solvers.formulas.rows import Rows, subsample
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators.arithmetic import ONE

_MOST_TERMS = 8
_MOST_MOVES = 14
_FITTED_ROWS = 800
_SCREENED_ROWS = 350
_NEAR_ROWS = 80  # that a boundary is softened to hold, so that it can move
_FITTED_MOVES = (2, 2, 2)  # that bring in a term, by how many they take out
_LEAST_GAIN = 0.5  # nats, of a move
_LEAST_GAIN_SHARE = 0.03  # of the loss that is left, of a move that makes the formula longer
_COLLINEAR = 1e-9  # the share of a term's variance that others must leave for it to count as new
_MOVE_WORK = 150  # of a round of moves, besides its library and its fits


def refitted(boundary: Boundary, rows: Rows, rates: Rates) -> Boundary:
    """The boundary with the same terms and the best factors nearby."""
    soft = boundary.softened(rows, _NEAR_ROWS)
    return cheapest([boundary, soft.fitted(rows, rates, *_fitted_rows(soft, rows))], rows, rates)


def improved(boundary: Boundary, rows: Rows) -> Boundary:
    """The boundary after all moves that lower its loss and description length together."""
    tried = {frozenset(boundary.terms)}
    for _ in range(_MOST_MOVES):
        rows.spend(_MOVE_WORK)
        rates = boundary.rates(rows)
        boundary = refitted(boundary, rows, rates)
        soft = boundary.softened(rows, _NEAR_ROWS)
        subset = _fitted_rows(soft, rows)
        moves = [each for each in _Moves(soft, rows, rates, shifted_terms(boundary)).best(tried)]
        rivals = [each.fitted(rows, rates, *subset) for each in moves]
        price = boundary.price(rows, rates)
        least = _LEAST_GAIN_SHARE * (price - _least_loss(boundary, rows, rates))
        better = [
            each
            for each in rivals
            if each.price(rows, rates)
            < price - max(least * (len(each.terms) > len(boundary.terms)), _LEAST_GAIN)
        ]
        if not better:
            break
        boundary = cheapest(better, rows, rates)
        tried.add(frozenset(boundary.terms))
    return boundary


def _least_loss(boundary: Boundary, rows: Rows, rates: Rates) -> float:
    """The loss of a boundary that had every row on its right side."""
    n_agreeing = boundary.agrees(rows).sum()
    return -n_agreeing * np.log(rates.inside) - (len(rows) - n_agreeing) * np.log(1 - rates.outside)


def _fitted_rows(soft: Boundary, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """A subsample that favours rows near a boundary, and those on its wrong side."""
    margins = soft.margins(rows)
    is_wrong = (margins > 0) != soft.agrees(rows)
    return subsample((1 + 2 * is_wrong) / (2 + np.abs(margins)), _FITTED_ROWS)


class _Moves:
    """The weighted least squares problem of one step of Fisher scoring, for any set of terms."""

    def __init__(self, soft: Boundary, rows: Rows, rates: Rates, further: list[Cue]) -> None:
        self._soft = soft
        self._rows = rows
        self._terms = soft.terms[1:]
        margins = soft.margins(rows)
        slopes, information = rates.derivatives(margins, soft.agrees(rows))
        self._places, counts = subsample(information + slopes**2, _SCREENED_ROWS)
        self._weights = counts * information[self._places] + 1e-12
        self._margins = margins[self._places]
        self._library = Library(rows, self._places, self._terms, further)
        targets = self._weights * self._margins + counts * slopes[self._places]
        self._own = self._normalised(rows.columns(self._terms, self._places))
        new = self._normalised(self._library.values)
        targets /= np.sqrt(self._weights)
        self._gram = self._own @ self._own.T + _COLLINEAR * np.eye(len(self._own))
        self._cross = self._own @ new.T
        self._own_targets = self._own @ targets
        self._new_targets = new @ targets
        self._costs = np.array([rows.cost(term) for term in self._terms])

    def best(self, tried: set[frozenset[Cue]]) -> Iterator[Boundary]:
        """The most promising boundaries of each kind of move, with factors to start from."""
        size = len(self._terms)
        for n_out, n_fitted in enumerate(_FITTED_MOVES[: size + 1]):
            if size - n_out >= _MOST_TERMS:
                continue
            subsets = [list(kept) for kept in combinations(range(size), size - n_out)]
            alone, joined = zip(*map(self._prices, subsets), strict=True)
            if n_out == 1 and size > 1:
                yield self._started([self._terms[place] for place in subsets[np.argmin(alone)]])
            prices = np.concatenate(joined)
            seen = set(tried)
            for place in np.argsort(prices, kind="stable")[: 8 * n_fitted].tolist():
                subset, new = divmod(place, len(self._library.costs))
                terms = [*(self._terms[each] for each in subsets[subset]), self._library.term(new)]
                if frozenset([ONE, *terms]) not in seen and len({ONE, *terms}) > len(terms):
                    seen.add(frozenset([ONE, *terms]))
                    yield self._started(terms)
                if len(seen) == len(tried) + n_fitted:
                    break

    def _prices(self, kept: list[int]) -> tuple[float, np.ndarray]:
        """The price of some present terms alone, and with each term of the library; up to a constant."""
        inverse = np.linalg.inv(self._gram[np.ix_(kept, kept)])
        cross = self._cross[kept]
        factors = inverse @ self._own_targets[kept]
        alone = self._costs[kept].sum() - factors @ self._own_targets[kept] / 2
        variances = 1 - ((inverse @ cross) * cross).sum(axis=0)
        gains = (self._new_targets - factors @ cross) ** 2 / np.maximum(variances, _COLLINEAR) / 2
        return alone, np.where(variances > 10 * _COLLINEAR, alone + self._library.costs - gains, np.inf)

    def _started(self, terms: list[Cue]) -> Boundary:
        """The boundary of some terms that is nearest the present one."""
        roots = np.sqrt(self._weights)
        design = self._rows.columns([ONE, *terms], self._places) * roots
        norms = np.linalg.norm(design, axis=1) + 1e-300
        factors = np.linalg.lstsq(design.T / norms, self._margins * roots, rcond=None)[0] / norms
        return replace(self._soft, terms=(ONE, *terms), factors=factors)

    def _normalised(self, values: np.ndarray) -> np.ndarray:
        """Weighted values with mean 0 and length 1, or all 0 if they are constant. They change in place."""
        means = values @ self._weights / self._weights.sum()
        values -= means[:, None]
        values *= np.sqrt(self._weights)
        norms = np.sqrt(np.einsum("ij,ij->i", values, values))
        values /= np.where(norms > _COLLINEAR * np.abs(means), norms, np.inf)[:, None]
        return values
