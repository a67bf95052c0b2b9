"""What each source shows at each site of the union, whether or not its line called the site."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from jointchip.data.fragments import Fragments
from jointchip.data.probes import Probes
from jointchip.reads.fragment_length import centres, estimate_fragment_length
from jointchip.sites.data import LineData
from jointchip.units.nearest import by_chromosome

_FLANK = 5000  # bases on each side that give the local background
_PEAK_REACH = 400  # bases around any site that are no background
_FLANK_PRIOR = 1000  # bases of the chromosome's mean background that steady a sparse flank
_CONTROL_PRIOR = 4  # reads that shrink a control's excess at a site
_PROBE_REACH = 250
_RINGS = 4  # of equal width about a summit, over which the shape of a peak is learnt
_FLAT_READS = 20  # keep that shape flat in a library that shows no peaks
_SILENT = 20  # a gap between reads in which this many are due was not sequenced


@dataclass(frozen=True)
class Reads:
    rings: np.ndarray  # sites × rings: the fragment centres, from the summit outwards
    background: np.ndarray  # of all rings together; NaN where the library has no coverage
    widths: np.ndarray  # sites × rings: each ring's share of the bases
    shape: np.ndarray  # for each ring, the relative density of a site's own fragments
    controlled: bool = False

    @property
    def count(self) -> np.ndarray:
        return self.rings.sum(axis=1)

    def at(self, sites: np.ndarray) -> "Reads":
        return replace(
            self, rings=self.rings[sites], background=self.background[sites], widths=self.widths[sites]
        )


@dataclass(frozen=True)
class Ratios:
    mean: np.ndarray  # of the probes near the summit; NaN where there are none
    variance: np.ndarray  # of that mean where nothing is bound

    def at(self, sites: np.ndarray) -> "Ratios":
        return Ratios(self.mean[sites], self.variance[sites])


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


def _covered(at: np.ndarray, summit: np.ndarray, length: int) -> np.ndarray:
    """False in gaps between reads that are too long for chance, and longer than the flanks."""
    gaps = np.diff(at, prepend=0, append=length)
    # Three quarters of chance gaps are below 1.39 times their mean, and the short ones in peaks move that little.
    usual = np.quantile(gaps[:: 1 + len(gaps) // 10_000], 0.75) / 1.39
    return gaps[np.searchsorted(at, summit.astype(at.dtype))] <= max(_SILENT * usual, 2 * _FLANK)


def _reads_at(sites: pd.DataFrame, library: Fragments, fragment_length: int) -> Reads:
    (rings, widths), background = np.zeros((2, len(sites), _RINGS)), np.full(len(sites), np.nan)
    reaches = np.linspace(0, np.clip(fragment_length // 2, 30, 150), _RINGS + 1).astype(int)
    summits = sites["summit"].to_numpy(np.int64)
    for chrom, rows in by_chromosome(sites, library.chroms).items():
        at, summit = np.sort(centres(library, chrom, fragment_length)), summits[rows]
        if not len(at):
            continue

        def before(places: np.ndarray, at: np.ndarray = at) -> np.ndarray:
            return np.searchsorted(at, np.clip(places, 0, 2**31 - 1).astype(at.dtype))

        start, end = np.stack([_own_stretch(summit, reach) for reach in reaches], axis=2)
        rings[rows], widths[rows] = np.diff(before(end) - before(start)), np.diff(end - start) + 1e-3
        peak_start, peak_end = _own_stretch(summit, _PEAK_REACH)
        in_peaks = np.cumsum(
            [np.append(0, before(peak_end) - before(peak_start)), np.append(0, peak_end - peak_start)], axis=1
        )
        first, last = np.searchsorted(summit, summit - _FLANK), np.searchsorted(summit, summit + _FLANK) - 1
        left = np.minimum(np.maximum(summit - _FLANK, 0), peak_start[first])
        right = np.maximum(np.minimum(summit + _FLANK, library.lengths[chrom]), peak_end[last])
        reads, bases = np.array([before(right) - before(left), right - left]) - (
            in_peaks[:, last + 1] - in_peaks[:, first]
        )
        usual = (reads.sum() + 1) / (bases.sum() + _FLANK_PRIOR)
        rate = (reads + _FLANK_PRIOR * usual) / (bases + _FLANK_PRIOR)
        covered = _covered(at, summit, library.lengths[chrom])
        background[rows] = np.where(covered, np.maximum(widths[rows].sum(axis=1), 1) * rate, np.nan)
    widths /= widths.sum(axis=1, keepdims=True) + 1e-9
    return Reads(rings, background, widths, _peak_shape(rings, background[:, None] * widths))


def _ratios_at(sites: pd.DataFrame, array: Probes) -> Ratios:
    total, probes = np.zeros(len(sites)), np.zeros(len(sites))
    summits, level = (
        sites["summit"].to_numpy(np.int64),
        np.median(array.value[:: 1 + len(array.value) // 100_000]),
    )
    for chrom, rows in by_chromosome(sites, array.chroms).items():
        part = array.on(chrom)
        if part.stop > part.start:
            half_probe = int(np.median(array.end[part][:1000] - array.start[part][:1000])) // 2
            middle = summits[rows] - half_probe
            first, last = np.searchsorted(array.start[part], [middle - _PROBE_REACH, middle + _PROBE_REACH])
            sums = np.append(0, np.cumsum(array.value[part] - level, dtype=float))
            total[rows], probes[rows] = sums[last] - sums[first], last - first
    # Neighbouring probes share noise, so it is measured on runs as long as those at the sites.
    run = int(np.median(probes[probes > 0])) if probes.any() else 1
    means = array.value[: min(len(array.value), 2_000_000) // run * run].reshape(-1, run).mean(axis=1)
    variance = run * (1.4826 * np.median(abs(means - np.median(means))) + 1e-6) ** 2
    probes = np.where(probes > 0, probes, np.nan)
    return Ratios(total / probes, variance / probes)


def measure(sites: pd.DataFrame, data: LineData) -> Iterator[Reads | Ratios]:
    for sample, library in data.reads.items():
        length = estimate_fragment_length(library)
        reads = _reads_at(sites, library, length)
        controls = [_reads_at(sites, data.controls[name], length) for name in data.controls_of[sample]]
        seen = sum(control.count for control in controls)
        expected = sum(np.nan_to_num(control.background) for control in controls)
        factor = np.maximum((seen + _CONTROL_PRIOR) / (expected + _CONTROL_PRIOR), 1)
        yield replace(reads, background=reads.background * factor, controlled=bool(controls))
    for array in data.arrays.values():
        yield _ratios_at(sites, array)
