"""The table of every site that any line has."""

import pandas as pd

from jointchip.calls import Posteriors, call_columns
from jointchip.sites.analysis import is_called
from jointchip.units.nearest import nearest_genes
from jointchip.units.union import Union


def calls_table(
    union: Union, posteriors: Posteriors, genes: pd.DataFrame | None, model: str, fdr: float
) -> pd.DataFrame:
    """The sites that a line calls alone or with the help of the others."""
    calls = pd.concat(
        [union.sites, nearest_genes(union.sites, genes), call_columns(posteriors, fdr, "bound_in")], axis=1
    )
    return calls[is_called(union.qvalue, model, fdr) | (calls["bound_in"] != "")].reset_index(drop=True)
