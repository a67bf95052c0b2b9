"""Which lines each site is bound in. Its strength s is shared by the lines, and each source has a gain of its own.

So a shallow line expects few reads at a weak site, and finding few there is no evidence of a difference.
"""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit, gammaln, logit, logsumexp

from jointchip.measure.measurements import Measurements, SiteDetails
from jointchip.states.interface import Emissions, ModelFit, Summary
from jointchip.states.patterns.learning import learn_prior
from jointchip.states.patterns.prior import EVERYWHERE, Evidence, PatternPrior, Posterior

STRENGTH = np.exp(np.arange(-2.4, 4.9, 0.3))  # relative to a typical site
# Of a bound site's signal around its expectation, as a share of it.
_SPREADS = np.array([0.25, 0.3, 0.37, 0.5, 0.7])
_BACKGROUND_SPREAD = 0.3
_FREAK = 1e-7  # the likelihood of a value that neither state explains
_FITTED_CELLS, _CHUNK_CELLS = 20_000, 60_000  # sites × sources
_ROUNDS = 8
_SURE = 0.8  # posterior


def _details(data: Measurements) -> SiteDetails:
    assert data.sites is not None
    return data.sites


def _background(data: Measurements, source: int) -> np.ndarray:
    """NaN where the source has no data."""
    assert data.background is not None
    return np.where(data.measured[:, source], data.background[:, source], np.nan)


def _log_density(data: Measurements, source: int, signal: np.ndarray, spread: float) -> np.ndarray:
    """Sites × values of the expected `signal`, up to a constant. 0 where the source has no data."""
    details, value, background = _details(data), data.values[:, [source]], _background(data, source)[:, None]
    mean = background + signal
    if details.is_array[source]:
        variance = details.variance[:, [source]] + (spread * signal) ** 2
        return np.nan_to_num(-0.5 * ((value - mean) ** 2 / variance + np.log(variance)))
    size = mean**2 / ((_BACKGROUND_SPREAD * background) ** 2 + (spread * signal) ** 2)
    ways = gammaln(value + size) - gammaln(size) - gammaln(value + 1)
    log = ways + value * np.log(mean / (mean + size)) + size * np.log(size / (mean + size))
    # Given their number, a site's reads lie nearer to the summit than those of the background.
    shape = details.shape[source]
    density = shape / (details.widths[:, source] @ shape + 1e-9)[:, None]
    for reads, own in zip(details.rings[:, source].T, density.T, strict=True):
        log += reads[:, None] * np.log((background + signal * own[:, None]) / mean)
    return np.nan_to_num(log)


def _excess(data: Measurements, source: int) -> np.ndarray:
    return data.values[:, source] - _background(data, source)


def _response(data: Measurements, source: int) -> np.ndarray:
    # A log ratio grows more slowly than a count.
    return np.sqrt(STRENGTH) if data.is_array[source] else STRENGTH


