"""One ChIP library or array alone: its verdict and, for genes, its background (docs/libraries.md)."""

from collections.abc import Sequence

import pandas as pd

from jointchip.data.fragments import Fragments
from jointchip.data.gc import GcContent
from jointchip.measure.count_table import counted_in_all, from_libraries
from jointchip.measure.gene_counts import count_genes
from jointchip.measure.genes import measure_genes
from jointchip.reads.background import measure_background
from jointchip.states import library
from jointchip.states.verdicts.probes import judge_probes
from jointchip.states.verdicts.reads import judge_reads
from jointchip.steps.lines import Sources, data_of
from jointchip.steps.results import Alone
from jointchip.study.model import CountPlan, Library
from jointchip.units.genes import Annotation, counted_regions


def fit_library(
    libraries: Sequence[Library],
    sources: Sources,
    plan: CountPlan | None = None,
    annotation: Annotation | None = None,
    gc: GcContent | None = None,
) -> Alone:
    """Of the first library; the others are its controls. With a `plan`, its genes are analysed too."""
    chip = libraries[0]
    data = data_of(chip.cell_line, libraries, sources, gc=gc)
    if chip.assay == "array":
        return Alone(
            library.LibraryFit(chip.sample, judge_probes(data.arrays[chip.sample]).given(chip.depleted))
        )
    reads, controls = data.reads[chip.sample], list(data.controls.values())
    fit = library.LibraryFit(chip.sample, judge_reads(reads, controls, gc).given(chip.depleted))
    if not (plan and annotation):
        return Alone(fit)
    if plan.model == "published":
        counts = _counts(plan, data.reads | data.controls, annotation)
        measurements = measure_genes(counts, [chip], plan.covariates, plan.counting.region)
        return Alone(library.fit_library(measurements, verdict=fit.verdict))
    genes = annotation.of_types(plan.counting.types)
    regions = counted_regions(genes, plan.counting.region, plan.counting.upstream)
    expected = measure_background(reads, controls, gc).expected(genes["chrom"], *regions)
    return Alone(fit, genes[["gene_id"]].assign(expected=expected))


def _counts(plan: CountPlan, reads: dict[str, Fragments], annotation: Annotation) -> pd.DataFrame:
    _, region, upstream, types = plan.counting
    counts = {
        own.sample: count_genes(reads[own.sample], own.file, annotation, types, region, upstream)
        for own in plan.libraries
    }
    return counted_in_all(from_libraries(annotation.of_types(types), counts), list(counts))
