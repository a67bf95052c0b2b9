"""Finds a user's genes in the annotation."""

import numpy as np
import pandas as pd

from jointchip.names import gene_key

LEAST_MATCHED = 0.05  # ids of different kinds agree by chance more rarely than this


def rows_in(annotated: pd.DataFrame, ids: pd.Series) -> pd.Series:
    """Each id's row, found as an id or else as a symbol, or -1. A name that fits several genes finds none."""
    rows = pd.Series(np.nan, index=ids.index)
    for column in ("gene_id", "gene_name"):
        for spelling in (str, gene_key):  # exact first: in the fly, `dl` and `Dl` are two genes
            names = annotated[column].map(spelling).drop_duplicates(keep=False)
            names = names[~names.index.isin(rows)]
            open_ids = ids[rows.isna()].map(spelling).drop_duplicates(keep=False)
            rows = rows.fillna(open_ids.map(dict(zip(names, names.index, strict=True))).astype(float))
    return rows.fillna(-1).astype(int)
