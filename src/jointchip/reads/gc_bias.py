"""How a library's coverage depends on the GC content of its fragments, learnt from the reads away from peaks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from jointchip.chromosomes import match
from jointchip.compiled import kernel
from jointchip.data.fragments import Fragments
from jointchip.data.gc import BIN, BIN_BITS, UNKNOWN, GcContent
from jointchip.reads.fragment_length import estimate_fragment_length

PERCENTS = 101  # entries of a curve. One more follows them, for unknown sequence
_BLOCK = 256  # bins that share a level of their own, so that copy number and broad domains are not GC bias
_MOST_BLOCKS = 1024
_DEEPEST = 3  # times the median; a deeper block, such as an organelle's, counts as if it were this deep
_PEAK_BINS, _PEAK_SDS = 5, 3  # so many bins, this far above their background, may hold a peak
_ROUNDS = 4
_SLOPE, _BEND = 0.1, 0.005  # prior standard deviations of a log curve's first and second differences


def window_weights(length: float) -> np.ndarray:
    """The share of each bin in a stretch of this length, whose middle lies anywhere in the middle bin."""
    reach = int(np.ceil(length / 2 / BIN - 0.25))
    edges = (np.arange(-reach, reach + 2) - 0.5) * BIN - np.linspace(-BIN / 2, BIN / 2, 9)[:, None]
    overlap = np.diff(edges.clip(-length / 2, length / 2)).sum(axis=0)
    return overlap / overlap.sum()


def first_bins(gc: GcContent, chroms: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Where each chromosome's bins begin in `gc.strong`, and their number: 0 for one that the FASTA lacks."""
    found = match(chroms, list(gc.lengths))
    return gc.offsets[found], np.diff(gc.offsets)[found] * (found >= 0)


@kernel
def _percent(strong: np.ndarray, weights: np.ndarray, middle: int) -> int:
    first = middle - len(weights) // 2
    if first < 0 or first + len(weights) > len(strong):
        return PERCENTS
    total, highest = 0.0, 0
    for step in range(len(weights)):
        count = strong[np.uint64(first + step)]
        total += weights[step] * count
        highest = max(highest, count)
    return PERCENTS if highest == UNKNOWN else int(total * (100 / BIN) + 0.5)


@kernel
def gc_percents(strong: np.ndarray, weights: np.ndarray, bins: np.ndarray) -> np.ndarray:
    """The GC content about each of these bins, or PERCENTS where it is unknown."""
    percents = np.empty(len(bins), np.uint8)
    for index in range(len(bins)):
        percents[index] = _percent(strong, weights, bins[index])
    return percents


