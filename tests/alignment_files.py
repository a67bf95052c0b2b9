"""Small alignment files, and their fragments in a form that is easy to compare."""

import numpy as np
from simulators.bam import write_bam

from jointchip.io.alignments import read_alignments
from jointchip.reads.filtering import filter_fragments

GENOME = {"chr1": 200_000, "chrEmpty": 10, "chr2": 300}


def read_fragments(path, *, min_mapq, duplicates, blacklist=None, threads=1):
    return filter_fragments(read_alignments(path, min_mapq, threads), blacklist, duplicates, threads)


def read(path, **options):
    return read_fragments(path, **{"min_mapq": 0, "duplicates": "keep", **options})


def as_tuples(fragments):
    found = []
    for index, chrom in enumerate(fragments.chroms):
        on = fragments.on(index)
        assert (np.diff(fragments.position[on]) >= 0).all()
        arrays = fragments.position, fragments.span, fragments.reverse, fragments.paired
        for position, span, reverse, paired in zip(*(array[on].tolist() for array in arrays), strict=True):
            start = position - span + 1 if reverse else position
            found.append((chrom, start, start + span, "-" if reverse else "pair" if paired else "+"))
    return sorted(found)


def simulate(path, reads, **options):
    random = np.random.default_rng(0)
    chrom = random.choice([0, 2], reads, p=[0.95, 0.05])
    start = random.integers(np.where(chrom == 0, 199_000, 150))
    write_bam(path, GENOME, chrom, start, random.random(reads) < 0.5, sequences=True, **options)
    return chrom, start
