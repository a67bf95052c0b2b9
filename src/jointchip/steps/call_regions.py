"""The tables of region calls at one FDR."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from jointchip.states import tables
from jointchip.steps.results import JointFit
from jointchip.units.genes import Annotation


class RegionCalls(NamedTuple):
    """The tables that the workflow writes to `regions/<antibody>/`, under the same names."""

    calls: pd.DataFrame
    counts: pd.DataFrame
    patterns: pd.DataFrame
    fits: pd.DataFrame
    libraries: pd.DataFrame


def call_regions(
    fit: JointFit, fdr: float, types: Sequence[str], annotation: Annotation | None = None
) -> RegionCalls:
    calls = tables.region_table(fit.measurements, fit.states, annotation and annotation.of_types(types), fdr)
    return RegionCalls(
        calls=calls,
        counts=calls[["chrom", "start", "end"]].join(pd.DataFrame(fit.measurements.counts_by_sample())),
        patterns=tables.patterns_table(fit.states).rename(columns={"expected_genes": "expected_regions"}),
        fits=fit.states.fits,
        libraries=fit.libraries,
    )
