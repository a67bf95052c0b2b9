"""The annotation's genes, with their lengths and their promoters' GC."""

import numpy as np

from jointchip.assembly import check_positions
from jointchip.io.annotation import read_genes
from jointchip.io.fasta import Genome
from jointchip.units.genes import Annotation, gc_fraction, promoters


def annotate(annotation: str, fasta: str | None, genome: str | None = None) -> Annotation:
    """`genome` is the folder in which `fasta` was indexed."""
    genes = read_genes(annotation)
    genes = genes.assign(length=np.maximum(genes["end"] - genes["start"], 1), gc=np.nan)
    if not (fasta and genome):
        return Annotation(genes, annotation, None)
    sequence, chroms = Genome(genome), genes["chrom"].tolist()
    check_positions(chroms, genes["start"].to_numpy(), annotation, sequence.lengths, fasta)
    genes["gc"] = gc_fraction(sequence.fetch(chroms, *promoters(genes)))
    return Annotation(genes, annotation, (fasta, sequence.lengths))
