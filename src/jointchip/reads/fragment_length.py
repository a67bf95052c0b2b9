"""The fragment length of a library, and its fragments' centres."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from jointchip.compiled import kernel
from jointchip.data.fragments import Fragments

USUAL_LENGTH = 200  # where the reads do not tell
_LONGEST = 600
_SAMPLED_READS = 3_000_000
_CROWD = 50  # reads within _LONGEST; a place with more counts as if it had this many, so that no pile decides alone
_SIGNIFICANT = 5  # standard deviations above the pairs that chance gives
_PHANTOM_REACH = 10  # mappability alone pairs the strands at about the read length


@kernel
def _strand_distances(position: np.ndarray, reverse: np.ndarray, pairs: np.ndarray) -> None:
    """Adds, for each distance, the pairs of a forward and a later reverse 5' end."""
    behind = last = 0
    for first in range(len(position)):
        while last < len(position) and position[last] - position[first] < len(pairs):
            last += 1
        while position[first] - position[behind] >= len(pairs):
            behind += 1
        if not reverse[first]:
            # In a crowd, every `step`-th partner will do, from an offset that varies.
            # It is measured on both sides, or a broad peak's far flank would count for more than its near one.
            step = 1 + (last - behind) // (2 * _CROWD)
            for other in range(first + 1 + first % step, last, step):
                if reverse[other]:
                    pairs[position[other] - position[first]] += 1 / step


def estimate_fragment_length(fragments: Fragments) -> int:
    """The median template of pairs, or else the distance at which the two strands' 5' ends agree best."""
    spaced = slice(None, None, 1 + len(fragments.span) // 100_000)
    span, paired = fragments.span[spaced], fragments.paired[spaced]
    if paired.mean() > 0.5:
        return int(np.median(span[paired]))
    pairs, share = np.zeros(2 * _LONGEST), min(1, _SAMPLED_READS / len(fragments.position))
    for start, stop in zip(fragments.offsets[:-1].tolist(), fragments.offsets[1:].tolist(), strict=True):
        part = slice(start, start + int(share * (stop - start)))
        _strand_distances(fragments.position[part], fragments.reverse[part], pairs)
    distance, read_length = np.arange(len(pairs)), int(np.median(span))
    real = abs(distance - read_length) > _PHANTOM_REACH
    smooth = gaussian_filter1d(np.interp(distance, distance[real], pairs[real]), sigma := 10, mode="reflect")
    best, chance = int(np.argmax(smooth[:_LONGEST])), np.median(pairs[_LONGEST:])
    noise = np.sqrt(max(chance, 1) / (2 * np.sqrt(np.pi) * sigma))
    return best + 1 if smooth[best] - chance > _SIGNIFICANT * noise else USUAL_LENGTH


def centres(fragments: Fragments, chrom_index: int, fragment_length: int) -> np.ndarray:
    """The middle of each fragment on one chromosome, nearly but not quite in order."""
    part = fragments.on(chrom_index)
    half = np.int32(fragment_length // 2)
    shift = np.where(
        fragments.paired[part], fragments.span[part] // 2, np.where(fragments.reverse[part], -half, half)
    )
    return np.clip(fragments.position[part] + shift, 0, np.int32(fragments.lengths[chrom_index] - 1))
