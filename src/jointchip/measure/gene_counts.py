"""One library's count in each gene."""

from collections.abc import Sequence

import numpy as np

from jointchip import chromosomes
from jointchip.assembly import check_lengths, check_positions
from jointchip.data.fragments import Fragments
from jointchip.errors import InputError
from jointchip.measure.count_table import ABSENT
from jointchip.reads.counting import count_in_regions
from jointchip.units.genes import Annotation, counted_regions


def count_genes(
    fragments: Fragments, file: str, annotation: Annotation, types: Sequence[str], region: str, upstream: int
) -> np.ndarray:
    """`file` names the library in messages."""
    lengths, genes = (
        dict(zip(fragments.chroms, fragments.lengths.tolist(), strict=True)),
        annotation.of_types(types),
    )
    if annotation.fasta:
        check_lengths(lengths, file, annotation.fasta[1], annotation.fasta[0])
    chroms = genes["chrom"].tolist()
    listed = check_positions(chroms, genes["start"].to_numpy(), annotation.path, lengths, file)
    # Either file may cover part of the genome. If each mostly lacks the other's part, the names differ.
    annotated = chromosomes.match(lengths, list(dict.fromkeys(chroms))) >= 0
    if listed.mean() < 0.5 and fragments.lengths[annotated].sum() < 0.5 * fragments.lengths.sum():
        raise InputError(
            f"{file} ({chromosomes.examples(np.array(list(lengths))[~annotated])}) and {annotation.path} "
            f"({chromosomes.examples(genes['chrom'][~listed])}) name most chromosomes differently. "
            "Use files of one genome, or rename the chromosomes."
        )
    counts = count_in_regions(fragments, chroms, *counted_regions(genes, region, upstream))
    if not counts.any():
        raise InputError(f"{file}: no read lies in a gene of {annotation.path}. Use files of one genome.")
    return np.where(listed, counts, ABSENT)
