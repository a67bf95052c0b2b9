"""Motif enrichment in the user's own intervals."""

import pandas as pd

from jointchip.api.inputs import FilePath, as_source, checked_options, checked_threads, workspace
from jointchip.assembly import check_positions
from jointchip.io.fasta import Genome
from jointchip.io.intervals import read_sites
from jointchip.io.tables import name_of
from jointchip.steps.index_fasta import index_fasta
from jointchip.steps.site_motifs import site_motifs


def motif_enrichment(
    intervals: pd.DataFrame | FilePath,
    fasta: FilePath,
    motifs: FilePath,
    *,
    seed: int | None = None,
    threads: int = 1,
) -> pd.DataFrame:
    """Ranks motifs in intervals against matched background, best first, as in a line's `enrichment.tsv`.

    `intervals` is a BED or narrowPeak file, or has the columns `chrom`, `start` and `end`, 0-based and
    half-open. `summit`, a position on the chromosome, is by default the middle. Of overlapping or very
    many intervals, those of the highest `strength` are used, or else the first.
    """
    settings, threads = checked_options(seed=seed), checked_threads(threads)
    sites = read_sites(source := as_source(intervals, "intervals"))
    with workspace() as folder:
        index_fasta(str(fasta), {"folder": folder})
        if len(sites):
            chroms, starts = sites["chrom"].tolist(), sites["start"].to_numpy()
            check_positions(chroms, starts, name_of(source), Genome(folder).lengths, str(fasta))
        return site_motifs({"sites": sites}, str(folder), str(motifs), settings.seed, threads)
