"""The GC content along the genome, from which each library's GC bias is learnt."""

import numpy as np

from jointchip.data.gc import BIN, GcContent, strong_bases
from jointchip.io.fasta import Genome

_PIECE = BIN << 14  # bases that stay in the processor's cache


def gc_content(genome: str) -> GcContent:
    sequence = Genome(genome)
    pieces = [
        (chrom, start) for chrom, length in sequence.lengths.items() for start in range(0, length, _PIECE)
    ]
    starts = np.array([start for _, start in pieces], np.int64)
    texts = sequence.fetch([chrom for chrom, _ in pieces], starts, starts + _PIECE)
    offsets = np.cumsum([0, *(-(-length // BIN) for length in sequence.lengths.values())])
    return GcContent(sequence.lengths, offsets, np.concatenate([strong_bases(text) for text in texts]))
