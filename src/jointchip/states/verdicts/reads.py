"""The verdict on a sequencing library."""

from collections.abc import Sequence

import numpy as np

from jointchip.chromosomes import match
from jointchip.data.fragments import Fragments
from jointchip.data.gc import GcContent
from jointchip.data.verdict import Verdict
from jointchip.reads.background import measure_background
from jointchip.reads.bins import Bins
from jointchip.reads.fragment_length import estimate_fragment_length
from jointchip.reads.molecules import without_copies
from jointchip.states.verdicts.structure import NO_READS, Structure, rival_of, verdict_of
from jointchip.states.verdicts.windows import Binned, structure_by_width

_BITS = 8  # a bin holds about one site
_MOST_BINS, _PIECE = 1 << 21, 1 << 14  # a large genome is judged on evenly spread pieces
_LEAST = 0.05  # of the mean background
_AROUND = 24  # bins each way in which the width of the signal is measured
_MOST_PLACES = 2000
_BROAD = 4000  # bases


def _signal_width(counts: np.ndarray, found: dict[int, Structure]) -> float:
    """In bins: the width of a flat block that is as concentrated as the reads about a usual enriched window."""
    bins = max(found, key=lambda bins: found[bins].ratio * (bins <= _AROUND))
    places = np.flatnonzero(found[bins].enriched) * bins + bins // 2
    if not len(places):
        return np.nan
    places = np.minimum(places[:: 1 + len(places) // _MOST_PLACES], len(counts) - 1)
    near = counts.take(places[:, None] + np.arange(-_AROUND, _AROUND), mode="clip").astype(float)
    widest = max(found)
    excess = near - found[widest].due[places // widest, None] / widest
    # Counting noise adds the count itself to each square.
    squares = np.maximum((excess**2 - near).sum(axis=1), 1e-9)
    return float(np.median(np.clip(excess.sum(axis=1).clip(0) ** 2 / squares, 1, 2 * _AROUND)))


def _exposure(molecules: Fragments, gc: GcContent | None, bins: Bins, rows: np.ndarray) -> np.ndarray:
    """The library's own background in these bins, so that neither GC bias nor a gain passes for signal."""
    background = measure_background(molecules, (), gc)
    chrom = np.searchsorted(bins.first, rows, side="right") - 1
    start = (rows - bins.first[chrom]) << bins.bits
    due = background.centres(match(bins.chroms, molecules.chroms)[chrom], start, start + (1 << bins.bits))
    return np.maximum(due, _LEAST * due.mean() + 1e-6).astype(np.float32)


def judge_reads(
    fragments: Fragments, controls: Sequence[Fragments] = (), gc: GcContent | None = None
) -> Verdict:
    if not len(fragments.position):
        return NO_READS
    molecules = without_copies(fragments)
    length, bins = estimate_fragment_length(molecules), Bins(fragments.chroms, fragments.lengths, _BITS)
    counts = bins.count(molecules, length)
    rows = np.flatnonzero(bins.covered(counts))
    rows = rows[(np.arange(len(rows)) // _PIECE) % (1 + len(rows) // _MOST_BINS) == 0]
    counts, exposure = counts[rows], _exposure(molecules, gc, bins, rows)
    own = None
    if controls := [without_copies(one) for one in controls if len(one.position)]:
        seen = np.sum([bins.count(one, length)[rows] for one in controls], axis=0)
        due = np.sum([_exposure(one, gc, bins, rows) for one in controls], axis=0)
        own = Binned(seen, due) if seen.any() else None
    found = structure_by_width(Binned(counts, exposure, is_measured=True), own, 1 << _BITS)
    width = _signal_width(counts, found) * (1 << _BITS)
    figures = {
        "fragment_length": length,
        "enriched_share": max(one.share for one in found.values()),
        "signal_width": float(np.round(width, -2)),
    }
    return verdict_of(
        max(one.ratio for one in found.values()), rival_of(own is not None), figures, bool(width > _BROAD)
    )
