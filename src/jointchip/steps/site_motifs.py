"""The known motifs that one line's sites are rich in (docs/motifs.md)."""

import pandas as pd

from jointchip.enrichment.motifs.enrichment import site_enrichment
from jointchip.io.fasta import Genome
from jointchip.io.motifs import read_motifs
from jointchip.steps.call_sites import CalledSites


def site_motifs(called: CalledSites, genome: str, motifs: str, seed: int, threads: int = 1) -> pd.DataFrame:
    return site_enrichment(read_motifs(motifs), Genome(genome), called["sites"], seed, threads)
