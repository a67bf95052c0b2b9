"""What each source shows at each site of the union, whether or not its line called the site."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from jointchip.data.fragments import Fragments
from jointchip.data.probes import Probes
from jointchip.measure.measurements import Measurements, SiteDetails
from jointchip.reads.fragment_length import centres, estimate_fragment_length
from jointchip.sites.data import LineData
from jointchip.units.nearest import by_chromosome
from jointchip.units.union import Union

_FLANK = 5000  # bases on each side that give the local background
_PEAK_REACH = 400  # bases around any site that are no background
_FLANK_PRIOR = 1000  # bases of the chromosome's mean background that steady a sparse flank
_CONTROL_PRIOR = 4  # reads that shrink a control's excess at a site
_PROBE_REACH = 250
_RINGS = 4  # of equal width about a summit, over which the shape of a peak is learnt
_FLAT_READS = 20  # keep that shape flat in a library that shows no peaks
_SILENT = 20  # a gap between reads in which this many are due was not sequenced


class _Column(NamedTuple):
    """One source's part of `Measurements` and `SiteDetails`."""

    values: np.ndarray
    background: np.ndarray  # NaN where the source has no coverage or no probes
    variance: np.ndarray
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


def _covered(at: np.ndarray, summit: np.ndarray, length: int) -> np.ndarray:
    """False in gaps between reads that are too long for chance, and longer than the flanks."""
    gaps = np.diff(at, prepend=0, append=length)
    # Three quarters of chance gaps are below 1.39 times their mean, and the short ones in peaks move that little.
    usual = np.quantile(gaps[:: 1 + len(gaps) // 10_000], 0.75) / 1.39
    return gaps[np.searchsorted(at, summit.astype(at.dtype))] <= max(_SILENT * usual, 2 * _FLANK)


def _reads_at(sites: pd.DataFrame, library: Fragments, fragment_length: int) -> _Column:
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
    shape = _peak_shape(rings, background[:, None] * widths)
    return _Column(rings.sum(axis=1), background, np.full(len(sites), np.nan), rings, widths, shape)


def _ratios_at(sites: pd.DataFrame, array: Probes) -> _Column:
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
    background, no_rings = np.where(probes > 0, 0, np.nan), np.zeros((len(sites), _RINGS))
    return _Column(total / probes, background, variance / probes, no_rings, no_rings, np.ones(_RINGS))


def _raised_by(controls: list[_Column], reads: _Column) -> _Column:
    seen = sum(control.values for control in controls)
    expected = sum(np.nan_to_num(control.background) for control in controls)
    factor = np.maximum((seen + _CONTROL_PRIOR) / (expected + _CONTROL_PRIOR), 1)
    return reads._replace(background=reads.background * factor)


class _Source(NamedTuple):
    sample: str
    column: _Column
    controls: dict[str, np.ndarray]  # their counts over the same stretches
    is_array: bool


def _sources(sites: pd.DataFrame, data: LineData) -> Iterator[_Source]:
    for sample, library in data.reads.items():
        length = estimate_fragment_length(library)
        controls = {name: _reads_at(sites, data.controls[name], length) for name in data.controls_of[sample]}
        column = _raised_by(list(controls.values()), _reads_at(sites, library, length))
        yield _Source(sample, column, {name: control.values for name, control in controls.items()}, False)
    for sample, array in data.arrays.items():
        yield _Source(sample, _ratios_at(sites, array), {}, True)


def measure_sites(union: Union, lines: Iterable[tuple[str, LineData]]) -> Measurements:
    """`lines` are in the union's order. Only one at a time is held in memory."""
    by_line = {}
    for name, data in lines:
        by_line[name] = list(_sources(union.sites, data))
        del data  # before the next line is read
    sources = [source for own in by_line.values() for source in own]
    controls = {name: counts for source in sources for name, counts in source.controls.items()}
    columns = (source.column for source in sources)
    every = _Column(*(np.stack(parts, axis=1) for parts in zip(*columns, strict=True)))
    return Measurements(
        units=union.sites,
        samples=[source.sample for source in sources],
        lines=list(by_line),
        line_of=np.repeat(np.arange(len(by_line)), [len(own) for own in by_line.values()]),
        values=every.values,
        background=every.background,
        measured=~np.isnan(every.background),
        controls=np.reshape(list(controls.values()), (len(controls), len(union.sites))).T,
        control_samples=list(controls),
        controls_of=np.array([[name in source.controls for name in controls] for source in sources], bool),
        covariates={},
        sites=SiteDetails(
            own_posterior=union.posterior,
            own_qvalue=union.qvalue,
            rings=every.rings,
            widths=every.widths,
            variance=every.variance,
            shape=every.shape.T,
            is_array=np.array([source.is_array for source in sources]),
        ),
    )
