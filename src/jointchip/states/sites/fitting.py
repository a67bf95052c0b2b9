"""Learns the model. Parameters get their posterior means, so that a few sites do not pass for certainty."""

from dataclasses import replace
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit, log_expit, logit, softmax

from jointchip.states.patterns.learning import learn_prior
from jointchip.states.patterns.prior import EVERYWHERE, MIXED, PatternPrior, Posterior
from jointchip.states.sites.likelihood import Likelihoods
from jointchip.states.sites.model import LOG_STRENGTHS, Model, amount_chances

_ROUNDS = 6
_SURE = 0.8  # posterior
_LEAST_RATIO = 1e-9  # of a line's likelihoods, unbound to bound
_STEP = 0.15  # half of that between strengths
_LOG_GAINS = np.arange(-7.5, 1.6, _STEP)
_LOG_ODDS = np.arange(-7, 7.1, 0.5)  # of the share of sites that a line has
_LEVELS, _SLOPES = np.arange(-8, 6, 0.25), np.arange(-2.5, 1.1, 0.25)  # of the log odds of being mixed
_USUAL_SLOPE, _SLOPE_SD = -0.5, 0.7  # against log strength: weak sites are shared less often
_SCATTERS = list(product([0.1, 0.2, 0.35, 0.55, 0.8], [3, 12]))  # spreads and degrees of freedom


def _log_share_prior(log_odds: np.ndarray) -> np.ndarray:
    """Beta(3/2, 1/2) for the share of sites that are shared: three quarters on average, and possibly all."""
    return 1.5 * log_expit(log_odds) + 0.5 * log_expit(-log_odds)


def _line_posterior(
    model: Model, seen: Likelihoods, line: int, bound: np.ndarray, unbound: np.ndarray
) -> tuple[float, float, float]:
    """A line's log gain, its error, and the share of sites that it lacks though the others are sure of it.

    `bound` (sites × strengths) and `unbound` are what the other lines predict of it. Gain and share are weighed
    together, because a weak line with all sites and a strong line with a few have the same number of reads.
    """
    products = _LOG_GAINS[0] + LOG_STRENGTHS[0] + _STEP * np.arange(len(_LOG_GAINS) + 2 * bound.shape[1] - 2)
    on = seen.on[line] @ amount_chances(products, model.spread, model.freedom)
    on = np.einsum("igs,is->ig", sliding_window_view(on, 2 * bound.shape[1] - 1, axis=1)[:, :, ::2], bound)
    off, predicted = (unbound * seen.off[line])[:, None], bound.sum(axis=1)
    scale = np.maximum(on.max(axis=1, keepdims=True), off)
    on, off = (on / scale + 1e-30).astype(np.float32), (off / scale).astype(np.float32)
    now = np.clip(logit(predicted.mean().clip(0, 1)), _LOG_ODDS[0], _LOG_ODDS[-1])
    factors = np.exp(_LOG_ODDS - _LOG_ODDS[abs(_LOG_ODDS - now).argmin()])
    totals = np.outer(factors, predicted) + unbound
    log = np.array([np.log(factor * on + off).sum(axis=0, dtype=float) for factor in factors.tolist()])
    posterior = softmax(log + (_log_share_prior(_LOG_ODDS) - np.log(totals).sum(axis=1))[:, None])
    of_gains, lacking = posterior.sum(axis=0), posterior.sum(axis=1) @ (unbound / totals) - unbound
    gain = of_gains @ _LOG_GAINS
    return gain, np.sqrt(of_gains @ (_LOG_GAINS - gain) ** 2), np.mean(lacking * (predicted > _SURE))


def _line_posteriors(model: Model, seen: Likelihoods) -> np.ndarray:
    """3 × lines."""
    # No line is so sure here that rounding would lose what the others say of it.
    on = model.on(seen)
    tempered = seen._replace(off=np.maximum(seen.off, _LEAST_RATIO * on.max(axis=2)))
    posterior = Posterior(model.evidence(tempered)[0], model.prior)
    marked = (posterior.mixed_marks() + posterior.atoms[EVERYWHERE]).reshape(on.shape)
    # Dividing by the line's own likelihood leaves the others'.
    bound, unbound = marked / on, np.maximum(1 - marked.sum(axis=2), 1e-15) / tempered.off
    total = bound.sum(axis=2) + unbound
    bound, unbound = bound / total[:, :, None], unbound / total
    return np.transpose([_line_posterior(model, seen, k, bound[k], unbound[k]) for k in range(len(on))])


