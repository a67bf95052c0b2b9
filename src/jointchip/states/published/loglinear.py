"""Hierarchical log-linear models of a 2^K table, chosen by BIC (gene paper, section 2.2.3).

Cells and terms are both bit masks of lines: log π(I) is the sum of λ_t over the terms t inside I, less a
constant. Every moment is then a sum over supersets, so no design matrix is needed.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

MAX_NEWTON_STEPS = 100
MAX_HALVINGS = 40
# Gain in log likelihood, as Newton's method predicts it, below which a fit is finished.
TOLERANCE = 1e-8
# This many candidates are fitted in full at each step, which is all of them for up to four lines.
SHORTLIST = 6
# Bounds the time; every pair of twelve lines takes 78 terms.
MAX_TERMS = 150
RIDGE = 1e-12


@dataclass(frozen=True)
class LogLinear:
    terms: np.ndarray
    lambdas: np.ndarray
    prior: np.ndarray
    log_likelihood: float


def _inclusion(cells: int) -> np.ndarray:
    index = np.arange(cells)
    return 1.0 * (index[:, None] & index == index[:, None])


class Table:
    """The models of tables over a fixed number of lines."""

    def __init__(self, lines: int) -> None:
        self.main_effects = 1 << np.arange(lines)
        # Inclusion factorises over the high and low bits, which turns the sums into two small products.
        self._high, self._low = _inclusion(1 << (lines // 2)), _inclusion(1 << (lines - lines // 2))
        self._shape = len(self._high), len(self._low)

    def _margins(self, cells: np.ndarray) -> np.ndarray:
        """For every term, the sum of the cells that contain it."""
        return (self._high @ cells.reshape(self._shape) @ self._low.T).ravel()

    def _model(self, n: np.ndarray, terms: np.ndarray, lambdas: np.ndarray) -> LogLinear:
        effects = np.zeros(len(n))
        effects[terms] = lambdas
        log_prior = log_softmax((self._high.T @ effects.reshape(self._shape) @ self._low).ravel())
        return LogLinear(terms, lambdas, np.exp(log_prior), float(n @ log_prior))

    def fit(self, n: np.ndarray, terms: np.ndarray, start: np.ndarray) -> LogLinear:
        """Maximum likelihood for the positive counts n, by Newton's method."""
        observed = self._margins(n / n.sum())[terms]
        model = self._model(n, terms, start)
        for _ in range(MAX_NEWTON_STEPS):
            margins = self._margins(model.prior)
            score = observed - margins[terms]
            step = np.linalg.solve(_information(margins, terms), score)
            if n.sum() * (step @ score) < TOLERANCE:
                break
            for halvings in range(MAX_HALVINGS):
                trial = self._model(n, terms, model.lambdas + step / 2**halvings)
                if trial.log_likelihood > model.log_likelihood:
                    model = trial
                    break
            else:
                break
        return model

    def select(self, n: np.ndarray) -> LogLinear:
        """Start from independence and add the best interaction for as long as BIC falls."""
        model = self.fit(n, self.main_effects, np.zeros(len(self.main_effects)))
        while len(model.terms) < min(MAX_TERMS, len(n) - 1):
            start = np.append(model.lambdas, 0)
            larger = [self.fit(n, np.append(model.terms, term), start) for term in self._shortlist(n, model)]
            best = max(larger, key=lambda candidate: candidate.log_likelihood)
            if 2 * (best.log_likelihood - model.log_likelihood) <= np.log(n.sum()):
                break
            model = best
        return model

    def _shortlist(self, n: np.ndarray, model: LogLinear) -> np.ndarray:
        """Of the terms whose sub-terms are all present, those with the largest score statistics."""
        present = np.isin(np.arange(len(n)), model.terms)
        absent = np.flatnonzero(~present)[1:]
        parents = absent[:, None] & ~self.main_effects
        candidates = absent[(present[parents] | (parents == absent[:, None])).all(axis=1)]
        margins = self._margins(model.prior)
        cross = _covariance(margins, model.terms, candidates)
        explained = (cross * np.linalg.solve(_information(margins, model.terms), cross)).sum(axis=0)
        expected = margins[candidates]
        variance = np.maximum(expected * (1 - expected) - explained, RIDGE)
        statistic = (self._margins(n / n.sum())[candidates] - expected) ** 2 / variance
        return candidates[np.argsort(-statistic, kind="stable")[:SHORTLIST]]


def _covariance(margins: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return margins[rows[:, None] | columns] - np.outer(margins[rows], margins[columns])


def _information(margins: np.ndarray, terms: np.ndarray) -> np.ndarray:
    return _covariance(margins, terms, terms) + RIDGE * np.eye(len(terms))
