"""Binding sites from alignments and arrays."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from jointchip.api.inputs import FilePath, checked_threads, study_of, workspace
from jointchip.io import store
from jointchip.steps.annotate import annotate
from jointchip.steps.call_sites import call_sites as call_fitted_sites
from jointchip.steps.compare_sites import compare_sites
from jointchip.steps.fit_sites import fit_sites
from jointchip.steps.fragments import fragments
from jointchip.steps.index_fasta import index_fasta
from jointchip.steps.probes import probes
from jointchip.steps.site_table import site_table
from jointchip.study.model import Antibody, Library, of_line


@dataclass(frozen=True)
class SiteCalls:
    """`calls` is the workflow's `sites/<antibody>/calls.tsv`. `sites` and `fits` have a table for each line."""

    calls: pd.DataFrame
    sites: dict[str, pd.DataFrame]
    fits: dict[str, pd.DataFrame]


def _stored_sources(
    factor: Antibody, blacklist: str | None, threads: int, folder: Path
) -> dict[Library, Path]:
    """Reads and probes wait on disk, so that only one line at a time takes memory."""
    paths = {library: folder / str(number) for number, library in enumerate(factor.libraries)}
    for library, path in paths.items():
        if library.assay == "array":
            store.save(probes(library.file, library.columns), path)
        else:
            store.save(fragments(library.file, factor.reads, blacklist, threads), path)
    return paths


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
    study, factor = study_of(
        samples,
        antibody,
        "sites",
        genome={"fasta": fasta, "annotation": annotation, "blacklist": blacklist},
        reads={"min_mapq": min_mapq, "duplicates": duplicates},
        sites={"model": model, "window": window, "threshold": threshold},
        fdr=fdr,
        seed=seed,
    )
    genome, published, line_fdr = (
        study.settings.genome,
        study.published_site_model(factor),
        study.line_fdr(factor),
    )
    with workspace() as folder:
        indexed = str(folder / "genome")
        if genome.fasta:
            index_fasta(genome.fasta, {"folder": Path(indexed)})
        genes = annotate(genome.annotation, genome.fasta, indexed) if genome.annotation else None
        paths, fits = _stored_sources(factor, genome.blacklist, threads, folder), {}
        for line in factor.lines:
            libraries = of_line(factor.libraries, line)
            sources = store.Stored([paths[library] for library in libraries])
            fit = fit_sites(libraries, sources, published, genome.fasta, indexed, threads).fit
            fits[line] = replace(fit, track={})  # not returned, and large
        joint = compare_sites(factor.libraries, store.Stored(list(paths.values())), list(fits.values()))
        return SiteCalls(
            calls=site_table(joint, study.settings.fdr, line_fdr, factor.genes.types, genes),
            sites={line: call_fitted_sites(fit, line_fdr)["sites"] for line, fit in fits.items()},
            fits={line: fit.fits for line, fit in fits.items()},
        )
