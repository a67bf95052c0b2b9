"""One library's count in each gene."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from jointchip import chromosomes
from jointchip.assembly import check_lengths, check_positions
from jointchip.data.fragments import Fragments
from jointchip.errors import InputError
from jointchip.measure.count_table import ABSENT
from jointchip.reads.counting import count_in_regions
from jointchip.units import genes as regions


def count_genes(
    fragments: Fragments, annotation: Mapping[str, Any], settings: Mapping[str, Any]
) -> np.ndarray:
    """`annotation` holds the `genes`, the FASTA's `lengths` if there is one, and both files' names for messages."""
    file, lengths = settings["file"], dict(zip(fragments.chroms, fragments.lengths.tolist(), strict=True))
    if annotation["lengths"]:
        check_lengths(lengths, file, annotation["lengths"], annotation["fasta"])
    genes = regions.of_types(annotation["genes"], settings["types"], annotation["path"])
    chroms = genes["chrom"].tolist()
    listed = check_positions(chroms, genes["start"].to_numpy(), annotation["path"], lengths, file)
    # Either file may cover part of the genome. If each mostly lacks the other's part, the names differ.
    annotated = chromosomes.match(lengths, list(dict.fromkeys(chroms))) >= 0
    if listed.mean() < 0.5 and fragments.lengths[annotated].sum() < 0.5 * fragments.lengths.sum():
        raise InputError(
            f"{file} ({chromosomes.examples(np.array(list(lengths))[~annotated])}) and {annotation['path']} "
            f"({chromosomes.examples(genes['chrom'][~listed])}) name most chromosomes differently. "
            "Use files of one genome, or rename the chromosomes."
        )
    counts = count_in_regions(
        fragments, chroms, *regions.counted_regions(genes, settings["region"], settings["upstream"])
    )
    if not counts.any():
        raise InputError(f"{file}: no read lies in a gene of {annotation['path']}. Use files of one genome.")
    return np.where(listed, counts, ABSENT)
