"""Which lines each site is bound in. Its strength s is shared by the lines, and each source has a gain of its own.

So a shallow line expects few reads at a weak site, and finding few there is no evidence of a difference.
"""

import dataclasses
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit, gammaln, logit, logsumexp

from jointchip.calls import Posteriors
from jointchip.measure.sites import Ratios, Reads
from jointchip.states.patterns.learning import learn_prior
from jointchip.states.patterns.prior import EVERYWHERE, Evidence, PatternPrior, Posterior
from jointchip.states.patterns.summary import summarise
from jointchip.units.union import Union

log = logging.getLogger(__name__)

Source = Reads | Ratios
STRENGTH = np.exp(np.arange(-2.4, 4.9, 0.3))  # relative to a typical site
# Of a bound site's signal around its expectation, as a share of it.
_SPREADS = np.array([0.25, 0.3, 0.37, 0.5, 0.7])
_BACKGROUND_SPREAD = 0.3
_FREAK = 1e-7  # the likelihood of a value that neither state explains
_FITTED_CELLS, _CHUNK_CELLS = 20_000, 60_000  # sites × sources
_ROUNDS = 8
_SURE = 0.8  # posterior
# A line with less than this share of the sites of a good one has failed. Without a control, hot spots add to its own.
_FAILED, _FAILED_UNCONTROLLED = 0.05, 0.15


def _log_density(source: Source, signal: np.ndarray, spread: float) -> np.ndarray:
    """Sites × values of the expected `signal`, up to a constant. 0 where the source has no data."""
    if isinstance(source, Ratios):
        variance = source.variance[:, None] + (spread * signal) ** 2
        return np.nan_to_num(-0.5 * ((source.mean[:, None] - signal) ** 2 / variance + np.log(variance)))
    count, background = source.count[:, None], source.background[:, None]
    mean = background + signal
    size = mean**2 / ((_BACKGROUND_SPREAD * background) ** 2 + (spread * signal) ** 2)
    shape = gammaln(count + size) - gammaln(size) - gammaln(count + 1)
    log = shape + count * np.log(mean / (mean + size)) + size * np.log(size / (mean + size))
    # Given their number, a site's reads lie nearer to the summit than those of the background.
    density = source.shape / (source.widths @ source.shape + 1e-9)[:, None]
    for reads, own in zip(source.rings.T, density.T, strict=True):
        log += reads[:, None] * np.log((background + signal * own[:, None]) / mean)
    return np.nan_to_num(log)


def _excess(source: Source) -> np.ndarray:
    return source.mean if isinstance(source, Ratios) else source.count - source.background


def _response(source: Source) -> np.ndarray:
    # A log ratio grows more slowly than a count.
    return np.sqrt(STRENGTH) if isinstance(source, Ratios) else STRENGTH


