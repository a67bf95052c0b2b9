"""The table of units and samples, which is valid as `counts`."""

from collections.abc import Sequence

import pandas as pd

from jointchip.io.tables import Source
from jointchip.measure.count_table import PLACE_COLUMNS, LibraryCounts, counted_in_all
from jointchip.steps.counts import gather
from jointchip.study.model import CountPlan
from jointchip.units.genes import Annotation


def count_table(
    plan: CountPlan,
    counted: Sequence[LibraryCounts] = (),
    annotation: Annotation | None = None,
    table: Source | None = None,
) -> pd.DataFrame:
    samples = [library.sample for library in plan.libraries]
    counts = counted_in_all(gather(plan, counted, annotation, table), samples)
    about = counts.columns.drop([*samples, *PLACE_COLUMNS.values()], errors="ignore")
    return counts[[*about, *samples]].astype({"length": "Int64"})
