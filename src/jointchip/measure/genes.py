"""From a table of counts and a design to a joint fit."""

import importlib
import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from jointchip.errors import InputError
from jointchip.measure.measurements import GeneData, JointFit
from jointchip.names import suggestion

log = logging.getLogger(__name__)

DEFAULT_COVARIATES = ("length", "gc")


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


def gene_data(
    counts: pd.DataFrame, design: Sequence[Mapping[str, Any]], settings: Mapping[str, Any]
) -> GeneData:
    """`design` has one entry a ChIP library: `sample`, `cell_line` and its `controls`."""
    libraries = [row["sample"] for row in design]
    lines = list(dict.fromkeys(row["cell_line"] for row in design))
    controls = list(dict.fromkeys(name for row in design for name in row["controls"]))
    return GeneData(
        counts=counts[libraries].to_numpy(np.int64),
        libraries=libraries,
        lines=lines,
        line_of=np.array([lines.index(row["cell_line"]) for row in design]),
        controls=counts[controls].to_numpy(np.int64),
        controls_of=np.array([[name in row["controls"] for name in controls] for row in design], dtype=bool),
        covariates=_covariates(counts, settings["covariates"], settings["region"]),
        chromosome=counts["chrom"].to_numpy(object, na_value="") if "chrom" in counts else None,
    )


def fit_genes(data: GeneData, model: str) -> JointFit:
    """Each model is a package of that name with a function `fit`."""
    return importlib.import_module(f"jointchip.states.{model.replace('correlated', 'counts')}").fit(data)
