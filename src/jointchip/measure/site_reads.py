"""One library's reads at each site, and the background that its flanks predict there."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from jointchip.data.fragments import Fragments
from jointchip.measure.site_noise import background_spread
from jointchip.reads.fragment_length import centres
from jointchip.reads.gc_bias import GcBias
from jointchip.units.nearest import by_chromosome

RINGS = 4  # of equal width about a summit, over which the shape of a peak is learnt
_FLANK = 5000  # bases on each side that give the local background
_PEAK_REACH = 400  # bases around any site that are no background
_FLANK_PRIOR = 1000  # bases of the chromosome's mean background that steady a sparse flank
_COPIES_PRIOR = 20  # reads that draw a flank's copy number towards the usual one
_FLAT_READS = 20  # keep the shape flat in a library that shows no peaks
# DNA is missing where so many gaps between reads span a stretch in which so many reads are due.
_MISSING = {1: 20, 9: 90}
_BESIDE = np.array([-1300, -1000, -700, 700, 1000, 1300])  # from a summit: where the noise is measured
_NOISE_SITES = 1000


class Column(NamedTuple):
    """One source's part of `Measurements` and `SiteDetails`."""

    values: np.ndarray
    background: np.ndarray  # NaN where the source has no coverage or no probes
    variance: np.ndarray
    exposure: np.ndarray
    raised: np.ndarray
    rings: np.ndarray
    widths: np.ndarray
    shape: np.ndarray


