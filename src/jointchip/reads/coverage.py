"""A library's coverage along the genome (docs/quality.md)."""

import numpy as np

from jointchip.data.fragments import Fragments
from jointchip.data.track import Runs, Track

BIN = 25


def _extents(fragments: Fragments, chrom_index: int, fragment_length: int) -> tuple[np.ndarray, np.ndarray]:
    """First and last base. Pairs keep their length, and no read is shortened."""
    part = fragments.on(chrom_index)
    span, position = fragments.span[part].astype(np.int64), fragments.position[part]
    reach = np.where(fragments.paired[part], span, np.maximum(span, fragment_length)) - 1
    first = position - reach * fragments.reverse[part]
    return np.maximum(first, 0), np.minimum(first + reach, fragments.lengths[chrom_index] - 1)


def _depth_runs(first: np.ndarray, last: np.ndarray, length: int) -> Runs:
    # Most bins are empty, so only the places where the depth steps are visited. The lowest bit marks a step up.
    # The first pair cancels out and makes the runs begin at 0; the second makes them reach the end.
    bins = -(-length // BIN)
    ends_of_chromosome = [0, 1, 2 * bins, 2 * bins + 1]
    steps = np.concatenate([first // BIN * 2 + 1, (last // BIN + 1) * 2, ends_of_chromosome], dtype=np.int32)
    steps.sort()
    place, depth = steps >> 1, np.cumsum((steps & 1) * 2 - 1, dtype=np.int32)
    settled = np.flatnonzero(np.diff(place))
    changed = settled[np.diff(depth[settled], prepend=-1) != 0]
    starts = place[changed] * BIN
    return starts, np.append(starts[1:], np.int32(length)), depth[changed]


def coverage(fragments: Fragments, chrom_index: int, fragment_length: int) -> Runs:
    """The fragments that touch each bin, per million in the library, as runs that leave no gap."""
    first, last = _extents(fragments, chrom_index, fragment_length)
    starts, ends, depth = _depth_runs(first, last, int(fragments.lengths[chrom_index]))
    return starts, ends, depth.astype(np.float32) * np.float32(1e6 / max(len(fragments.position), 1))


def coverage_by_name(fragments: Fragments, fragment_length: int) -> Track:
    index = {chrom: number for number, chrom in enumerate(fragments.chroms)}
    lengths = dict(zip(fragments.chroms, fragments.lengths.tolist(), strict=True))
    return Track(lambda chrom: coverage(fragments, index[chrom], fragment_length), lengths)
