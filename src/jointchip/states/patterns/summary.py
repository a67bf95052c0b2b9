"""Each item's posteriors and most probable pattern, and how common the patterns are."""

from itertools import product

import numpy as np

from jointchip.states.interface import Emissions, Summary
from jointchip.states.patterns.prior import MIXED, Evidence, PatternPrior, Posterior

_LISTED = 64
_ALL_PATTERNS_UP_TO = 10  # lines
_TINY = 1e-300


def _common_patterns(prior: PatternPrior) -> np.ndarray:
    lines = prior.pi.shape[1]
    if lines <= _ALL_PATTERNS_UP_TO:
        patterns = np.array(list(product([False, True], repeat=lines)))
    else:  # each class's most probable pattern, and those that differ from it in one line
        modes = np.unique(prior.pi > 0.5, axis=0)
        flips = np.eye(lines + 1, lines, dtype=bool)
        patterns = np.unique((modes[:, None] ^ flips).reshape(-1, lines), axis=0)
    within = prior.within_groups(patterns)
    return patterns[np.lexsort((-prior.groups @ within, -within[:2].sum(axis=0)))[:_LISTED]]


def _summarise(
    evidence: Evidence, prior: PatternPrior, listed: np.ndarray, measured: np.ndarray, known: np.ndarray
) -> Summary:
    posterior = Posterior(evidence, prior)
    uniform = posterior.of_uniform_patterns()
    marked = np.clip(posterior.marked(), 0, 1)
    # An item's best pattern is a common one or, failing that, what it would be if it were differential.
    own = (marked - uniform[1] > 0.5 * (1 - uniform.sum(axis=0))).T
    off = np.log(np.maximum(1 - evidence.p, _TINY))
    odds = np.log(np.maximum(evidence.p, _TINY)) - off
    log_factors = np.vstack([listed @ odds, (evidence.spread(own.T) * odds).sum(axis=0)]) + off.sum(axis=0)
    likelihood = evidence.summed(np.exp(log_factors) * evidence.weight[MIXED])
    likelihood *= posterior.group_prior[MIXED] / posterior.likelihood

    def of_listed(lines: np.ndarray | bool, items: np.ndarray | slice) -> np.ndarray:
        """Listed patterns × items: the posterior that these lines are as the pattern says."""
        within = prior.within_groups(listed, lines).T
        return (
            within[:, [MIXED]] * likelihood[:-1, items] + within[:, :MIXED] @ posterior.groups[:MIXED, items]
        )

    chances = np.vstack([of_listed(True, slice(None)), prior.when_mixed(own, known) * likelihood[-1]])
    expected = chances[:-1].copy()
    # A pattern says nothing of a line that did not measure the item, and is 0 in one that lacks it.
    partial = np.flatnonzero(~known.all(axis=1))
    kinds, kind_of = np.unique(known[partial], axis=0, return_inverse=True)
    for kind, lines in enumerate(kinds):
        items = partial[kind_of == kind]
        chances[:-1, items] = of_listed(lines, items)
        lacked = items[measured[items].all(axis=1)]
        expected[:, lacked] = chances[:-1, lacked] * ~(listed & ~lines).any(axis=1, keepdims=True)
    # A line without data on an item cannot make it differential.
    alike = posterior.of_uniform_patterns(known)
    differential = np.clip(1 - alike.sum(axis=0), 0, 1) * (known.sum(axis=1) > 1)
    best = chances.argmax(axis=0)
    return Summary(
        marked=marked.T * known,
        differential=differential,
        pattern=np.where((best == len(listed))[:, None], own, listed[np.minimum(best, len(listed) - 1)])
        & known,
        pattern_posterior=np.minimum(chances.max(axis=0), 1),
        listed=listed,
        listed_prior=prior.within_groups(listed).T @ posterior.group_prior.sum(axis=1),
        listed_units=expected.sum(axis=1),
        anywhere=np.clip(1 - alike[0], 0, 1) * known.any(axis=1),
    )


def summarise(emissions: Emissions, measured: np.ndarray) -> Summary:
    """`measured` is items × lines, false where a line has no data on an item."""
    listed, known = _common_patterns(emissions.prior), measured & emissions.present
    done, parts = 0, []
    for evidence in emissions.evidence:
        items = slice(done, done + len(evidence.tilt))
        parts.append(_summarise(evidence, emissions.prior, listed, measured[items], known[items]))
        done = items.stop
    by_item = ("marked", "differential", "pattern", "pattern_posterior", "anywhere")
    return Summary(
        **{name: np.concatenate([getattr(part, name) for part in parts]) for name in by_item},
        listed=listed,
        listed_prior=np.sum([part.listed_prior for part in parts], axis=0) / done,
        listed_units=np.sum([part.listed_units for part in parts], axis=0),
    )
