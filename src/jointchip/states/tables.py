"""The result tables of a gene fit, the same for every model."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from jointchip.calls import call_columns, line_list
from jointchip.measure.measurements import JointFit
from jointchip.names import gene_key, suggestion

log = logging.getLogger(__name__)


def calls_table(genes: pd.DataFrame, fit: JointFit, fdr: float) -> pd.DataFrame:
    names = genes[["gene_id", "gene_name"]].reset_index(drop=True)
    return pd.concat([names, call_columns(fit, fdr, "marked_in")], axis=1)


def patterns_table(fit: JointFit) -> pd.DataFrame:
    return fit.patterns.assign(
        marked_in=[line_list(pattern, fit.lines) for pattern in fit.patterns["pattern"]]
    )


def libraries_table(counts: pd.DataFrame, fit: JointFit, rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """`rows` describe the ChIP libraries and their controls: `sample`, `cell_line` and any read statistics."""
    table = pd.DataFrame(list(rows), dtype=object)  # whole numbers stay whole beside missing ones
    table.insert(2, "role", np.where(table["sample"].isin(fit.libraries["sample"]), "chip", "control"))
    table["counts_in_genes"] = counts[table["sample"]].sum().to_numpy()
    return table.merge(fit.libraries.drop(columns="cell_line", errors="ignore"), on="sample", how="left")


def of_interest_table(calls: pd.DataFrame, lines: Sequence[str], names: Sequence[str]) -> pd.DataFrame:
    """Single and joint posteriors of the genes with these ids or symbols. One not found keeps a row that says so."""
    columns = ["gene_id", "gene_name", "pattern", "marked_in", "posterior_differential"]
    columns += [f"{kind}.{line}" for line in lines for kind in ("single", "posterior")]
    keys = calls[["gene_id", "gene_name"]].map(gene_key) if names else calls[[]]
    rows = []
    for name in names:
        found = calls.loc[(keys == gene_key(name)).any(axis=1), columns].to_dict("records")
        if not found:
            note = f"Not among the analysed genes.{suggestion(name, calls['gene_name'])}"
            log.warning("genes.of_interest, '%s': %s", name, note)
            found = [{"gene_name": name, "note": note}]
        rows += found
    return pd.DataFrame(rows, columns=[*columns, "note"])
