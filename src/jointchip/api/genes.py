"""Gene calls from a table of counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import SimpleNamespace

import pandas as pd

from jointchip.api.inputs import FilePath, study_of, workspace
from jointchip.errors import InputError
from jointchip.io.tables import key
from jointchip.measure.genes import fit_genes, gene_data
from jointchip.states import tables
from jointchip.workflow.gathering import gather_counts


@dataclass(frozen=True)
class GeneCalls:
    """The tables that the workflow writes to `genes/<antibody>/`, under the same names."""

    calls: pd.DataFrame
    patterns: pd.DataFrame
    fits: pd.DataFrame
    libraries: pd.DataFrame
    of_interest: pd.DataFrame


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
    `sample`, `cell_line`, `antibody` and optionally `control`. `antibody` chooses among several.
    The other options are the config's `genes` keys and `fdr`; None means the config's default.
    """
    with workspace() as scratch:
        path = scratch.as_file(
            _with_ids_first(counts) if isinstance(counts, pd.DataFrame) else counts, "counts"
        )
        genes = {"model": model, "region": region, "covariates": covariates, "of_interest": of_interest}
        study, mark = study_of(scratch, samples, antibody, "genes", counts=path, genes=genes, fdr=fdr)
        names = [library.sample for library in mark.sequenced]
        table, _ = gather_counts(
            SimpleNamespace(table=[path], libraries=[], annotation=[]),
            {**mark.genes, "samples": names, "from_table": names},
        )
        fit = fit_genes(gene_data(table, list(map(vars, mark.libraries)), mark.genes), mark.genes["model"])
        calls = tables.calls_table(table, fit, study.settings["fdr"])
        rows = [{"sample": library.sample, "cell_line": library.cell_line} for library in mark.sequenced]
        return GeneCalls(
            calls=calls,
            patterns=tables.patterns_table(fit),
            fits=fit.fits,
            libraries=tables.libraries_table(table, fit, rows),
            of_interest=tables.of_interest_table(calls, fit.lines, mark.genes["of_interest"]),
        )
