"""Gene calls from a table of counts."""

from collections.abc import Sequence

import pandas as pd

from jointchip.api.inputs import FilePath, as_source, study_of, workspace
from jointchip.errors import InputError
from jointchip.io.tables import key
from jointchip.steps.call_genes import GeneCalls
from jointchip.steps.call_genes import call_genes as call_fitted_genes
from jointchip.steps.fit_columns import fit_columns
from jointchip.steps.fit_genes import fit_genes


def _with_ids_first(counts: pd.DataFrame) -> pd.DataFrame:
    if counts.columns.nlevels > 1 or counts.empty:
        raise InputError(
            "counts is empty or has nested columns. Give one row a gene and one column a sample."
        )
    if {"gene_id", "geneid"} & {key(str(column)) for column in counts}:
        return counts
    if counts.index.nlevels > 1:
        return counts.reset_index(allow_duplicates=True)
    if counts.index.name is not None or counts.index.dtype.kind not in "iu":
        return counts.reset_index(names="gene_id")
    if counts.dtypes.iloc[0].kind in "iuf":
        raise InputError("counts has no gene ids. Name the column or the index that holds them 'gene_id'.")
    return counts


def call_genes(
    counts: pd.DataFrame | FilePath,
    samples: pd.DataFrame | FilePath,
    *,
    antibody: str | None = None,
    model: str | None = None,
    region: str | None = None,
    covariates: Sequence[str] | None = None,
    of_interest: Sequence[str] | None = None,
    fdr: float | None = None,
) -> GeneCalls:
    """Finds which genes are marked in which cell lines.

    `counts` has raw counts, one column a sample, and gene ids in `gene_id`, the index or the first column.
    It may have `gene_name`, `chrom`, `length`, `gc` and other covariates. `samples` has the sheet's columns
    `sample`, `cell_line`, `antibody` and optionally `control`, `condition` and `depleted`. `antibody` chooses among several.
    The other options are the config's `genes` keys and `fdr`; None means the config's default.
    """
    table = as_source(_with_ids_first(counts) if isinstance(counts, pd.DataFrame) else counts, "counts")
    genes = {"model": model, "region": region, "covariates": covariates, "of_interest": of_interest}
    study, mark = study_of(samples, antibody, "genes", table, genes=genes, fdr=fdr)
    with workspace():
        plan = study.counts_of(mark)
        fit = fit_genes(plan, fit_columns(plan, table=table), table=table)
        return call_fitted_genes(fit, study.settings.fdr, mark.genes.of_interest)
