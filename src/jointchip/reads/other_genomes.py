"""Take the contigs of other genomes out of a library (docs/counting.md)."""

import logging

import numpy as np

from jointchip import chromosomes
from jointchip.assembly import Reference
from jointchip.data.keys import PIECE, POSITION_SHIFT, chromosome_starts, runs_of

log = logging.getLogger(__name__)

MANY_READS = 0.001  # of a library; spike-ins are added at several times this
NAMED = 10  # contigs, at most


def foreign_contigs(
    names: list[str], reads: np.ndarray, spiked: np.ndarray, reference: Reference | None, library: str
) -> tuple[np.ndarray, dict[str, str]]:
    """Which contigs, apart from a declared spike-in, are not of the FASTA's genome, and what to say of them."""
    if reference is None:
        return np.zeros(len(names), np.bool_), {}
    fasta, lengths = reference
    in_fasta = chromosomes.match(names, list(lengths)) >= 0
    if (in_fasta | spiked).all():
        return np.zeros(len(names), np.bool_), {}
    foreign = chromosomes.is_foreign(names, in_fasta & ~spiked) & ~spiked
    if kept := _busiest(names, reads, ~(in_fasta | spiked | foreign)):
        log.warning(
            "%s has reads on %s, which %s lacks. They are kept, as the names fit its genome. "
            "If they are another genome's, set genome.spike_in.",
            *(library, kept, fasta),
        )
    if left_out := _busiest(names, reads, foreign):
        log.warning(
            "%s has %s reads on %s, which %s lacks. They are left out. "
            "If they are a spike-in, set genome.spike_in; to analyse them, add them to the FASTA.",
            *(library, f"{reads[foreign].sum():,}", left_out, fasta),
        )
    return foreign, {"foreign_contigs": left_out} if left_out else {}


def _busiest(names: list[str], reads: np.ndarray, chosen: np.ndarray) -> str:
    """The chosen contigs, most reads first, if together they have many."""
    if reads[chosen].sum() < MANY_READS * reads.sum():
        return ""
    rows = np.flatnonzero(chosen & (reads > 0))
    rows = rows[np.argsort(-reads[rows], kind="stable")]
    more = f" and {len(rows) - NAMED:,} more" if len(rows) > NAMED else ""
    return ", ".join(names[row] for row in rows[:NAMED]) + more


def take_out(
    keys: np.ndarray, starts: np.ndarray, host: np.ndarray, spiked: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The host's keys, moved to the front of `keys` and onto its own chromosomes, and the spike-in's."""
    spike_keys = np.concatenate([keys[:0], *(run for _, run in runs_of(keys, starts, spiked))])
    removed = chromosome_starts(np.diff(starts) * ~host)
    filled = 0
    for chrom, run in runs_of(keys, starts, host):
        if chrom > 0:
            for first in range(0, len(run), PIECE):
                piece = run[first : first + PIECE]
                keys[filled + first :][: len(piece)] = piece - (removed[chrom] << POSITION_SHIFT)
        filled += len(run)
    return keys[:filled], spike_keys
