"""The places that a plot samples."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from jointchip.chromosomes import match


class Places(NamedTuple):
    chrom: Sequence[str]
    position: np.ndarray
    strand: Sequence[str]


def spread_over(lengths: Mapping[str, int], most: int, width: int) -> Places:
    """The starts of whole windows, evenly spaced over the genome."""
    firsts = np.cumsum([0, *(length // width for length in lengths.values())])
    window = _evenly(int(firsts[-1]), most)
    chrom = np.searchsorted(firsts, window, side="right") - 1
    return Places(
        np.array(list(lengths))[chrom].tolist(), (window - firsts[chrom]) * width, "+" * len(window)
    )


def _evenly(count: int, most: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, most)).astype(np.int64)


def bed_rows(places: Places, lengths: Mapping[str, int], most: int, width: int = 1) -> list[str]:
    """At most `most` of the places that lie on these chromosomes, in their spelling."""
    names, chrom = list(lengths), match(places.chrom, list(lengths))
    usable = np.flatnonzero(
        (chrom >= 0) & (places.position + width <= np.array(list(lengths.values()))[chrom])
    )
    return [
        f"{names[chrom[k]]}\t{places.position[k]}\t{places.position[k] + width}\tr{k}\t0\t{places.strand[k]}\n"
        for k in usable[_evenly(len(usable), most)]
    ]
