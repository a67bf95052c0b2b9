"""Fits the correlated model to one antibody's counts, and sets the failed libraries aside."""

import numpy as np
import pandas as pd

from jointchip.measure.measurements import Measurements
from jointchip.states.counts import screening
from jointchip.states.counts.bias import design_of
from jointchip.states.counts.fitting import Fit
from jointchip.states.counts.likelihood import with_groups
from jointchip.states.counts.parameters import library_means, spreads
from jointchip.states.interface import Emissions, ModelFit, Summary

_LEAST_GAP = np.log(1.4)  # less than an input's own preference for open chromatin
_LEAST_GAP_SHARE = 0.2  # of the better libraries' gap
_LEAST_WEAK_GAP_SHARE = 0.25  # of the best library's gap, for one whose states overlap widely
_PLAIN_SEPARATION = 2.3  # from here on the two states show as two modes, and need no test
_PLAIN_SHARE = 0.7  # marked; above it, the unmarked state may be no more than the lower tail
_LEAST_GAIN = 10.0  # in log likelihood, over a model without marks
_WEAK_SEPARATION = 1.5


def fit_counts(data: Measurements) -> ModelFit:
    chromosome = data.units["chrom"].to_numpy(object, na_value="") if "chrom" in data.units else None
    design = design_of(data)
    ordinary = screening.ordinary_genes(data, design)
    first = Fit(design, ordinary, chromosome)
    first.improve_counts()
    libraries = _library_table(first, data.samples)
    good = ~_failed(first)
    final = first
    while good.any():
        if not good.all():
            final = Fit(design.of_libraries(good), ordinary, chromosome)
            final.improve_counts()
        final.finish()
        libraries.loc[good] = _library_table(final, np.array(data.samples)[good]).set_index(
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
    alone = "the line's results are empty" if good.any() else "no gene is called"
    outcome = np.where(has_replicate, "its replicates stand for the line", alone)
    notes = {"ok": "", "weak": "Marked and unmarked genes overlap widely, so this library counts for little."}
    failure = "It shows no enriched group of genes, and was left out; {}."
    note = [notes.get(state, failure.format(result)) for state, result in zip(status, outcome, strict=True)]
    return libraries[["sample", "separation"]].assign(status=status, note=note)


def _results(
    data: Measurements, first: Fit, final: Fit, good: np.ndarray, libraries: pd.DataFrame
) -> ModelFit:
    compared, means = good @ data.membership, library_means(first.parameters, first.design)
    single = np.zeros((len(data.units), 0))
    joint: Emissions | Summary = Summary.of_independent(single)
    if good.any():
        means[..., good] = library_means(final.parameters, final.design)
        single = final.single_line_posteriors() * final.known
        prior = with_groups(final.prior, final.parameters)
        joint = Emissions(final.evidence(final.pooled, bounded=True), prior, present=final.known)
    libraries.insert(1, "cell_line", np.array(data.lines, dtype=object)[data.line_of])
    verdicts = _verdicts(libraries, good, compared[data.line_of])
    return ModelFit(verdicts, libraries.drop(columns="separation"), compared, single, joint, *means)
