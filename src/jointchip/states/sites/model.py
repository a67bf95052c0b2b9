"""A site's strength is shared by the lines, and each line has a gain of its own.

So a shallow line expects few reads at a weak site, and finding few there is no evidence of a difference.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit, stdtr

from jointchip.states.patterns.prior import EVERYWHERE, Evidence, PatternPrior
from jointchip.states.sites.likelihood import LOG_AMOUNTS, Likelihoods

LOG_STRENGTHS = np.arange(-2.4, 4.9, 0.3)  # relative to a typical site
_EDGES = (LOG_AMOUNTS[1:] + LOG_AMOUNTS[:-1]) / 2


def amount_chances(expected: np.ndarray, spread: float, freedom: float) -> np.ndarray:
    """AMOUNTS × `expected` log amounts: Student's t about each."""
    below = stdtr(freedom, (_EDGES[:, None] - expected) / spread)
    return np.diff(below, axis=0, prepend=0, append=1) + 1e-15


@dataclass(frozen=True)
class Model:
    log_gains: np.ndarray  # for each line
    gain_errors: np.ndarray  # their posterior standard deviations
    spread: float  # of a bound line's log amount about log gain + log strength
    freedom: float  # its degrees of freedom; with few, a site may be far stronger in one line than in another
    strengths: np.ndarray  # 2 × LOG_STRENGTHS: of sites that are bound everywhere, and of mixed ones
    prior: PatternPrior

    def on(self, seen: Likelihoods) -> np.ndarray:
        """Lines × sites × strengths: the likelihood if the line is bound."""
        chances = [
            amount_chances(gain + LOG_STRENGTHS, np.hypot(self.spread, error), self.freedom)
            for gain, error in zip(self.log_gains, self.gain_errors, strict=True)
        ]
        return seen.on @ np.array(chances)

    def evidence(self, seen: Likelihoods, *, all_real: bool = True) -> tuple[Evidence, float]:
        """And the log of the factor that was taken out of its weights.

        Unless `all_real`, the lines' own posteriors say how likely each site is to be real.
        """
        on, off = self.on(seen), seen.off[:, :, None]
        lines, sites, atoms = on.shape
        log_weight = np.full((3, sites, atoms), -np.inf)
        log_weight[EVERYWHERE:] = np.log(self.strengths)[:, None] + [
            np.log(part).sum(axis=0) for part in (on, on + off)
        ]
        if not all_real:
            log_weight[0, :, 0] = self._log_nowhere(seen, on)
        scale = log_weight.max(axis=(0, 2))
        weight = np.exp(log_weight - scale[:, None]).reshape(3, -1)
        p = (on / (on + off)).reshape(lines, -1)
        return Evidence(np.arange(sites + 1) * atoms, weight, p, np.zeros(sites)), scale.sum()

    @property
    def real_groups(self) -> np.ndarray:
        """The shares of real sites that are bound everywhere, and that are mixed."""
        return self.prior.groups[EVERYWHERE:] / self.prior.groups[EVERYWHERE:].sum()

    @property
    def even(self) -> PatternPrior:
        """The prior for evidence that holds each site's own odds of being real."""
        return replace(self.prior, groups=np.append(1, self.real_groups) / 2)

    def _log_nowhere(self, seen: Likelihoods, on: np.ndarray) -> np.ndarray:
        """The weight of a site being bound nowhere, which only the lines' own fits know.

        Each line gives an estimate: its own odds, times the evidence of the other lines given its reads. They are
        averaged over the lines that found the site, because the surest of many lines is also the luckiest.
        """
        everywhere, mixed = self.real_groups[:, None] * self.strengths
        bound = everywhere + np.outer(self.prior.weights @ self.prior.pi, mixed)
        alone, log_off = np.einsum("kis,ks->ki", on, bound), np.log(seen.off)
        # Without a site, the other lines show their own noise or a bump that all share.
        others = np.maximum(log_off.sum(axis=0) - log_off, seen.shared)
        return np.average(others + np.log(alone) - logit(seen.own), axis=0, weights=seen.own)
