"""Takes out of an array's log ratios what GC content explains away from peaks."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from jointchip.data.gc import BIN_BITS, GcContent
from jointchip.data.probes import Probes, chrom_indices
from jointchip.reads.gc_bias import PERCENTS, first_bins, gc_percents, roughness, window_weights

# A probe's own sequence sets how it hybridises, and that of the fragments over it how they were amplified.
_LENGTHS = (32, 200, 600)
_RUN, _MOST_RUNS = 200, 1000  # neighbouring probes, and how many such runs the curves are learnt from
_PEAK_BASES, _PEAK_SDS = 500, 3  # a stretch of this length, this far above the rest, may hold a peak
_ROUNDS = 4


def noise_sd(values: np.ndarray) -> float:
    """The standard deviation, from the lower half, which sites leave alone."""
    low, middle = np.quantile(values, [0.1587, 0.5])
    return float(middle - low) or float(values.std()) or 1.0


def _curves(percents: np.ndarray, value: np.ndarray) -> np.ndarray:
    """For each length a smooth curve, such that their sum fits `value` by least squares."""
    pairs = [
        [np.bincount(a * PERCENTS + b, minlength=PERCENTS**2).reshape(PERCENTS, -1) for b in percents]
        for a in percents
    ]
    sums = np.concatenate([np.bincount(own, value, PERCENTS) for own in percents])
    penalty = np.kron(np.eye(len(percents)), roughness())
    return np.linalg.solve(np.block(pairs) + penalty, sums).reshape(-1, PERCENTS)


def _learn(percents: np.ndarray, value: np.ndarray, peak_probes: int) -> np.ndarray:
    """Peaks are left out, or a factor that binds GC-rich DNA would pass for bias."""
    noise, left = noise_sd(value), value
    for _ in range(_ROUNDS):
        near = uniform_filter1d(left, peak_probes)
        raised = near > np.median(near) + _PEAK_SDS * noise_sd(near)
        quiet = ~maximum_filter1d(raised, 2 * peak_probes + 1)
        curves = noise * _curves(percents[:, quiet], value[quiet] / noise)
        left = value - np.take_along_axis(curves, percents, axis=1).sum(axis=0)
    return curves


def without_gc_bias(probes: Probes, gc: GcContent) -> Probes:
    """The mean stays as it is, and so does a probe whose sequence is unknown."""
    chrom, middle = chrom_indices(probes), probes.start + (probes.end - probes.start) // 2
    first, bins = first_bins(gc, probes.chroms)
    own = np.where(middle >> BIN_BITS < bins[chrom], first[chrom] + (middle >> BIN_BITS), -1)
    percents = np.array([gc_percents(gc.strong, window_weights(length), own) for length in _LENGTHS])
    known = np.flatnonzero(percents.max(axis=0) < PERCENTS)
    if len(known) < _RUN:
        return probes
    runs = known[: len(known) // _RUN * _RUN].reshape(-1, _RUN)
    sample = runs[:: 1 + len(runs) // _MOST_RUNS].ravel()
    spacing = max(np.median(np.diff(middle[sample])), 1)
    value = probes.value[sample].astype(float)
    curves = _learn(percents[:, sample].astype(int), value - value.mean(), 1 + int(_PEAK_BASES / spacing))
    bias = np.sum(
        [curve.astype(np.float32)[own[known]] for curve, own in zip(curves, percents, strict=True)], 0
    )
    corrected = probes.value.copy()
    corrected[known] -= bias - bias.mean()
    return replace(probes, value=corrected)
