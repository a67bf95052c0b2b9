"""Simulated counts as the models take them."""

import numpy as np
import pandas as pd

from jointchip.measure.measurements import Measurements
from jointchip.states.driver import fit_states
from jointchip.states.library import fit_library


def study(counts, controls=None, line_of=None, *, controls_of=None, chrom=None, **covariates):
    """By default each library is a line of its own, and has the control in its own column."""
    genes, libraries = counts.shape
    line_of = np.arange(libraries) if line_of is None else np.array(line_of)
    controls = np.zeros((genes, 0), np.int64) if controls is None else controls
    names = [f"gene{index}" for index in range(genes)]
    units = pd.DataFrame({"gene_id": names, "gene_name": names, **covariates})
    return Measurements(
        units=units if chrom is None else units.assign(chrom=chrom),
        samples=[f"library{index}" for index in range(libraries)],
        lines=[f"line{index}" for index in range(line_of.max() + 1)],
        line_of=line_of,
        values=counts,
        background=None,
        measured=np.ones(counts.shape, bool),
        controls=controls,
        control_samples=[f"control{index}" for index in range(controls.shape[1])],
        controls_of=np.eye(libraries, controls.shape[1], dtype=bool) if controls_of is None else controls_of,
        covariates=covariates,
    )


def fit_genes(data, model="correlated"):
    alone = [fit_library(data, at, with_mixture=model == "published") for at in range(len(data.samples))]
    return fit_states(data, model, alone)


def checked_fit(data):
    """The published model's fit, once it is seen to be well formed."""
    result = fit_genes(data, "published")
    by_line = [values[:, result.usable] for values in (result.marked, result.single)]
    by_gene = [result.differential, result.pattern_posterior] if result.usable.any() else []
    for chance in by_line + by_gene:
        assert ((chance >= 0) & (chance <= 1)).all()
    assert np.isfinite(result.log2_enrichment[:, result.usable]).all()
    fitted = (result.libraries["status"] != "failed").to_numpy()
    if fitted.any():
        unmarked, marked = result.unmarked_mean[:, fitted], result.marked_mean[:, fitted]
        assert np.isfinite(marked).all() and (marked >= unmarked).all()
    tables = (result.fits, result.libraries[fitted], result.patterns)
    assert not any(table.isna().any(axis=None) for table in tables)
    return result
