"""Each item's posteriors and most probable pattern, and the table of common patterns."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from jointchip.calls import pattern_text
from jointchip.states.patterns.prior import MIXED, Evidence, PatternPrior, Posterior

_LISTED = 64
_ALL_PATTERNS_UP_TO = 10  # lines
_TINY = 1e-300


@dataclass(frozen=True)
class Summary:
    marked: np.ndarray  # items × lines
    differential: np.ndarray
    pattern: np.ndarray
    pattern_posterior: np.ndarray
    listed: np.ndarray  # the common patterns
    listed_prior: np.ndarray
    listed_items: np.ndarray  # how many items are expected to have each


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


def _summarise(evidence: Evidence, known: np.ndarray, prior: PatternPrior, listed: np.ndarray) -> Summary:
    posterior = Posterior(evidence, prior)
    uniform = posterior.of_uniform_patterns()
    marked = np.clip(posterior.marked(), 0, 1)
    # An item's best pattern is a common one or, failing that, what it would be if it were differential.
    own = (marked - uniform[1] > 0.5 * (1 - uniform.sum(axis=0))).T
    off = np.log(np.maximum(1 - evidence.p, _TINY))
    odds = np.log(np.maximum(evidence.p, _TINY)) - off
    log_factors = np.vstack([listed @ odds, (evidence.spread(own.T) * odds).sum(axis=0)]) + off.sum(axis=0)
    priors = np.vstack([np.outer(prior.when_mixed(listed), np.ones(len(own))), prior.when_mixed(own)])
    chances = priors * evidence.summed(np.exp(log_factors) * evidence.weight[MIXED])
    chances *= posterior.group_prior[MIXED] / posterior.likelihood
    within = prior.within_groups(listed).T
    chances[:-1] += within[:, :MIXED] @ posterior.groups[:MIXED]
    # A line without data on an item cannot make it differential.
    differential = np.clip(1 - posterior.of_uniform_patterns(known).sum(axis=0), 0, 1) * (
        known.sum(axis=1) > 1
    )
    best = chances.argmax(axis=0)
    return Summary(
        marked=marked.T,
        differential=differential,
        pattern=np.where((best == len(listed))[:, None], own, listed[np.minimum(best, len(listed) - 1)]),
        pattern_posterior=np.minimum(chances.max(axis=0), 1),
        listed=listed,
        listed_prior=within @ posterior.group_prior.sum(axis=1),
        listed_items=chances[:-1].sum(axis=1),
    )


def summarise(chunks: Iterable[Evidence], known: np.ndarray, prior: PatternPrior) -> Summary:
    """`known` is items × lines, false where a line has no data on an item."""
    listed, done, parts = _common_patterns(prior), 0, []
    for evidence in chunks:
        parts.append(_summarise(evidence, known[done : done + len(evidence.tilt)], prior, listed))
        done += len(evidence.tilt)
    by_item = ("marked", "differential", "pattern", "pattern_posterior")
    return Summary(
        **{name: np.concatenate([getattr(part, name) for part in parts]) for name in by_item},
        listed=listed,
        listed_prior=np.sum([part.listed_prior for part in parts], axis=0) / done,
        listed_items=np.sum([part.listed_items for part in parts], axis=0),
    )


def pattern_table(patterns: np.ndarray, prior: np.ndarray, expected: np.ndarray) -> pd.DataFrame:
    """The patterns that at least half an item is expected to have, most common first."""
    table = pd.DataFrame({"pattern": pattern_text(patterns), "prior": prior, "expected_genes": expected})
    return table[expected >= 0.5].sort_values(
        "expected_genes", ascending=False, kind="stable", ignore_index=True
    )
