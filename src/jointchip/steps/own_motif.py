"""How well each method's sites hold the factor's own motif."""

import pandas as pd

from jointchip.data.motif import find_motif
from jointchip.enrichment.motifs.methods import methods_table
from jointchip.io.fasta import Genome
from jointchip.io.motifs import read_motifs
from jointchip.steps.call_sites import CalledSites


def own_motif(
    called: CalledSites, genome: str, motifs: str, motif: str, model: str, seed: int
) -> pd.DataFrame:
    methods = {model if name == "sites" else name: sites for name, sites in called.items()}
    return methods_table(find_motif(read_motifs(motifs), motif, motifs), Genome(genome), methods, seed)
