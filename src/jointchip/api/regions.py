"""Region calls from a table of counts."""

import pandas as pd

from jointchip.api.inputs import FilePath, as_source, study_of, workspace
from jointchip.steps.annotate import annotate
from jointchip.steps.call_regions import RegionCalls
from jointchip.steps.call_regions import call_regions as call_fitted_regions
from jointchip.steps.fit_columns import fit_columns
from jointchip.steps.fit_genes import fit_genes


def call_regions(
    counts: pd.DataFrame | FilePath,
    samples: pd.DataFrame | FilePath,
    *,
    antibody: str | None = None,
    annotation: FilePath | None = None,
    fdr: float | None = None,
) -> RegionCalls:
    """Finds which regions are marked in which cell lines.

    `counts` has `chrom`, `start`, `end`, and raw counts in one column a sample. Its rows are bins if they are
    of one width and abut, and else peaks, each of which is marked in at least one line. `samples` is as for
    `call_genes`. An `annotation` gives each region its nearest gene.
    """
    table = as_source(counts, "counts")
    study, mark = study_of(samples, antibody, "regions", table, genome={"annotation": annotation}, fdr=fdr)
    plan, genome = study.region_counts_of(mark), study.settings.genome
    with workspace():
        genes = annotate(genome.annotation, None) if genome.annotation else None
        fit = fit_genes(plan, fit_columns(plan, table=table), table=table)
        return call_fitted_regions(fit, study.settings.fdr, mark.genes.types, genes)
