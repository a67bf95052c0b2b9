"""Averages the posteriors over where the border between marked and unmarked genes may lie.

Few genes leave that open: an unmarked state with a longer upper tail explains them about as well as a larger marked share.
"""

import copy

import numpy as np

from jointchip.states.counts.fitting import Fit
from jointchip.states.patterns.prior import TILT, Evidence, Posterior

_FEW_GENES = 3000  # more settle the border
_DOUBT = 26  # over the root of the genes, in log odds of being marked: 1 for 700 genes


def plausible_fits(best: Fit) -> list[Fit]:
    """With few genes, also the best fits with a smaller and with a larger marked share."""
    fits = [best]
    if len(best.fitted) < _FEW_GENES and not best.prior.somewhere:
        doubt, found = min(_DOUBT / np.sqrt(len(best.fitted)), 1), best.parameters
        for step in (-doubt, doubt):
            fit = copy.copy(best)
            fit.parameters = found._replace(log_groups=found.log_groups + step * TILT)
            fit.improve_counts(held=("log_groups",))
            fits.append(fit)
    return fits


def averaged(posteriors: list[Posterior]) -> Evidence:
    """Evidence that gives, under the first one's prior, the mean of the posteriors.

    Their priors may differ only in the groups' weights.
    """
    first = posteriors[0]
    scaled = [
        part.evidence.weight * part.evidence.spread(part.group_prior / first.group_prior / part.likelihood)
        for part in posteriors
    ]
    items = np.concatenate([part.evidence.spread(np.arange(len(first.likelihood))) for part in posteriors])
    order = np.argsort(items, kind="stable")
    weight, p = (
        np.take(np.hstack(values), order, axis=1)
        for values in (scaled, [part.evidence.p for part in posteriors])
    )
    return Evidence(np.append(0, np.cumsum(np.bincount(items))), weight, p, first.evidence.tilt)
