"""Empirical Bayes over all 2^K patterns of marking (gene paper, section 2.2).

Pattern number I has line k marked where bit k is set.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from jointchip.states.interface import Summary
from jointchip.states.published.loglinear import LogLinear, Table

# The first table assumes independent lines and is mostly noise; these plain EM steps sharpen it.
SATURATED_ITERATIONS = 20
MAX_ITERATIONS = 3000
MAX_SELECTIONS = 10
# No pattern's expected number of genes may change by more than this share, counting at least one gene.
TOLERANCE = 1e-4
# Spread evenly over the table, so that every estimate exists and no pattern is impossible.
PSEUDO_GENES = 1.0
# Cells of the genes × patterns table that are held at once: 16 MB.
BLOCK_CELLS = 1 << 21


@dataclass(frozen=True)
class Prior:
    model: LogLinear
    iterations: int
    converged: bool


def all_patterns(lines: int) -> np.ndarray:
    return (np.arange(1 << lines)[:, None] >> np.arange(lines) & 1).astype(bool)


def _products(log_odds: np.ndarray) -> np.ndarray:
    """Genes × patterns: the product over lines of each line's odds, scaled to sum to one."""
    table = np.ones((len(log_odds), 1))
    for line in log_odds.T[:, :, None]:
        table = np.hstack([table * expit(-line), table * expit(line)])
    return table


class Likelihood:
    """f_I(y) up to a factor for each gene, kept as two halves so that the full table is never stored."""

    def __init__(self, log_ratio: np.ndarray) -> None:
        half = log_ratio.shape[1] // 2
        self.low, self.high = _products(log_ratio[:, :half]), _products(log_ratio[:, half:])

    def expected_genes(self, prior: np.ndarray) -> np.ndarray:
        square = prior.reshape(self.high.shape[1], -1)
        evidence = np.einsum("ij,ij->i", self.high @ square, self.low)
        return (square * (self.high.T @ (self.low / evidence[:, None]))).ravel()

    def posteriors(self, prior: np.ndarray) -> Summary:
        patterns = all_patterns(len(prior).bit_length() - 1)
        anywhere = patterns.any(axis=1)
        events = 1.0 * np.column_stack([patterns, anywhere, anywhere & ~patterns.all(axis=1)])
        blocks = []
        step = BLOCK_CELLS // len(prior)
        for start in range(0, len(self.low), step):
            high, low = self.high[start : start + step], self.low[start : start + step]
            weight = (high[:, :, None] * low[:, None, :]).reshape(len(low), -1) * prior
            # Both sides are sums of positive terms, so a tiny probability is never lost in a subtraction.
            yes, no = weight @ events, weight @ (1 - events)
            blocks.append((yes / (yes + no), weight.argmax(axis=1), weight.max(axis=1) / weight.sum(axis=1)))
        chance, best, best_chance = (np.concatenate(parts) for parts in zip(*blocks, strict=True))
        return Summary(
            marked=chance[:, :-2],
            anywhere=chance[:, -2],
            differential=chance[:, -1],
            pattern=patterns[best],
            pattern_posterior=best_chance,
            listed=patterns,
            listed_prior=prior,
            listed_units=self.expected_genes(prior),
            always_listed=np.isin(np.arange(len(prior)), best),
        )


def fit_prior(likelihood: Likelihood, marked_shares: np.ndarray) -> Prior:
    """Alternate between choosing the terms and running EM with them, until a choice comes up again."""
    table = Table(len(marked_shares))

    def counts(prior: np.ndarray) -> np.ndarray:
        return likelihood.expected_genes(prior) + PSEUDO_GENES / len(prior)

    n = counts(np.where(all_patterns(len(marked_shares)), marked_shares, 1 - marked_shares).prod(axis=1))
    for _ in range(SATURATED_ITERATIONS):
        n = counts(n / n.sum())

    model, iterations = table.select(n), SATURATED_ITERATIONS
    tried: list[set[int]] = []
    while True:
        tried.append(set(model.terms))
        settled = False
        while not settled and iterations < MAX_ITERATIONS:
            previous, n = n, counts(model.prior)
            model = table.fit(n, model.terms, model.lambdas)
            settled = bool((np.abs(n - previous) < TOLERANCE * np.maximum(n, 1)).all())
            iterations += 1
        if not settled or len(tried) == MAX_SELECTIONS:
            return Prior(model, iterations, converged=False)
        chosen = table.select(n)
        if set(chosen.terms) in tried:
            return Prior(model, iterations, converged=True)
        model = chosen
