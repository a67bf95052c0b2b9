"""Fits the correlated model to one antibody's counts."""

import numpy as np
import pandas as pd

from jointchip.measure.measurements import Measurements
from jointchip.states.counts import screening
from jointchip.states.counts.bias import design_of
from jointchip.states.counts.fitting import Fit
from jointchip.states.counts.likelihood import with_groups
from jointchip.states.counts.parameters import library_means, spreads
from jointchip.states.interface import Emissions, ModelFit

_WEAK_SEPARATION = 1.5  # only for the user's notice: the likelihood weighs the library
_WEAK_NOTE = "Marked and unmarked genes overlap widely, so this library counts for little."


def fit_counts(data: Measurements) -> ModelFit:
    chromosome = data.units["chrom"].to_numpy(object, na_value="") if "chrom" in data.units else None
    design = design_of(data)
    fit = Fit(design, screening.ordinary_genes(data, design), chromosome)
    fit.improve_counts()
    fit.finish()
    prior = with_groups(fit.prior, fit.parameters)
    return ModelFit(
        _separations(fit, data),
        _library_table(fit, data),
        np.ones(len(data.lines), bool),
        fit.single_line_posteriors() * fit.known,
        Emissions(fit.evidence(fit.pooled, bounded=True), prior, present=fit.known),
        *library_means(fit.parameters, fit.design),
    )


def _separations(fit: Fit, data: Measurements) -> pd.DataFrame:
    """Each library's gap in standard deviations of its log count."""
    parameters = fit.parameters
    variance = spreads(parameters)[fit.design.line_of] ** 2 + fit.library_noise[:, None]
    counting = 1 / (np.exp([parameters.depth, parameters.depth + parameters.gap]).T + 0.5)
    separation = parameters.gap / np.sqrt((variance + counting).mean(axis=1))
    is_weak = separation < _WEAK_SEPARATION
    return pd.DataFrame(
        {
            "sample": data.samples,
            "separation": separation,
            "status": np.where(is_weak, "weak", "ok"),
            "note": np.where(is_weak, _WEAK_NOTE, ""),
        }
    )


def _library_table(fit: Fit, data: Measurements) -> pd.DataFrame:
    parameters, line = fit.parameters, fit.design.line_of
    by_state = {"lambda": abs(parameters.loading), "sigma": np.exp(parameters.log_sigma)}
    return pd.DataFrame(
        {
            "sample": data.samples,
            "cell_line": np.array(data.lines, dtype=object)[line],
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
