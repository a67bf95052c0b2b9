"""The published model after each library's own fit: fit each line, then all lines together."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from jointchip.errors import InputError
from jointchip.limits import MAX_PUBLISHED_LINES
from jointchip.measure.measurements import Measurements
from jointchip.states.interface import ModelFit
from jointchip.states.library import LibraryFit
from jointchip.states.published.joint import Likelihood, Prior, fit_prior
from jointchip.states.published.single import SingleFit, fit_pooled


def fit_lines(data: Measurements, fitted: Sequence[LibraryFit]) -> ModelFit:
    if len(data.lines) > MAX_PUBLISHED_LINES:
        raise InputError(f"The published model takes at most {MAX_PUBLISHED_LINES} cell lines.")
    alone = {library.sample: library for library in fitted}
    libraries = [alone[sample].of_genes(data.units["gene_id"]) for sample in data.samples]
    lines = [_fit_line(data, line, libraries) for line in range(len(data.lines))]
    # A line without two groups says nothing; read as unmarked, it would make every marked gene differential.
    usable = np.array([line.has_two_groups for line in lines])
    # Replicates are summed, so it is their sum's fit that the reader has to trust.
    notes = [lines[line].note for line in data.line_of]
    likelihood = Likelihood(np.column_stack([line.log_ratio for line in lines])[:, usable])
    prior = fit_prior(likelihood, np.array([line.model.pi for line in lines])[usable])
    return ModelFit(
        libraries=pd.DataFrame(
            {
                "sample": data.samples,
                "separation": [library.separation for library in libraries],
                "status": ["weak" if note else "ok" for note in notes],
                "note": notes,
            }
        ),
        fits=pd.DataFrame(
            {"cell_line": name, **_parameters(line, prior)}
            for name, line in zip(data.lines, lines, strict=True)
        ),
        compared=usable,
        single=np.column_stack([line.posterior for line in lines])[:, usable],
        joint=likelihood.posteriors(prior.model.prior),
        unmarked_mean=np.column_stack([library.unmarked_mean for library in libraries]),
        marked_mean=np.column_stack([library.marked_mean for library in libraries]),
        log2_enrichment=np.column_stack([line.log2_enrichment for line in lines]),
    )


def _fit_line(data: Measurements, line: int, libraries: list[SingleFit]) -> SingleFit:
    members = np.flatnonzero(data.line_of == line).tolist()
    return libraries[members[0]] if len(members) == 1 else fit_pooled(data, members)


def _parameters(line: SingleFit, prior: Prior) -> dict[str, object]:
    model = line.model
    return {
        "status": "failed" if not line.has_two_groups else "weak" if line.note else "ok",
        "marked_share": model.pi,
        "sigma": model.sigma,
        "separation": line.separation,
        **{f"beta.{name}": value for name, value in zip(line.terms, model.beta, strict=True)},
        **{f"delta.{name}": value for name, value in zip(line.terms, model.delta, strict=False)},
        "log_likelihood": model.log_likelihood,
        "iterations": model.iterations,
        "converged": model.converged and prior.converged,
        "joint_iterations": prior.iterations,
        "prior_terms": len(prior.model.terms),
    }
