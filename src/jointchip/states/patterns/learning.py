"""Learns which patterns are common, by EM over the classes of the prior."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from jointchip.states.patterns.prior import MIXED, Evidence, PatternPrior, Posterior

MOST_CLASSES = 16
_ITERATIONS = 200
_TOLERANCE = 0.02  # in log likelihood: far below what would change a call
_SETTLED = 0.02  # items less likely than this to be differential are sampled
_SAMPLED_CELLS = 150_000  # items × lines that EM works on, of each of the two sorts
_SEED_ITEMS = 1500
_PSEUDO_ITEMS = 0.3  # keeps every π and the general classes off zero, so that strong evidence can always win


def learn_prior(chunks: Iterable[Evidence], prior: PatternPrior, items: int) -> PatternPrior:
    """`chunks` hold the evidence of `items` in all. Only the group weights of `prior` are kept, as a start."""
    lines = prior.pi.shape[1]
    if lines == 1:
        return prior
    vague = PatternPrior.vague(lines, prior.groups[1] / prior.groups[:2].sum())
    vague = replace(vague, somewhere=prior.somewhere)
    evidence, count = _sample(chunks, vague, items)
    prior = _with_seed_classes(Posterior(evidence, vague), count)
    previous = -np.inf
    for _ in range(_ITERATIONS):
        posterior = Posterior(evidence, prior)
        current = float(count @ np.log(posterior.likelihood))
        if abs(current - previous) < _TOLERANCE:
            break
        prior, previous = _maximised(posterior, count), current
    return prior


def _sample(chunks: Iterable[Evidence], vague: PatternPrior, items: int) -> tuple[Evidence, np.ndarray]:
    """Most items are plainly the same in all lines, and a regular sample of them says as much as all."""
    room = max(_SAMPLED_CELLS // vague.pi.shape[1], 3000)
    parts, counts = [], []
    for evidence in chunks:
        is_open = Posterior(evidence, vague).of_uniform_patterns().sum(axis=0) < 1 - _SETTLED
        count = np.zeros(len(is_open))
        for sort, most in ((is_open, room), (~is_open, room // 8)):
            members = np.flatnonzero(sort)
            if len(members):
                taken = members[:: 1 + int(sort.mean() * items) // most]
                count[taken] = len(members) / len(taken)
        parts.append(evidence.select(evidence.spread(count > 0)))
        counts.append(count[count > 0])
    return Evidence.joined(parts), np.concatenate(counts)


def _with_seed_classes(posterior: Posterior, count: np.ndarray) -> PatternPrior:
    """Adds a class for each cluster of differential items, the largest first."""
    vague, lines = posterior.prior, len(posterior.evidence.p)
    uniform = posterior.of_uniform_patterns()
    differential = 1 - uniform.sum(axis=0)
    chosen = np.flatnonzero(differential > 0.2)
    chosen = chosen[:: 1 + len(chosen) // _SEED_ITEMS]
    marked = posterior.marked()
    profile = ((marked - uniform[1])[:, chosen] / differential[chosen]).T
    signs = np.where(profile > 0.5, 1.0, -1.0)
    near = (lines - signs @ signs.T) / 2 <= lines // 7
    mass = differential[chosen] * count[chosen] * (abs(signs.sum(axis=1)) < lines)
    seeds: list[np.ndarray] = []
    sizes = []
    while len(seeds) < MOST_CLASSES and (reach := near @ mass).max(initial=0) > _class_cost(lines):
        members = near[np.argmax(reach)] * mass
        seeds.append(np.clip(members @ profile / members.sum(), 0.03, 0.97))
        sizes.append(members.sum())
        mass = mass - members
    weights = np.append(vague.weights * (1 + mass.sum() + 0.2 * sum(sizes)), sizes)
    groups = posterior.groups @ count + 1
    return replace(
        vague, groups=groups / groups.sum(), weights=weights / weights.sum(), pi=np.vstack([vague.pi, *seeds])
    )


def _class_cost(lines: int) -> float:
    """Items that a class forfeits for its parameters, so that chance alone keeps none alive."""
    return 1 + lines / 4


def _maximised(posterior: Posterior, count: np.ndarray) -> PatternPrior:
    prior = posterior.prior
    sizes, marks = posterior.class_counts(count)
    learnt = np.arange(len(sizes)) >= prior.general
    pi = np.where(
        learnt[:, None],
        (marks + _PSEUDO_ITEMS) / ((sizes / prior.allowed)[:, None] + 2 * _PSEUDO_ITEMS),
        prior.pi,
    )
    sizes = np.where(learnt, sizes - _class_cost(pi.shape[1]), sizes + _PSEUDO_ITEMS)
    alive = sizes > 0
    observed = posterior.groups @ count + _PSEUDO_ITEMS
    observed[MIXED] = sizes[alive].sum()
    expected = posterior.group_prior @ count
    groups = prior.groups * np.divide(observed, expected, out=np.ones(3), where=expected > 0)
    return replace(prior, groups=groups / groups.sum(), weights=sizes[alive] / observed[MIXED], pi=pi[alive])