@kernel
def _means(
    strong: np.ndarray, weights: np.ndarray, curve: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    means = np.ones(len(starts), np.float32)
    for index in range(len(starts)):
        start, end, total = starts[index], ends[index], 0.0
        if end > start:
            for middle in range(start >> BIN_BITS, ((end - 1) >> BIN_BITS) + 1):
                bases = min(end, (middle + 1) << BIN_BITS) - max(start, middle << BIN_BITS)
                total += bases * curve[_percent(strong, weights, middle)]
            means[index] = total / (end - start)
    return means


@dataclass(frozen=True)
class GcBias:
    """The factor by which GC content multiplies a library's background. Its mean is 1 where there are reads."""

    gc: GcContent
    weights: np.ndarray  # of the bins about a fragment's centre
    curve: np.ndarray  # the factor at each percent of GC, and 1 for unknown sequence

    def mean(
        self, chroms: Sequence[str], chrom: np.ndarray | int, starts: np.ndarray, ends: np.ndarray
    ) -> np.ndarray:
        """For the fragments centred in each stretch, of any length. `chrom` indexes `chroms`."""
        first, bins = first_bins(self.gc, chroms)
        return self.mean_within(first[chrom], bins[chrom], starts, ends)

    def mean_within(
        self, first: np.ndarray, bins: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> np.ndarray:
        """The same, given the `first_bins` of each stretch's chromosome."""
        starts, ends = ((first << BIN_BITS) + np.clip(place, 0, bins << BIN_BITS) for place in (starts, ends))
        return _means(self.gc.strong, self.weights, self.curve, starts, ends)


def roughness() -> np.ndarray:
    """The prior precision of a curve, which keeps it smooth where data are few."""
    slope, bend = (np.diff(np.eye(PERCENTS), order, axis=0) for order in (1, 2))
    return slope.T @ slope / _SLOPE**2 + bend.T @ bend / _BEND**2 + 1e-6 * np.eye(PERCENTS)


def _blocks(fragments: Fragments, gc: GcContent, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spread blocks that have reads: the fragment centres in each bin, and its place in `gc.strong`."""
    size, found = _BLOCK * BIN, [np.empty((0, 4), np.int64)]
    for chrom, (first, bins) in enumerate(zip(*first_bins(gc, fragments.chroms), strict=True)):
        part, edges = fragments.on(chrom), np.arange(0, bins * BIN + 1, size, dtype=np.int32)
        rows = part.start + fragments.position[part].searchsorted(edges)
        found.append(np.column_stack([rows[:-1], rows[1:], edges[:-1], first + edges[:-1] // BIN]))
    blocks = np.concatenate(found)
    blocks = blocks[blocks[:, 1] > blocks[:, 0]]
    low, high, start, first = blocks[:: 1 + len(blocks) // _MOST_BLOCKS].T
    block = np.repeat(np.arange(len(low)), high - low)
    rows = (high - np.cumsum(high - low))[block] + np.arange(len(block))
    inwards = np.where(fragments.reverse[rows], -(length // 2), length // 2)
    centre = fragments.position[rows] + np.where(fragments.paired[rows], fragments.span[rows] // 2, inwards)
    own = np.clip((centre - start[block]) >> BIN_BITS, 0, _BLOCK - 1)
    counts = np.bincount(block * _BLOCK + own, minlength=len(low) * _BLOCK).reshape(-1, _BLOCK)
    # The ends of a block lack the fragments whose reads lie beyond it.
    inner = np.arange(_BLOCK)[(margin := min(length // BIN + 1, _BLOCK // 4)) : -margin]
    return counts[:, inner].astype(np.float32), first[:, None] + inner


def _fit(counts: np.ndarray, percent: np.ndarray, quiet: np.ndarray, log: np.ndarray) -> np.ndarray:
    """Improves the `log` curve of a Poisson regression on GC, with a level for each block."""
    cells = (np.arange(len(counts))[:, None] * PERCENTS + percent)[quiet]
    seen, bins = (
        np.bincount(cells, weights, len(counts) * PERCENTS).reshape(-1, PERCENTS)
        for weights in (counts[quiet], None)
    )
    reads, penalty = seen.sum(axis=1, keepdims=True), roughness()
    seen = seen * np.minimum(_DEEPEST * max(np.median(reads), 1) / np.maximum(reads, 1), 1)
    for _ in range(_ROUNDS):
        due = bins * np.exp(log)
        due = (seen.sum(axis=1) / (due.sum(axis=1) + 1e-9)) @ due
        step = np.minimum(seen.sum(axis=0) - due, 2 * due)  # Newton's method overshoots a steep rise
        log = np.linalg.solve(penalty + np.diag(due), due * log + step)
    return log


def learn_gc_bias(fragments: Fragments, gc: GcContent, fragment_length: int | None = None) -> GcBias:
    """Peaks are left out, or a factor that binds GC-rich DNA would pass for bias. Give reads without PCR copies."""
    if not len(fragments.position):
        return GcBias(gc, np.ones(1), np.ones(PERCENTS + 1))
    length = max(fragment_length or estimate_fragment_length(fragments), BIN)
    (counts, bins), weights = _blocks(fragments, gc, length), window_weights(length)
    percent = gc_percents(gc.strong, weights, bins.ravel()).reshape(bins.shape)
    quiet = known = percent < PERCENTS
    if not known.any():
        return GcBias(gc, weights, np.ones(PERCENTS + 1))
    near, log = uniform_filter1d(counts, _PEAK_BINS) * _PEAK_BINS, np.zeros(PERCENTS)
    for _ in range(_ROUNDS):
        factor = np.append(np.exp(log), 1).astype(np.float32)[percent]
        level = (counts * quiet).sum(axis=1) / ((factor * quiet).sum(axis=1) + 1e-9)
        due = uniform_filter1d(factor, _PEAK_BINS) * (_PEAK_BINS * level[:, None])
        quiet = known & ~maximum_filter1d(near > due + _PEAK_SDS * np.sqrt(due) + 2, 2 * _PEAK_BINS + 1)
        log = _fit(counts, percent, quiet, log)
    return GcBias(gc, weights, np.append(np.exp(log) / np.exp(log)[percent[known]].mean(), 1))
