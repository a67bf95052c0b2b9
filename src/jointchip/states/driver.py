"""From measurements to states. A model fits its emissions and judges the libraries; the rest is done here."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from jointchip.measure.measurements import Measurements
from jointchip.states.interface import Emissions, ModelFit, Summary
from jointchip.states.states import States
from jointchip.states.tables import pattern_text

if TYPE_CHECKING:
    from jointchip.states.library import LibraryFit

log = logging.getLogger(__name__)

_LEAST_EXPECTED = 0.5  # units, for a pattern to be listed


def fit_states(measurements: Measurements, model: str, libraries: Sequence["LibraryFit"] = ()) -> States:
    """`model` is `correlated`, `published` or `sites`. The published one needs each library's own fit."""
    fit = _fit_model(measurements, model, libraries)
    failed = (fit.libraries["status"] == "failed").to_numpy()
    for library in fit.libraries[failed].itertuples():
        log.warning("'%s' has failed: %s", library.sample, library.note)
    used = measurements.membership & ~failed[:, None]
    usable = used.any(axis=0) if fit.usable is None else fit.usable
    if isinstance(fit.joint, Emissions):
        from jointchip.states.patterns.summary import summarise

        measured = measurements.measured.astype(float) @ used > 0
        summary = summarise(fit.joint, measured[:, fit.compared])
    else:
        measured, summary = np.tile(usable, (len(measurements.units), 1)), fit.joint
    enrichment = fit.log2_enrichment
    if enrichment is None:
        enrichment = _log2_enrichment(measurements, fit, used)
    anywhere = measured.any(axis=1)
    return States(
        lines=measurements.lines,
        usable=usable,
        marked=np.where(measured, _in_all_lines(summary.marked, fit.compared), np.nan),
        single=np.where(measured, _in_all_lines(fit.single, fit.compared), np.nan),
        log2_enrichment=np.where(measured, enrichment, np.nan),
        differential=np.where(anywhere, summary.differential, np.nan),
        pattern=_in_all_lines(summary.pattern, fit.compared) & measured,
        pattern_posterior=np.where(anywhere, summary.pattern_posterior, np.nan),
        patterns=_common_patterns(summary, fit.compared, usable),
        fits=fit.fits,
        libraries=fit.libraries,
        unmarked_mean=fit.unmarked_mean,
        marked_mean=fit.marked_mean,
    )


def _fit_model(measurements: Measurements, model: str, libraries: Sequence["LibraryFit"]) -> ModelFit:
    # Each is slow to import, so only the one in use is.
    if model == "correlated":
        from jointchip.states.counts.emissions import fit_counts

        return fit_counts(measurements)
    if model == "published":
        from jointchip.states.published.lines import fit_lines

        return fit_lines(measurements, libraries)
    if model == "sites":
        from jointchip.states.sites import fit_strengths

        return fit_strengths(measurements)
    raise ValueError(f"There is no model '{model}'.")


def _in_all_lines(values: np.ndarray, compared: np.ndarray) -> np.ndarray:
    widened = np.zeros((len(values), len(compared)), values.dtype)
    widened[:, compared] = values
    return widened


def _log2_enrichment(measurements: Measurements, fit: ModelFit, used: np.ndarray) -> np.ndarray:
    """Of a line's pooled reads over their background or, without reads, its arrays' mean log2 ratio."""
    unmarked = measurements.background if fit.unmarked_mean is None else fit.unmarked_mean
    assert unmarked is not None
    is_array, values = measurements.is_array[:, None], np.nan_to_num(measurements.values)
    reads, arrays = 1.0 * (used & ~is_array), 1.0 * (used & is_array)
    background, probed = np.nan_to_num(unmarked) @ reads, measurements.measured @ arrays
    ratio = values @ arrays / np.where(probed > 0, probed, np.nan)
    return np.where(background > 0, np.log2((values @ reads + 0.5) / (background + 0.5)), ratio)


def _common_patterns(summary: Summary, compared: np.ndarray, usable: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "pattern": pattern_text(_in_all_lines(summary.listed, compared), usable),
            "prior": summary.listed_prior,
            "expected_genes": summary.listed_units,
            "always": summary.always_listed,
        }
    )
    # Patterns that differ only in a failed line are one.
    table = table.groupby("pattern", sort=False, as_index=False).sum()
    table = table[(table.pop("always") > 0) | (table["expected_genes"] >= _LEAST_EXPECTED)]
    return table.sort_values("expected_genes", ascending=False, kind="stable", ignore_index=True)
