"""Which lines each site is bound in (docs/sites-across-lines.md)."""

import numpy as np
import pandas as pd

from jointchip.measure.measurements import Measurements
from jointchip.states.interface import Emissions, ModelFit, Summary
from jointchip.states.sites.fitting import fit
from jointchip.states.sites.likelihood import details_of, likelihoods, typical_signals

_FITTED_SITES = 2000  # real ones
_CHUNK_CELLS = 20_000  # sites × sources


def fit_strengths(data: Measurements) -> ModelFit:
    own, fits = details_of(data).own_posterior, pd.DataFrame({"sample": data.samples})
    libraries = fits.assign(separation=np.nan)
    every_line = np.ones(len(data.lines), bool)
    if len(data.lines) == 1 or not len(own):
        return ModelFit(libraries, fits, every_line, own, Summary.of_independent(own))
    typical, sites = typical_signals(data), np.arange(len(own))
    pool = sites[:: 1 + int(own.max(axis=1).sum()) // _FITTED_SITES]
    model = fit(likelihoods(data.of_units(pool), typical))
    chunks = (
        model.evidence(likelihoods(data.of_units(part), typical), all_real=False)[0]
        for part in np.array_split(sites, 1 + data.values.size // _CHUNK_CELLS)
    )
    gains = typical * np.exp(model.log_gains[data.line_of] * np.where(data.is_array, 0.5, 1))
    fits = fits.assign(gain=gains, spread=model.spread)
    return ModelFit(libraries, fits, every_line, own, Emissions(chunks, model.even))
