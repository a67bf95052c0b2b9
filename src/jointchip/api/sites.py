"""Binding sites from alignments and arrays."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from jointchip.api.inputs import FilePath, checked_threads, study_of, workspace
from jointchip.assembly import check_positions
from jointchip.io import store
from jointchip.io.alignments import read_fragments
from jointchip.io.annotation import read_genes
from jointchip.io.fasta import Genome, index_fasta
from jointchip.io.fragments import save_fragments
from jointchip.io.intervals import read_blacklist
from jointchip.io.probes import read_probes
from jointchip.io.sources import load_line
from jointchip.measure.sites import measure
from jointchip.names import folder_name
from jointchip.sites.analysis import Reference, called, fit_sites
from jointchip.sites.data import LineData
from jointchip.states.site_table import calls_table
from jointchip.states.sites import compare
from jointchip.study.model import Antibody
from jointchip.units.genes import of_types
from jointchip.units.union import union_of
from jointchip.workflow.layout import Layout
from jointchip.workflow.site_jobs import SiteJobs


@dataclass(frozen=True)
class SiteCalls:
    """`calls` is the workflow's `sites/<antibody>/calls.tsv`. `sites` and `fits` have a table for each line."""

    calls: pd.DataFrame
    sites: dict[str, pd.DataFrame]
    fits: dict[str, pd.DataFrame]


def _store_sources(layout: Layout, factor: Antibody, threads: int) -> None:
    """On disk, so that only one line at a time takes memory."""
    blacklist = read_blacklist(layout.genome["blacklist"]) if layout.genome["blacklist"] else None
    for library in (*factor.libraries, *factor.controls):
        path = Path(layout.source(library, factor))
        path.parent.mkdir(parents=True, exist_ok=True)
        if library.assay == "array":
            store.save(path, probes=read_probes(library.file, library.columns))
        else:
            save_fragments(
                read_fragments(library.file, blacklist=blacklist, threads=threads, **factor.reads), path
            )


def call_sites(
    samples: pd.DataFrame | FilePath,
    *,
    antibody: str | None = None,
    fasta: FilePath | None = None,
    annotation: FilePath | None = None,
    blacklist: FilePath | None = None,
    min_mapq: int | None = None,
    duplicates: str | None = None,
    model: str | None = None,
    window: int | None = None,
    threshold: float | None = None,
    fdr: float | None = None,
    seed: int | None = None,
    threads: int = 1,
) -> SiteCalls:
    """Finds the binding sites of each cell line, and compares the lines.

    `samples` is a sample sheet, with each row's `file`. `antibody` chooses among several. An `annotation`
    gives each site its nearest gene. The other options are the config's keys of the same names, under
    `genome`, `reads` and `sites`; None means the config's default.
    """
    threads = checked_threads(threads)
    with workspace() as scratch:
        study, factor = study_of(
            scratch,
            samples,
            antibody,
            "sites",
            genome={"fasta": fasta, "annotation": annotation, "blacklist": blacklist},
            reads={"min_mapq": min_mapq, "duplicates": duplicates},
            sites={"model": model, "window": window, "threshold": threshold},
            fdr=fdr,
            seed=seed,
        )
        layout, reference, genes = Layout(study), None, None
        if fasta:
            index_fasta(str(fasta), scratch.folder / "genome")
            reference = str(fasta), Genome(scratch.folder / "genome").lengths
        if annotation:
            genes = of_types(read_genes(str(annotation)), factor.genes["types"], str(annotation))
            if reference:
                starts = genes["start"].to_numpy()
                check_positions(genes["chrom"].tolist(), starts, str(annotation), reference[1], reference[0])
        _store_sources(layout, factor, threads)
        jobs = SiteJobs(layout)

        def data_of(line: str, reference: Reference | None = None) -> LineData:
            folders = folder_name(factor.name), folder_name(line)
            return load_line(jobs.samples(*folders), jobs.sources(*folders), reference)

        sites, fits = {}, {}
        for line in factor.lines:
            fit = fit_sites(data_of(line, reference), factor.sites, study.settings["seed"], threads)
            sites[line], fits[line] = fit.sites, fit.fits
        union = union_of(list(sites.values()))
        posteriors = compare(union, {line: list(measure(union.sites, data_of(line))) for line in sites})
        calling = factor.sites["model"], study.settings["fdr"]
        return SiteCalls(
            calls=calls_table(union, posteriors, genes, *calling),
            sites={line: called(own, *calling) for line, own in sites.items()},
            fits=fits,
        )
