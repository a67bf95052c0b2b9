"""The published model from end to end: check the counts, fit each line, then all lines together."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from jointchip.errors import InputError
from jointchip.limits import MAX_PUBLISHED_LINES
from jointchip.measure.measurements import GeneData, JointFit
from jointchip.states.published.joint import Likelihood, Prior, all_patterns, fit_prior
from jointchip.states.published.mixture import Design, make_design
from jointchip.states.published.single import SingleFit, beside_the_others, fit_single

# Patterns expected in fewer genes than this, and the best of no gene, are left out of the table.
MIN_EXPECTED_GENES = 0.5


def fit(data: GeneData) -> JointFit:
    """Posteriors of every gene's pattern of marking under the gene paper's model."""
    _check(data)
    # Sums in BLAS depend on the number of threads, and the results must not.
    with threadpool_limits(1):
        design = make_design(data.covariates, len(data.counts))
        libraries = [_fit_pool(data, [library], design) for library in range(len(data.libraries))]
        libraries = beside_the_others(libraries)
        lines = [_fit_line(data, line, libraries, design) for line in range(len(data.lines))]
        return _combine(data, design, libraries, beside_the_others(lines))


def _check(data: GeneData) -> None:
    if len(data.lines) > MAX_PUBLISHED_LINES:
        raise InputError(
            f"The published model weighs every pattern of marking and takes at most {MAX_PUBLISHED_LINES} "
            f"cell lines, but there are {len(data.lines)}. Choose another genes.model, or use fewer lines."
        )
    data.check()


def _fit_pool(data: GeneData, members: list[int], design: Design) -> SingleFit:
    serving = data.controls_of[members].any(axis=0)
    control = data.controls[:, serving].sum(axis=1, dtype=float) if serving.any() else None
    return fit_single(data.counts[:, members].sum(axis=1, dtype=float), control, design)


def _fit_line(data: GeneData, line: int, libraries: list[SingleFit], design: Design) -> SingleFit:
    replicates = np.flatnonzero(data.line_of == line).tolist()
    # A failed replicate only dilutes good ones, but several shallow ones may succeed together.
    members = [library for library in replicates if libraries[library].status != "failed"] or replicates
    return libraries[members[0]] if len(members) == 1 else _fit_pool(data, members, design)


def _combine(data: GeneData, design: Design, libraries: list[SingleFit], lines: list[SingleFit]) -> JointFit:
    # A failed line says nothing; read as unmarked, it would make every marked gene differential.
    usable = np.array([line.status != "failed" for line in lines])
    likelihood = Likelihood(np.column_stack([line.log_ratio for line in lines])[:, usable])
    prior = fit_prior(likelihood, np.array([line.model.pi for line in lines])[usable])
    posteriors = likelihood.posteriors(prior.model.prior)

    def widen(columns: np.ndarray) -> np.ndarray:
        wide = np.zeros((len(columns), len(lines)), columns.dtype)
        wide[:, usable] = columns
        return wide

    patterns = pd.DataFrame(
        {
            "pattern": ["".join(row) for row in np.where(widen(all_patterns(usable.sum())), "1", "0")],
            "prior": prior.model.prior,
            "expected_genes": posteriors.expected_genes,
        }
    )
    chosen = patterns.index.isin(posteriors.pattern @ (1 << np.arange(usable.sum())))
    patterns = patterns[chosen | (patterns["expected_genes"] >= MIN_EXPECTED_GENES)]
    return JointFit(
        lines=data.lines,
        marked=widen(posteriors.marked),
        single=np.column_stack([line.posterior for line in lines]),
        log2_enrichment=np.column_stack([line.log2_enrichment for line in lines]),
        differential=posteriors.differential,
        pattern=widen(posteriors.pattern),
        pattern_posterior=posteriors.pattern_posterior,
        patterns=patterns.sort_values("expected_genes", ascending=False, kind="stable", ignore_index=True),
        fits=pd.DataFrame(
            {"cell_line": name, **_parameters(line, design, prior)}
            for name, line in zip(data.lines, lines, strict=True)
        ),
        libraries=pd.DataFrame(
            {"sample": name, "separation": library.separation, "status": library.status, "note": library.note}
            for name, library in zip(data.libraries, libraries, strict=True)
        ),
        unmarked_mean=np.column_stack([library.unmarked_mean for library in libraries]),
        marked_mean=np.column_stack([library.marked_mean for library in libraries]),
    )


def _parameters(line: SingleFit, design: Design, prior: Prior) -> dict[str, object]:
    model = line.model
    return {
        "status": line.status,
        "marked_share": model.pi,
        "sigma": model.sigma,
        "separation": line.separation,
        **{f"beta.{name}": value for name, value in zip(design.names, model.beta, strict=True)},
        **{f"delta.{name}": value for name, value in zip(design.names, model.delta, strict=False)},
        "log_likelihood": model.log_likelihood,
        "iterations": model.iterations,
        "converged": model.converged and prior.converged,
        "joint_iterations": prior.iterations,
        "prior_terms": len(prior.model.terms),
    }
