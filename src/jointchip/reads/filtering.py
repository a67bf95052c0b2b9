"""From a file's alignments to its fragments: the blacklist, then duplicates (docs/counting.md)."""

import numpy as np

from jointchip.data.fragments import Fragments
from jointchip.data.keys import Alignments, unpack
from jointchip.errors import InputError
from jointchip.reads.blacklist import Regions, lay_out, outside
from jointchip.reads.duplicates import select

_CAUSES = {
    "dropped_unmapped": "unmapped (align the reads first)",
    "dropped_secondary": "secondary alignments",
    "dropped_supplementary": "supplementary alignments",
    "dropped_qc_failed": "flagged as failing quality control",
    "second_mates": "second mates (a pair is counted by its first mate)",
    "dropped_low_mapq": "below reads.min_mapq (lower it)",
    "dropped_off_chromosome": "past the end of their chromosome (check the header)",
    "dropped_blacklist": "in the blacklist (check genome.blacklist)",
}


def filter_fragments(
    alignments: Alignments, blacklist: Regions | None, duplicates: str, threads: int = 1
) -> Fragments:
    """Overwrites the keys of `alignments` to save memory, so they serve only once."""
    keys = alignments.keys
    if blacklist is not None:
        keys = outside(keys, *lay_out(blacklist, alignments.chromosomes, alignments.name), threads)
    tally = {**alignments.tally, "dropped_blacklist": len(alignments.keys) - len(keys)}
    if len(keys) == 0:
        raise _no_reads(alignments.name, tally)
    keep, rule = select(keys, duplicates, threads)
    kept = int(np.count_nonzero(keep))
    stats = {**tally, "dropped_duplicate": len(keys) - kept, "fragments": kept, **rule}
    return unpack(keys, keep, alignments.chromosomes, stats, threads)


def _no_reads(name: str, tally: dict[str, int]) -> InputError:
    if tally["records"] == 0:
        return InputError(
            f"{name} has no usable reads: it holds a header and no records. Check the alignment step."
        )
    causes = "; ".join(f"{tally[fate]:,} are {cause}" for fate, cause in _CAUSES.items() if tally[fate])
    return InputError(f"{name} has no usable reads. Of its {tally['records']:,} records, {causes}.")
