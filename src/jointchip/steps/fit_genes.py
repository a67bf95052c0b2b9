"""Which genes are marked in which lines, from all libraries of one antibody."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from jointchip.io.tables import Source
from jointchip.measure.count_table import LibraryCounts
from jointchip.measure.genes import measure_genes
from jointchip.states.driver import fit_states
from jointchip.states.tables import libraries_table
from jointchip.steps.count_table import count_table
from jointchip.steps.results import JointFit
from jointchip.study.model import CountPlan
from jointchip.units.genes import Annotation

if TYPE_CHECKING:
    from jointchip.states.library import LibraryFit


def fit_genes(
    plan: CountPlan,
    model: str,
    counted: Sequence[LibraryCounts] = (),
    annotation: Annotation | None = None,
    table: Source | None = None,
    alone: Sequence["LibraryFit"] = (),
) -> JointFit:
    chips = [library for library in plan.libraries if library.antibody]
    counts = count_table(plan, counted, annotation, table)
    measurements = measure_genes(counts, chips, plan.covariates, plan.counting.region)
    states = fit_states(measurements, model, list(alone))
    stats = {library.sample: own.stats for library, own in zip(plan.counted, counted, strict=True)}
    rows = [
        {"sample": lib.sample, "cell_line": lib.cell_line, **stats.get(lib.sample, {})}
        for lib in plan.libraries
    ]
    return JointFit(measurements, states, libraries_table(measurements, states, rows))
