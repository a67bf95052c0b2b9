"""One library alone: the gene paper's mixture, and the library's verdict."""

from collections.abc import Sequence

from jointchip.io.tables import Source
from jointchip.measure.count_table import LibraryCounts
from jointchip.measure.genes import measure_genes
from jointchip.states import library
from jointchip.steps.count_table import count_table
from jointchip.study.model import CountPlan
from jointchip.units.genes import Annotation


def fit_library(
    plan: CountPlan,
    counted: Sequence[LibraryCounts] = (),
    annotation: Annotation | None = None,
    table: Source | None = None,
) -> library.LibraryFit:
    """Of the first library of `plan`."""
    counts = count_table(plan, counted, annotation, table)
    return library.fit_library(
        measure_genes(counts, plan.libraries[:1], plan.covariates, plan.counting.region)
    )
