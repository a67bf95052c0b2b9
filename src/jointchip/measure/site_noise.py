"""How uneven a library's background is over the width of a site, and what controls say of each place."""

import numpy as np
from scipy.special import gammaln, softmax

# Sites are picked for their reads, so their background is never as even as the smoothest library's.
_SPREADS = np.geomspace(0.3, 2, 10)
_LOG_FACTORS = np.arange(0, 5.3, 0.25)  # by which a place's background may be raised
_FITTED_SITES = 4000
_ROUNDS = 30


def log_negative_binomial(count: np.ndarray, mean: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Without the factorial of the count. The variance is mean + mean² / size."""
    ways = gammaln(count + size) - gammaln(size)
    return ways + count * np.log(mean / (mean + size)) - size * np.log1p(mean / size)


def background_spread(seen: np.ndarray, due: np.ndarray) -> float:
    """The noise beyond Poisson in stretches without a site, as a share of the background: its posterior mean."""
    log = log_negative_binomial(seen[:, None], due[:, None], _SPREADS**-2).sum(axis=0)
    return float(softmax(log) @ _SPREADS)


def control_excess(seen: np.ndarray, due: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The factor by which each site's background is raised, and the variance of its logarithm.

    How common each factor is, is learnt from all sites. So a read or two too many count for little, while a
    hot spot gets its full height.
    """
    chances = softmax(np.outer(seen, _LOG_FACTORS) - np.outer(due, np.exp(_LOG_FACTORS)), axis=1)
    start = softmax(-2 * _LOG_FACTORS)  # counts as one site
    prior, fitted = start, chances[:: 1 + len(seen) // _FITTED_SITES]
    for _ in range(_ROUNDS):
        prior = (prior * (1 / (fitted @ prior) @ fitted) + start) / (len(fitted) + 1)
    posterior = chances * prior / (chances @ prior)[:, None]
    mean = posterior @ _LOG_FACTORS
    return np.exp(mean), posterior @ _LOG_FACTORS**2 - mean**2