@dataclass(frozen=True)
class Model:
    gains: np.ndarray  # for each source
    spread: float
    strengths: np.ndarray  # the prior over STRENGTH
    prior: PatternPrior

    def evidence(self, data: Measurements, *, all_real: bool = True) -> tuple[Evidence, float]:
        """And the log of the factor that was taken out of its weights.

        Unless `all_real`, the lines' own posteriors say how likely each site is to be real.
        """
        sites, lines = len(data.units), len(data.lines)
        off, on = np.zeros((lines, sites, 1)), np.zeros((lines, sites, len(STRENGTH)))
        for source, (line, gain) in enumerate(zip(data.line_of, self.gains, strict=True)):
            unbound = _log_density(data, source, np.zeros(1), self.spread)
            off[line] += unbound
            on[line] += np.logaddexp(
                _log_density(data, source, gain * _response(data, source), self.spread),
                unbound + np.log(_FREAK),
            )
        own = _details(data).own_posterior
        nowhere = np.full((sites, 1), -np.inf) if all_real else self._log_nowhere(off, on, own)
        log_weight = np.stack(np.broadcast_arrays(nowhere, on.sum(axis=0), np.logaddexp(on, off).sum(axis=0)))
        log_weight += np.log(self.strengths)
        scale = log_weight.max(axis=(0, 2))
        weight = np.exp(log_weight - scale[:, None]).reshape(3, -1)
        offsets = np.arange(sites + 1) * len(STRENGTH)
        return Evidence(offsets, weight, expit(on - off).reshape(lines, -1), np.zeros(sites)), scale.sum()

    def _log_nowhere(self, off: np.ndarray, on: np.ndarray, own: np.ndarray) -> np.ndarray:
        """Only the lines' own fits know how many places are no site. So the weight of being bound nowhere is set
        such that a site's best line, taken alone, gets its own posterior back. The other lines then add theirs."""
        best, site = own.argmax(axis=1), np.arange(len(own))
        groups = self.prior.groups[EVERYWHERE:] / self.prior.groups[EVERYWHERE:].sum()
        share = groups[0] + groups[1] * self.prior.weights @ self.prior.pi
        alone = logsumexp((on - off)[best, site], b=self.strengths, axis=1) + np.log(share[best])
        return off.sum(axis=0) + (alone - logit(np.clip(own[site, best], 1e-12, 1 - 1e-12)))[:, None]

    def chunks(self, data: Measurements) -> Iterator[Evidence]:
        for part in np.array_split(np.arange(len(data.units)), 1 + data.values.size // _CHUNK_CELLS):
            yield self.evidence(data.of_units(part), all_real=False)[0]

    @property
    def even(self) -> PatternPrior:
        """The prior for evidence that holds each site's own odds of being real."""
        real = self.prior.groups[EVERYWHERE:]
        return dataclasses.replace(self.prior, groups=np.append(1, real / real.sum()) / 2)

    def log_likelihood(self, data: Measurements) -> float:
        evidence, scale = self.evidence(data)
        return np.log(Posterior(evidence, self.prior).likelihood).sum() + scale

    def improved(self, data: Measurements) -> "Model":
        evidence = self.evidence(data)[0]
        prior = learn_prior([evidence], self.prior, len(evidence.tilt))
        posterior = Posterior(evidence, prior)
        bound = (posterior.mixed_marks() + posterior.atoms[EVERYWHERE]).reshape(
            len(evidence.p), -1, len(STRENGTH)
        )
        gains = [
            _gain(data, source, bound[line], gain)
            for source, (line, gain) in enumerate(zip(data.line_of, self.gains, strict=True))
        ]
        strengths = (
            gaussian_filter1d(posterior.atoms.sum(axis=0).reshape(-1, len(STRENGTH)).sum(axis=0), 0.7) + 0.05
        )
        return Model(np.array(gains), self.spread, strengths / strengths.sum(), prior)


def _gain(data: Measurements, source: int, bound: np.ndarray, gain: float) -> float:
    """Weighted least squares of the excess on the strength; `bound` is the posterior of each site and strength."""
    excess, response = _excess(data, source), _response(data, source)
    seen = ~np.isnan(excess)
    is_counted = not data.is_array[source]
    noise = _background(data, source) if is_counted else _details(data).variance[:, source]
    signal = gain * response
    weight = bound[seen] * response / (noise[seen, None] + is_counted * signal + 0.15 * signal**2)
    return max(excess[seen] @ weight.sum(axis=1) / (weight.sum(axis=0) @ response + 1e-12), 1e-6)


def _drawn(chance: np.ndarray) -> np.ndarray:
    """Takes each entry with its chance, by systematic sampling."""
    return np.flatnonzero(np.diff(np.floor(np.cumsum(chance) + 0.5), prepend=0))


def _fit(data: Measurements) -> Model:
    """Starts on the sites that one line is sure of. Those favour differences, so the model then picks its own."""
    real, sources = _details(data).own_posterior.max(axis=1), len(data.samples)
    pool = np.arange(0, len(real), 1 + int(real.sum()) // max(_FITTED_CELLS // sources, 1500))
    real, data = real[pool], data.of_units(pool)
    chosen = np.flatnonzero(real >= min(_SURE, real.max()))
    gains = [
        np.quantile(np.append(excess[~np.isnan(excess)], 0), 0.8) / 1.7
        for excess in (_excess(data, source)[chosen] for source in range(sources))
    ]
    strengths = np.exp(-0.5 * np.log(STRENGTH) ** 2)
    prior = PatternPrior.vague(len(data.lines), mixed=0.3)
    model = Model(np.maximum(gains, 1e-3), 0.5, strengths / strengths.sum(), prior)
    for done in range(_ROUNDS):
        fitted = data.of_units(chosen)
        model = model.improved(fitted)
        if done % 4 == 2:
            rivals = [dataclasses.replace(model, spread=spread) for spread in _SPREADS]
            model = max(rivals, key=lambda rival: rival.log_likelihood(fitted))
            nowhere = [Posterior(part, model.even).of_uniform_patterns()[0] for part in model.chunks(data)]
            drawn = _drawn(1 - np.concatenate(nowhere))
            chosen = drawn if len(drawn) else chosen
    return model


def fit_strengths(data: Measurements) -> ModelFit:
    own, fits = _details(data).own_posterior, pd.DataFrame({"sample": data.samples})
    libraries = fits.assign(separation=np.nan, status="ok", note="")
    every_line = np.ones(len(data.lines), bool)
    if len(data.lines) == 1 or not len(own):
        return ModelFit(libraries, fits, every_line, own, Summary.of_independent(own))
    model = _fit(data)
    fits = fits.assign(gain=model.gains, spread=model.spread)
    return ModelFit(libraries, fits, every_line, own, Emissions(model.chunks(data), model.even))
