"""One antibody's sets of genes, for the GO and promoter tests."""

from collections.abc import Sequence

from jointchip.enrichment.gene_sets import GeneSets, near_sites, of_gene_calls
from jointchip.states.tables import calls_table
from jointchip.steps.call_sites import CalledSites
from jointchip.steps.results import JointFit
from jointchip.units.genes import Annotation


def gene_sets(
    lines: Sequence[str],
    types: Sequence[str],
    fdr: float,
    max_distance: int,
    genes: JointFit | None = None,
    sites: Sequence[CalledSites] = (),
    annotation: Annotation | None = None,
) -> list[GeneSets]:
    """Each kind of unit has its own universe of genes."""
    universes = []
    if genes:
        calls = calls_table(genes.measurements, genes.states, fdr)
        length = genes.measurements.units["length"].to_numpy(float, na_value=float("nan"))
        universes.append(of_gene_calls(calls, genes.states.lines, genes.states.usable_lines, length))
    if sites and annotation:
        by_line = {line: own["sites"] for line, own in zip(lines, sites, strict=True)}
        universes.append(near_sites(by_line, annotation.of_types(types), max_distance))
    return universes
