"""Linear amplification, as in TIP-seq: copies of a molecule share one read's start, and end anywhere.

Other protocols put either adapter on either end, so hot spots and depth stack the starts of read 1 and
read 2 alike. Each is therefore the other's control (docs/counting.md).
"""

import numpy as np

from jointchip.data.keys import (
    FORWARD,
    KIND_SHIFT,
    PAIR,
    POSITION_SHIFT,
    REVERSE,
    SPAN_SHIFT,
    first_keys,
    in_pieces,
    kind_of,
    span_of,
)

FINDING = "linear amplification"
STRETCHES, STRETCH = 32, 2048  # evenly spread runs of fragments that describe a library
LONGEST_PAIR = 1000  # bases; longer pairs are too rare to be looked for before a stretch
LONE_QUANTILE = 0.75  # of the distance to the next start; in peaks, an exonuclease also stacks one read
FEWEST_COPIED = 0.03  # of the molecules; so few copies do less harm than ignoring one end of every pair
STANDARD_ERRORS = 5
LAST = np.iinfo(np.int64).max


def shared_read(keys: np.ndarray) -> int:
    """The read, 1 or 2, whose lone starts have several mates more often than the other's. 0 for neither."""
    places = keys[:: max(STRETCH, len(keys) // STRETCHES)] >> POSITION_SHIFT
    stops = np.append(keys[STRETCH :: max(STRETCH, len(keys) // STRETCHES)], keys[-1]) >> POSITION_SHIFT
    found: dict[int, list[np.ndarray]] = {1: [], 2: []}
    for begin, end in zip(places, stops, strict=False):
        first, stop = first_keys(keys, np.array([begin - LONGEST_PAIR, end]))
        near = keys[first:stop]
        pairs = near[(kind_of(near) == PAIR) & (np.diff(near, prepend=-1) != 0)]
        pairs = pairs[span_of(pairs) <= LONGEST_PAIR]
        for read, starts in found.items():
            starts += _starts(_by_read(pairs, read), begin, end)
    lone = [_lone_with_several_mates(np.concatenate(starts, axis=1)) for starts in found.values()]
    if min(map(len, lone)) == 0:
        return 0
    shares, both = [own.mean() for own in lone], np.concatenate(lone).mean()
    error = np.sqrt(both * (1 - both) * sum(1 / len(own) for own in lone))
    is_linear = max(shares) - min(shares) > max(STANDARD_ERRORS * error, FEWEST_COPIED)
    return 1 + int(np.argmax(shares)) if is_linear else 0


def _starts(reads: np.ndarray, begin: int, end: int) -> list[np.ndarray]:
    """For each strand, two rows: each start's distance to the nearest other, and its number of mates."""
    position = reads >> POSITION_SHIFT
    inside = (position >= begin) & (position < end)
    strands = []
    for kind in (FORWARD, REVERSE):
        starts, mates = np.unique(position[inside & (kind_of(reads) == kind)], return_counts=True)
        gaps = np.diff(starts)
        strands.append(np.stack([np.minimum(gaps[1:], gaps[:-1]), mates[1:-1]]))
    return strands


def _lone_with_several_mates(starts: np.ndarray) -> np.ndarray:
    distance, mates = starts
    return mates[distance >= np.quantile(distance, LONE_QUANTILE)] > 1 if len(mates) else mates


def _by_read(keys: np.ndarray, read: int) -> np.ndarray:
    """Each pair as a single read of the pair's length. The lowest bit then says that it was a pair."""
    span, is_right = span_of(keys), (keys & 1) ^ (read - 1)
    position = (keys >> POSITION_SHIFT) + (span - 1) * is_right
    kind = np.where(is_right, REVERSE, FORWARD)
    single = position << POSITION_SHIFT | kind << KIND_SHIFT | span << SPAN_SHIFT | 1
    return np.where(kind_of(keys) == PAIR, single, keys)


def stack_by_read(keys: np.ndarray, read: int, threads: int) -> None:
    """Rewrite and sort the keys so that pairs stack as single reads do, by the start of `read`."""

    def rewrite(first: int, stop: int) -> None:
        keys[first:stop] = _by_read(keys[first:stop], read)

    in_pieces(rewrite, len(keys), threads)
    keys.sort()


def restore(keys: np.ndarray, keep: np.ndarray, threads: int) -> np.ndarray:
    """After `stack_by_read`, make pairs of the kept keys again and sort them to the front. Returns which they are."""

    def rewrite(first: int, stop: int) -> None:
        piece = keys[first:stop]
        span = span_of(piece)
        left = (piece >> POSITION_SHIFT) - (span - 1) * (kind_of(piece) == REVERSE)
        pairs = left << POSITION_SHIFT | PAIR << KIND_SHIFT | span << SPAN_SHIFT
        piece[:] = np.where(keep[first:stop], np.where(piece & 1, pairs, piece), LAST)

    in_pieces(rewrite, len(keys), threads)
    keys.sort()
    return keys != LAST
