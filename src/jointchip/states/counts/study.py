"""Fits one antibody's libraries, sets the failed ones aside, and gathers the results."""

import logging

import numpy as np
import pandas as pd

from jointchip.measure.measurements import GeneData, JointFit
from jointchip.states.counts import screening
from jointchip.states.counts.bias import design_of
from jointchip.states.counts.fitting import Fit
from jointchip.states.counts.likelihood import with_groups
from jointchip.states.counts.parameters import spreads
from jointchip.states.patterns.summary import pattern_table, summarise

log = logging.getLogger(__name__)

_LEAST_GAP = np.log(1.4)  # less than an input's own preference for open chromatin
_LEAST_GAP_SHARE = 0.2  # of the better libraries' gap
_LEAST_WEAK_GAP_SHARE = 0.25  # of the best library's gap, for one whose states overlap widely
_PLAIN_SEPARATION = 2.3  # from here on the two states show as two modes, and need no test
_PLAIN_SHARE = 0.7  # marked; above it, the unmarked state may be no more than the lower tail
_LEAST_GAIN = 10.0  # in log likelihood, over a model without marks
_WEAK_SEPARATION = 1.5


def fit(data: GeneData) -> JointFit:
    data.check()
    design = design_of(data)
    ordinary = screening.ordinary_genes(data, design)
    first = Fit(design, ordinary, data.chromosome)
    first.improve_counts()
    libraries = _library_table(first, data.libraries)
    good = ~_failed(first)
    final = first
    while good.any():
        if not good.all():
            final = Fit(design.of_libraries(good), ordinary, data.chromosome)
            final.improve_counts()
        final.finish()
        libraries.loc[good] = _library_table(final, np.array(data.libraries)[good]).set_index(
            np.flatnonzero(good)
        )
        # Where most libraries have failed, the first fit takes the gene effect for their gap.
        failed = _without_gap(final)
        if not failed.any():
            break
        good[good] = ~failed
    return _results(data, first, final, good, libraries)


def _separation(fit: Fit, *, counting: bool) -> np.ndarray:
    """Each library's gap in standard deviations of its log rate or, with `counting`, of its log count."""
    parameters = fit.parameters
    variance = spreads(parameters)[fit.design.line_of] ** 2 + fit.library_noise[:, None]
    if counting:
        variance = variance + 1 / (np.exp([parameters.depth, parameters.depth + parameters.gap]).T + 0.5)
    return parameters.gap / np.sqrt(variance.mean(axis=1))


def _without_gap(fit: Fit) -> np.ndarray:
    gap = fit.parameters.gap
    overlapping = _separation(fit, counting=False) < _WEAK_SEPARATION
    return (gap < max(_LEAST_GAP, _LEAST_GAP_SHARE * np.quantile(gap, 0.75))) | (
        overlapping & (gap < _LEAST_WEAK_GAP_SHARE * gap.max())
    )


def _failed(fit: Fit) -> np.ndarray:
    failed = _without_gap(fit)
    is_plain = (
        _separation(fit, counting=False).max() >= _PLAIN_SEPARATION and fit.marked_share() <= _PLAIN_SHARE
    )
    if not failed.all() and not is_plain:
        fit.improve_counts()
        fit.choose_shape()
        fit.improve_counts()
        failed |= fit.gain_from_marks() < _LEAST_GAIN
    return failed


def _library_table(fit: Fit, samples: list[str] | np.ndarray) -> pd.DataFrame:
    parameters, line = fit.parameters, fit.design.line_of
    by_state = {"lambda": abs(parameters.loading), "sigma": np.exp(parameters.log_sigma)}
    return pd.DataFrame(
        {
            "sample": samples,
            "separation": _separation(fit, counting=True),
            "background": np.exp(parameters.depth),
            "log2_gap": parameters.gap / np.log(2),
            "replicate_sd": np.sqrt(fit.library_noise),
            **{
                f"{name}_{state}": values[line, z]
                for name, values in by_state.items()
                for z, state in enumerate(("unmarked", "marked"))
            },
            "noise": fit.shape,
            "states": fit.form,
            "genes_fitted": len(fit.fitted),
            "genes_absent": (~fit.known).sum(axis=0)[line],
            "classes": len(fit.prior.pi) - fit.prior.general,
            "log_likelihood": fit.log_likelihood,
            "iterations": fit.iterations,
            "converged": fit.converged,
        }
    )


def _verdicts(libraries: pd.DataFrame, good: np.ndarray, has_replicate: np.ndarray) -> pd.DataFrame:
    status = np.where(good, np.where(libraries["separation"] < _WEAK_SEPARATION, "weak", "ok"), "failed")
    outcome = np.where(
        has_replicate,
        "its replicates stand for the line",
        "the line's posteriors are inferred from the other lines",
    )
    outcome = outcome if good.any() else np.full(len(good), "no gene is called")
    notes = {"ok": "", "weak": "Marked and unmarked genes overlap widely, so this library counts for little."}
    failure = "It shows no enriched group of genes, and was left out; {}."
    note = [notes.get(state, failure.format(result)) for state, result in zip(status, outcome, strict=True)]
    for sample, text in zip(libraries["sample"][~good], np.array(note)[~good], strict=True):
        log.warning("'%s' has failed. %s", sample, text)
    return libraries[["sample", "separation"]].assign(status=status, note=note)


def _results(data: GeneData, first: Fit, final: Fit, good: np.ndarray, libraries: pd.DataFrame) -> JointFit:
    genes, lines = len(data.counts), len(data.lines)
    measured = np.isin(np.arange(lines), data.line_of[good])
    means = screening.library_means(first.parameters, first.design)
    marked, single, pattern = (
        np.zeros((genes, lines)),
        np.zeros((genes, lines)),
        np.zeros((genes, lines), bool),
    )
    differential, pattern_posterior = np.zeros(genes), np.ones(genes)
    patterns = pattern_table(pattern[:1], np.ones(1), np.array([float(genes)]))

    def for_all_lines(values: np.ndarray, typical: np.ndarray) -> np.ndarray:
        """A line whose libraries all failed is taken to be like the others."""
        widened = np.repeat(typical[:, None], lines, axis=1)
        widened[:, measured] = values
        return widened

    if good.any():
        means[..., good] = screening.library_means(final.parameters, final.design)
        prior = with_groups(final.prior, final.parameters)
        summary = summarise(final.evidence(final.pooled, bounded=True), final.known, prior)
        marked = for_all_lines(summary.marked * final.known, summary.marked.mean(axis=1))
        single = for_all_lines(final.single_line_posteriors() * final.known, np.full(genes, marked.mean()))
        pattern = for_all_lines(summary.pattern & final.known, summary.pattern.mean(axis=1) > 0.5)
        differential, pattern_posterior = summary.differential, summary.pattern_posterior
        listed = for_all_lines(summary.listed, summary.listed.mean(axis=1) > 0.5)
        patterns = pattern_table(listed, summary.listed_prior, summary.listed_items)
    used = np.eye(lines)[data.line_of] * (good | ~measured[data.line_of])[:, None]
    libraries.insert(1, "cell_line", np.array(data.lines, dtype=object)[data.line_of])
    return JointFit(
        lines=data.lines,
        marked=marked,
        single=single,
        log2_enrichment=np.log2((data.counts @ used + 0.5) / (means[0] @ used + 0.5)),
        differential=differential,
        pattern=pattern,
        pattern_posterior=pattern_posterior,
        patterns=patterns,
        fits=libraries.drop(columns="separation"),
        libraries=_verdicts(libraries, good, measured[data.line_of]),
        unmarked_mean=means[0],
        marked_mean=means[1],
    )
