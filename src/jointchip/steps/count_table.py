"""One table of genes and samples, from counted libraries, the user's table, or both."""

from collections.abc import Sequence

import pandas as pd

from jointchip.io.count_table import locate_counts, read_counts
from jointchip.io.tables import Source
from jointchip.measure.count_table import LibraryCounts, from_libraries, from_table
from jointchip.study.model import CountPlan
from jointchip.units.genes import Annotation


def count_table(
    plan: CountPlan,
    counted: Sequence[LibraryCounts] = (),
    annotation: Annotation | None = None,
    table: Source | None = None,
) -> pd.DataFrame:
    counts = None
    if annotation:
        genes = annotation.of_types(plan.counting.types if counted else ["all"])
        libraries = zip(plan.counted, counted, strict=True)
        counts = from_libraries(genes, {library.sample: own.counts for library, own in libraries})
    if table:
        given = locate_counts(table, plan.from_table)
        counts = from_table(read_counts(given, plan.from_table, plan.covariates or []), given.path, counts)
    assert counts is not None
    samples = [library.sample for library in plan.libraries]
    return counts[[*counts.columns.drop(samples), *samples]].astype({"length": "Int64"})
