"""Whether a mixture explains the counts better than background alone.

The logarithm of background counts is skewed, and lumpy at low depth, so two normal components fit it better
than one even without signal. The fair rival is one negative binomial regression, compared on the counts.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import digamma, expit, gammaln, log_expit, ndtr

from jointchip.states.published.mixture import Design, Mixture

# From wildly overdispersed to Poisson in all but name.
LOG_SIZE_BOUNDS = (-5.0, 12.0)
# One absurd count must not decide the comparison.
MIN_PROBABILITY = 1e-15


def advantage_over_background(
    T: np.ndarray, h: float, b: np.ndarray, design: Design, model: Mixture
) -> float:
    """Log likelihood of the mixture for y = log((T + h) / b), less that of the negative binomial."""
    lower = np.where(T >= 0.5, np.log((T + h - 0.5) / b), -np.inf)
    upper = np.log((T + h + 0.5) / b)
    unmarked = design.X @ model.beta
    mixed = np.zeros(len(T))
    for share, mean in ((1 - model.pi, unmarked), (model.pi, unmarked + model.gap(design))):
        mixed += share * (ndtr((upper - mean) / model.sigma) - ndtr((lower - mean) / model.sigma))
    alone = _negative_binomial(np.rint(T), np.column_stack([design.X, np.log(b) - np.log(b).mean()]))
    return float(np.log(np.maximum(mixed, MIN_PROBABILITY) / np.maximum(alone, MIN_PROBABILITY)).sum())


def _negative_binomial(T: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Each count's probability under the best negative binomial regression on X."""
    values, repeats = np.unique(T, return_counts=True)

    def loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
        size, log_odds = np.exp(theta[0]), X @ theta[1:] - theta[0]
        log_p = log_expit(-log_odds)
        value = repeats @ (gammaln(values + size) - gammaln(size)) + (T + size) @ log_p + T @ log_odds
        slope = T - (T + size) * expit(log_odds)
        by_size = size * (repeats @ (digamma(values + size) - digamma(size)) + log_p.sum()) - slope.sum()
        return -value, -np.append(by_size, slope @ X)

    start = np.append(0, np.linalg.lstsq(X, np.log(T + 0.5))[0])
    bounds = [LOG_SIZE_BOUNDS] + [(None, None)] * X.shape[1]
    theta = minimize(loss, start, jac=True, bounds=bounds, options={"ftol": 1e-12}).x
    size, log_odds = np.exp(theta[0]), X @ theta[1:] - theta[0]
    ways = gammaln(T + size) - gammaln(size) - gammaln(T + 1)
    return np.exp(ways + size * log_expit(-log_odds) + T * log_expit(log_odds))