def _own_stretch(summit: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """Within `reach` of each summit, and nearer to it than to its neighbours."""
    middle = (summit[1:] + summit[:-1] + 1) // 2
    return np.maximum(summit - reach, np.append(0, middle)), np.minimum(
        summit + reach, np.append(middle, 2**31 - 1)
    )


def _peak_shape(rings: np.ndarray, due: np.ndarray) -> np.ndarray:
    """Each site counts by the root of its reads, so that no pile decides alone."""
    weight = 1 / np.sqrt(1 + rings.sum(axis=1, keepdims=True))
    excess = np.maximum(np.nansum(weight * (rings - due), axis=0), 0) + _FLAT_READS
    return excess / excess.mean()


class _Chromosome:
    """A library's fragment centres on one chromosome."""

    def __init__(self, library: Fragments, index: int, fragment_length: int, bias: GcBias | None) -> None:
        self.centres = np.sort(centres(library, index, fragment_length))
        self.length = library.lengths[index]
        self._names, self._bias = [library.chroms[index]], bias

    def _before(self, places: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.centres, np.clip(places, 0, 2**31 - 1).astype(self.centres.dtype))

    def reads(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        return self._before(end) - self._before(start)

    def bases(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Each counts by the library's GC curve."""
        return (end - start) * (self._bias.mean(self._names, 0, start, end) if self._bias else 1.0)

    def flanks(self, summit: np.ndarray) -> np.ndarray:
        """The reads and the bases about each summit, without those near any site."""
        start, end = _own_stretch(summit, _PEAK_REACH)
        in_peaks = np.pad([self.reads(start, end), self.bases(start, end)], [(0, 0), (1, 0)]).cumsum(axis=1)
        first, last = np.searchsorted(summit, summit - _FLANK), np.searchsorted(summit, summit + _FLANK) - 1
        left = np.minimum(np.maximum(summit - _FLANK, 0), start[first])
        right = np.maximum(np.minimum(summit + _FLANK, self.length), end[last])
        in_all = np.array([self.reads(left, right), self.bases(left, right)])
        return np.maximum(in_all - (in_peaks[:, last + 1] - in_peaks[:, first]), 0)

    def spans(self, summit: np.ndarray) -> np.ndarray:
        """The length of the gaps between reads about each summit, for each number of them in `_MISSING`."""
        after, reach = self._before(summit)[:, None], np.array(list(_MISSING)) // 2
        first, last = after - 1 - reach, after + reach
        start = np.where(first >= 0, self.centres.take(first, mode="clip"), 0)
        return np.where(last < len(self.centres), self.centres.take(last, mode="clip"), self.length) - start

    def beside(self, summit: np.ndarray, rate: np.ndarray, reach: int, avoided: np.ndarray) -> np.ndarray:
        """The reads seen and due in stretches as wide as a site, beside these summits and clear of the `avoided`."""
        middle = (summit[:, None] + _BESIDE).ravel()
        start, end = middle - reach, middle + reach
        clear = np.searchsorted(avoided, start - _PEAK_REACH) == np.searchsorted(avoided, end + _PEAK_REACH)
        due = np.repeat(rate, len(_BESIDE)) * self.bases(start, end)
        return np.array([self.reads(start, end), due])[:, clear & (start >= 0) & (end <= self.length)]


def _usual_rate(reads: np.ndarray, bases: np.ndarray) -> float:
    """The median flank's, among those that have reads."""
    rates = (reads / np.maximum(bases, _FLANK_PRIOR))[reads > 0]
    return float(np.median(rates)) if len(rates) else 1 / (bases.sum() + _FLANK_PRIOR)


def reads_at(sites: pd.DataFrame, library: Fragments, fragment_length: int, bias: GcBias | None) -> Column:
    """`sites` has `chrom`, `summit` and `likely`. Reads count up to half of `fragment_length` from a summit."""
    rings, widths = np.zeros((2, len(sites), RINGS))
    flanks, spans = np.zeros((2, len(sites))), np.zeros((len(sites), len(_MISSING)))
    rate, gc_factor = np.full(len(sites), np.nan), np.ones(len(sites))
    reaches = np.linspace(0, np.clip(fragment_length // 2, 30, 150), RINGS + 1).astype(int)
    summits, beside = sites["summit"].to_numpy(np.int64), [np.empty((2, 0))]
    likely = sites["likely"].to_numpy()
    step = 1 + len(sites) // _NOISE_SITES
    for index, rows in by_chromosome(sites, library.chroms).items():
        chrom, summit = _Chromosome(library, index, fragment_length, bias), summits[rows]
        if not len(chrom.centres):
            continue
        start, end = np.stack([_own_stretch(summit, reach) for reach in reaches], axis=2)
        rings[rows], widths[rows] = np.diff(chrom.reads(start, end)), np.diff(end - start) + 1e-3
        gc_factor[rows] = (chrom.bases(start[:, -1], end[:, -1]) + 1e-3) / ((end - start)[:, -1] + 1e-3)
        reads, bases = flanks[:, rows] = chrom.flanks(summit)
        mean = (reads.sum() + 1) / (bases.sum() + _FLANK_PRIOR)
        rate[rows], spans[rows] = (reads + _FLANK_PRIOR * mean) / (bases + _FLANK_PRIOR), chrom.spans(summit)
        # Doubtful candidates are not avoided, since they are the very noise that is to be measured.
        beside.append(chrom.beside(summit[::step], rate[rows][::step], reaches[-1], summit[likely[rows]]))
    reads, bases = flanks
    usual = _usual_rate(reads, bases)
    missing = (spans > np.maximum(np.array(list(_MISSING.values())) / usual, 2 * _FLANK)).any(axis=1)
    missing &= rings.sum(axis=1) < 2  # one read may be a stray
    background = np.where(missing, np.nan, np.maximum(widths.sum(axis=1), 1) * gc_factor * rate)
    widths /= widths.sum(axis=1, keepdims=True) + 1e-9
    return Column(
        values=rings.sum(axis=1),
        background=background,
        variance=(background_spread(*np.hstack(beside)) * background) ** 2,
        exposure=gc_factor * (reads + _COPIES_PRIOR) / (usual * bases + _COPIES_PRIOR),
        raised=np.ones(len(sites)),
        rings=rings,
        widths=widths,
        shape=_peak_shape(rings, background[:, None] * widths),
    )
