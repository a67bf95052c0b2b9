"""From a table of counts and a design to measurements."""

import logging
from collections.abc import Sequence
from typing import Protocol

import numpy as np
import pandas as pd

from jointchip.errors import InputError
from jointchip.measure.count_table import GENE_COLUMNS
from jointchip.measure.measurements import Measurements
from jointchip.names import suggestion

log = logging.getLogger(__name__)

DEFAULT_COVARIATES = ("length", "gc")
MIN_GENES = 50


class ChipLibrary(Protocol):
    @property
    def sample(self) -> str: ...
    @property
    def cell_line(self) -> str: ...
    @property
    def controls(self) -> Sequence[str]: ...


def _covariates(counts: pd.DataFrame, names: Sequence[str] | None, region: str) -> dict[str, np.ndarray]:
    def mostly_known(name: str) -> bool:
        return name in counts and counts[name].notna().mean() >= 0.5

    if names is None:
        # A promoter window has one size, so there a gene's length says nothing about its expected count.
        names = [n for n in DEFAULT_COVARIATES if mostly_known(n) and (n, region) != ("length", "promoter")]
    covariates = {}
    for name in names:
        if not mostly_known(name):
            raise InputError(
                f"genes.covariates: '{name}' is unknown for most genes. Supply it or remove it from the list."
                + suggestion(name, counts.columns.drop(name, errors="ignore"))
            )
        values = counts[name].astype(float)
        if values.hasnans:
            log.info("%d genes lack '%s' and take its median.", values.isna().sum(), name)
        covariates[name] = values.fillna(values.median()).to_numpy()
    return covariates


def _check(counts: pd.DataFrame, design: Sequence[ChipLibrary]) -> None:
    """Refuses counts that no model can learn from."""
    if len(counts) < MIN_GENES:
        raise InputError(
            f"Only {len(counts)} genes were counted, and the model needs at least {MIN_GENES} to learn "
            "the background. Give all genes, and name those you care about in genes.of_interest."
        )
    remedy = "has no reads in any gene. Check its counts, or remove it."
    for library in design:
        if not counts[library.sample].any():
            raise InputError(f"Sample {library.sample} {remedy}")
        if library.controls and not counts[list(library.controls)].any(axis=None):
            raise InputError(f"The control of {library.sample} {remedy}")


def measure_genes(
    counts: pd.DataFrame, design: Sequence[ChipLibrary], covariates: Sequence[str] | None, region: str
) -> Measurements:
    """Without a list of `covariates`, the default ones that `counts` has are taken."""
    predictors = _covariates(counts, covariates, region)
    _check(counts, design)
    samples = [library.sample for library in design]
    lines = list(dict.fromkeys(library.cell_line for library in design))
    controls = list(dict.fromkeys(name for library in design for name in library.controls))
    return Measurements(
        units=counts.filter(list(dict.fromkeys([*GENE_COLUMNS, *predictors]))).reset_index(drop=True),
        samples=samples,
        lines=lines,
        line_of=np.array([lines.index(library.cell_line) for library in design]),
        values=counts[samples].to_numpy(np.int64),
        background=None,
        measured=np.ones((len(counts), len(samples)), bool),
        controls=counts[controls].to_numpy(np.int64),
        control_samples=controls,
        controls_of=np.array([[name in library.controls for name in controls] for library in design], bool),
        covariates=predictors,
    )