def _with_strengths(model: Model, seen: Likelihoods) -> Model:
    """Learns how strong sites are, and a logistic curve for the share of mixed ones at each strength."""
    posterior = Posterior(model.evidence(seen)[0], model.prior)
    atoms = posterior.atoms[EVERYWHERE:].reshape(2, -1, len(LOG_STRENGTHS))
    strengths = gaussian_filter1d(atoms.sum(axis=(0, 1)), 0.7) + 0.05
    strengths /= strengths.sum()
    likelihood = atoms * (strengths / model.strengths / model.real_groups[:, None])[:, None]
    level, slope = (grid.ravel() for grid in np.meshgrid(_LEVELS, _SLOPES))
    log_odds = level + np.outer(LOG_STRENGTHS, slope)
    shares = expit([-log_odds, log_odds])
    log = np.log(np.hstack(list(likelihood)) @ np.vstack(list(shares))).sum(axis=0)
    log += _log_share_prior(-level) - 0.5 * ((slope - _USUAL_SLOPE) / _SLOPE_SD) ** 2
    joint = shares @ softmax(log) * strengths
    groups = joint.sum(axis=1)
    prior = replace(model.prior, groups=np.append(1e-6, groups))
    return replace(model, strengths=joint / groups[:, None], prior=prior)


def _with_scatter(model: Model, seen: Likelihoods) -> Model:
    def log_likelihood(spread: float, freedom: float) -> float:
        evidence, scale = replace(model, spread=spread, freedom=freedom).evidence(seen)
        return np.log(Posterior(evidence, model.prior).likelihood).sum() + scale

    posterior = softmax([log_likelihood(*scatter) for scatter in _SCATTERS])
    spread, freedom = np.exp(posterior @ np.log(_SCATTERS))
    return replace(model, spread=spread, freedom=freedom)


def _with_losses(prior: PatternPrior, lacking: np.ndarray, sites: int) -> PatternPrior:
    """Adds a class for each line that may lack sites which all others have, as far as its data leave that open.

    Otherwise a line that shows next to nothing would be bound wherever the others are.
    """
    lines = np.flatnonzero(lacking * sites > 1)
    moved = lacking[lines] / max(1, 2 * lacking[lines].sum()) * prior.groups[EVERYWHERE]
    weights = np.append(prior.weights * prior.groups[MIXED], moved)
    groups = prior.groups + moved.sum() * np.array([0, -1, 1])
    pi = np.vstack([prior.pi, np.clip(1 - np.eye(len(lacking))[lines], 1e-3, 1 - 1e-3)])
    return PatternPrior(groups, weights / weights.sum(), pi, prior.general)


def _drawn(chance: np.ndarray) -> np.ndarray:
    """Takes each entry with its chance, by systematic sampling."""
    return np.flatnonzero(np.diff(np.floor(np.cumsum(chance) + 0.5), prepend=0))


def fit(pool: Likelihoods) -> Model:
    """Starts on the sites that one line is sure of. Those favour differences, so the model then picks its own."""
    real, lines = pool.own.max(axis=0), len(pool.own)
    seen = pool.of_sites(np.flatnonzero(real >= min(_SURE, real.max())))
    strengths = np.tile(softmax(-0.5 * LOG_STRENGTHS**2), (2, 1))
    model = Model(np.zeros(lines), np.ones(lines), 0.35, 5, strengths, PatternPrior.vague(lines, mixed=0.3))
    for done in range(_ROUNDS):
        gains, errors, _ = _line_posteriors(model, seen)
        if done:  # Lines move towards each other at once, and with whole steps two would swap places.
            gains += (model.log_gains - gains) / lines
        model = replace(model, log_gains=gains, gain_errors=errors)
        model = replace(model, prior=learn_prior([model.evidence(seen)[0]], model.prior, seen.own.shape[1]))
        model = _with_strengths(model, seen)
        if done in (1, 3):
            model = _with_scatter(model, seen)
            nowhere = Posterior(model.evidence(pool, all_real=False)[0], model.even).of_uniform_patterns()[0]
            drawn = _drawn(1 - nowhere)
            seen = pool.of_sites(drawn) if len(drawn) else seen
    lacking = _line_posteriors(model, seen)[2]
    return replace(model, prior=_with_losses(model.prior, lacking, seen.own.shape[1]))