@dataclass(frozen=True)
class _Model:
    line_of: np.ndarray  # for each source
    gains: np.ndarray
    spread: float
    strengths: np.ndarray  # the prior over STRENGTH
    prior: PatternPrior

    def evidence(self, sources: Sequence[Source], own: np.ndarray | None = None) -> tuple[Evidence, float]:
        """And the log of the factor that was taken out of its weights.

        `own` are the lines' own posteriors, sites × lines. Without them every site is taken to be real.
        """
        sites, lines = len(_excess(sources[0])), self.prior.pi.shape[1]
        off, on = np.zeros((lines, sites, 1)), np.zeros((lines, sites, len(STRENGTH)))
        for source, line, gain in zip(sources, self.line_of, self.gains, strict=True):
            unbound = _log_density(source, np.zeros(1), self.spread)
            off[line] += unbound
            on[line] += np.logaddexp(
                _log_density(source, gain * _response(source), self.spread), unbound + np.log(_FREAK)
            )
        nowhere = np.full((sites, 1), -np.inf) if own is None else self._log_nowhere(off, on, own)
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

    def chunks(self, sources: Sequence[Source], own: np.ndarray) -> Iterator[Evidence]:
        for part in np.array_split(np.arange(len(own)), 1 + len(own) * len(sources) // _CHUNK_CELLS):
            yield self.evidence([source.at(part) for source in sources], own[part])[0]

    @property
    def even(self) -> PatternPrior:
        """The prior for evidence that holds each site's own odds of being real."""
        real = self.prior.groups[EVERYWHERE:]
        return dataclasses.replace(self.prior, groups=np.append(1, real / real.sum()) / 2)

    def log_likelihood(self, sources: Sequence[Source]) -> float:
        evidence, scale = self.evidence(sources)
        return np.log(Posterior(evidence, self.prior).likelihood).sum() + scale

    def improved(self, sources: Sequence[Source]) -> "_Model":
        evidence = self.evidence(sources)[0]
        prior = learn_prior([evidence], self.prior, len(evidence.tilt))
        posterior = Posterior(evidence, prior)
        bound = (posterior.mixed_marks() + posterior.atoms[EVERYWHERE]).reshape(
            len(evidence.p), -1, len(STRENGTH)
        )
        gains = [
            _gain(source, bound[line], gain)
            for source, line, gain in zip(sources, self.line_of, self.gains, strict=True)
        ]
        strengths = (
            gaussian_filter1d(posterior.atoms.sum(axis=0).reshape(-1, len(STRENGTH)).sum(axis=0), 0.7) + 0.05
        )
        return _Model(self.line_of, np.array(gains), self.spread, strengths / strengths.sum(), prior)


def _gain(source: Source, bound: np.ndarray, gain: float) -> float:
    """Weighted least squares of the excess on the strength; `bound` is the posterior of each site and strength."""
    excess, response = _excess(source), _response(source)
    seen = ~np.isnan(excess)
    noise = source.variance if isinstance(source, Ratios) else source.background
    signal = gain * response
    weight = (
        bound[seen] * response / (noise[seen, None] + isinstance(source, Reads) * signal + 0.15 * signal**2)
    )
    return max(excess[seen] @ weight.sum(axis=1) / (weight.sum(axis=0) @ response + 1e-12), 1e-6)


def _drawn(chance: np.ndarray) -> np.ndarray:
    """Takes each entry with its chance, by systematic sampling."""
    return np.flatnonzero(np.diff(np.floor(np.cumsum(chance) + 0.5), prepend=0))


def _fit(own: np.ndarray, sources: Sequence[Source], line_of: np.ndarray) -> _Model:
    """Starts on the sites that one line is sure of. Those favour differences, so the model then picks its own."""
    real = own.max(axis=1)
    pool = np.arange(0, len(own), 1 + int(real.sum()) // max(_FITTED_CELLS // len(sources), 1500))
    own, real, sources = own[pool], real[pool], [source.at(pool) for source in sources]
    chosen = np.flatnonzero(real >= min(_SURE, real.max()))
    gains = [
        np.quantile(np.append(excess[~np.isnan(excess)], 0), 0.8) / 1.7
        for excess in (_excess(source)[chosen] for source in sources)
    ]
    strengths = np.exp(-0.5 * np.log(STRENGTH) ** 2)
    prior = PatternPrior.vague(own.shape[1], mixed=0.3)
    model = _Model(line_of, np.maximum(gains, 1e-3), 0.5, strengths / strengths.sum(), prior)
    for done in range(_ROUNDS):
        fitted = [source.at(chosen) for source in sources]
        model = model.improved(fitted)
        if done % 4 == 2:
            rivals = [dataclasses.replace(model, spread=spread) for spread in _SPREADS]
            model = max(rivals, key=lambda rival: rival.log_likelihood(fitted))
            nowhere = [
                Posterior(part, model.even).of_uniform_patterns()[0] for part in model.chunks(sources, own)
            ]
            drawn = _drawn(1 - np.concatenate(nowhere))
            chosen = drawn if len(drawn) else chosen
    return model


def _log2_enrichment(sources: Sequence[Source], sites: int) -> np.ndarray:
    """Of the pooled reads over their background or, without reads, the mean log2 ratio."""
    count, background, ratio, arrays = np.zeros((4, sites))
    for source in sources:
        if isinstance(source, Reads):
            count, background = count + source.count, background + np.nan_to_num(source.background)
        else:
            ratio, arrays = ratio + np.nan_to_num(source.mean), arrays + ~np.isnan(source.mean)
    return np.where(
        background > 0, np.log2((count + 0.5) / (background + 0.5)), ratio / np.where(arrays, arrays, np.nan)
    )


def _working(own: np.ndarray, lines: Sequence[Sequence[Source]]) -> np.ndarray:
    """Which lines show enough sites for the lack of one to mean something."""
    found = np.count_nonzero(own > _SURE, axis=0)
    uncontrolled = [any(isinstance(s, Reads) and not s.controlled for s in sources) for sources in lines]
    return found >= np.where(uncontrolled, _FAILED_UNCONTROLLED, _FAILED) * np.quantile(found, 0.75)


def _blank(source: Source) -> Source:
    column = "mean" if isinstance(source, Ratios) else "background"
    return dataclasses.replace(source, **{column: np.full(len(_excess(source)), np.nan)})  # type: ignore[arg-type]


def compare(union: Union, lines: dict[str, list[Source]]) -> Posteriors:
    real, sites = union.real, len(union.sites)
    enrichment = np.column_stack([_log2_enrichment(sources, sites) for sources in lines.values()])
    if len(lines) == 1 or not sites:
        bound = union.posterior
        sureness = np.maximum(real, 1 - real)
        return Posteriors(list(lines), bound, bound, enrichment, np.zeros(sites), bound > 0.5, sureness)
    working, single = _working(union.posterior, list(lines.values())), union.posterior
    uncompared = [line for line, ok in zip(lines, working, strict=True) if not ok]
    for line in uncompared:
        log.warning(
            "%s has next to none of the other lines' sites, so it was left out of the comparison.", line
        )
    sources = [s if ok else _blank(s) for ok, own in zip(working, lines.values(), strict=True) for s in own]
    model = _fit(
        single * working, sources, np.repeat(np.arange(len(lines)), [len(own) for own in lines.values()])
    )

    known = ~np.isnan(enrichment) & working
    summary = summarise(model.chunks(sources, single * working), known, model.even)
    return Posteriors(
        lines=list(lines),
        marked=np.where(working, summary.marked * known, single),
        single=single,
        log2_enrichment=enrichment,
        differential=summary.differential,
        pattern=summary.pattern & known,
        pattern_posterior=summary.pattern_posterior,
        uncompared=uncompared,
    )
