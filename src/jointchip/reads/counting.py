"""Count the fragments that overlap regions."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from jointchip.chromosomes import match
from jointchip.compiled import kernel
from jointchip.data.fragments import Fragments


def count_in_regions(
    fragments: Fragments, chroms: Iterable[str], starts: ArrayLike, ends: ArrayLike
) -> np.ndarray:
    """For each region, the fragments that share a base with it; 0 on a chromosome that the library lacks."""
    names, which = np.unique(np.array(list(chroms), dtype=str), return_inverse=True)
    chrom = match(names.tolist(), fragments.chroms)[which]
    starts, ends = np.array(starts, dtype=np.int64), np.array(ends, dtype=np.int64)
    if not chrom.shape == starts.shape == ends.shape:
        raise ValueError("chroms, starts and ends differ in length")
    longest = int(fragments.span.max(initial=1))
    counts = np.zeros(len(chrom), dtype=np.int64)
    _count(
        fragments.offsets,
        fragments.position,
        fragments.span,
        fragments.reverse,
        longest,
        chrom,
        starts,
        ends,
        counts,
    )
    return counts


@kernel
def _first_from(position: np.ndarray, low: int, high: int, base: int) -> int:
    while low < high:
        middle = (low + high) // 2
        if position[middle] < base:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _count(
    offsets: np.ndarray,
    position: np.ndarray,
    span: np.ndarray,
    reverse: np.ndarray,
    longest: int,
    chrom: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    counts: np.ndarray,
) -> None:
    for region in range(len(chrom)):
        start, end = starts[region], ends[region]
        if chrom[region] < 0 or end <= start:
            continue
        low, high = offsets[chrom[region]], offsets[chrom[region] + 1]
        first, stop = _first_from(position, low, high, start), _first_from(position, low, high, end)
        # Those with their 5' base inside, then those that reach in from the left and from the right.
        count = stop - first
        for index in range(_first_from(position, low, first, start - longest), first):
            count += (not reverse[index]) & (start - position[index] < span[index])
        for index in range(stop, _first_from(position, stop, high, end + longest)):
            count += reverse[index] & (position[index] - end + 1 < span[index])
        counts[region] = count
