"""The table of every site that any line has, at one FDR."""

from collections.abc import Sequence

import pandas as pd

from jointchip.states import tables
from jointchip.steps.results import JointFit
from jointchip.units.genes import Annotation


def site_table(
    fit: JointFit, fdr: float, line_fdr: float, types: Sequence[str], annotation: Annotation | None = None
) -> pd.DataFrame:
    genes = annotation.of_types(types) if annotation else None
    return tables.site_table(fit.measurements, fit.states, genes, fdr, line_fdr)
