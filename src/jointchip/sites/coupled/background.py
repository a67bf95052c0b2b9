"""What a library would hold without sites: the smooth level, in bins that are wider than a peak."""

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d

_SCALES = (41, 9)  # bins that are averaged, from coarse to fine
_MEDIAN_BINS = 7  # a rise that fills most of these is background
_CLIP = 3  # standard deviations above the local level at which a bin is cut, since it may hold a site
_LOWEST = 0.4  # of the usual level; less is more often lost mappability nearby than a low background
_SILENT = 30  # a stretch without reads where this many are due is not covered
_SAMPLED_BINS = 100_000


def _mean(values: np.ndarray, bins: int) -> np.ndarray:
    return uniform_filter1d(values, bins, mode="reflect")


def coverage(counts: np.ndarray) -> np.ndarray:
    """Which bins lie near enough to reads to have been measured."""
    usual = np.mean(counts, where=counts > 0) if counts.any() else 1
    # Zeros are left out of `usual`, so in a shallow library it is too high by about one.
    bins = 2 * int(_SILENT / max(usual - 1, 0.05) / 2) + 3
    return _mean(counts, bins) * bins > 0.5


def smooth_level(
    counts: np.ndarray, covered: np.ndarray, bias: np.ndarray, guide: np.ndarray | None
) -> np.ndarray:
    """Expected counts over `bias`: `guide`, scaled, then moved towards the counts as far as they truly differ."""
    spaced = slice(None, None, 1 + len(counts) // _SAMPLED_BINS)
    some = covered[spaced] | ~covered[spaced].any()
    median = median_filter(counts / bias, _MEDIAN_BINS, mode="reflect")

    def without_peaks(bins: slice, usual: float) -> np.ndarray:
        ceiling = np.maximum(median[bins], usual) * bias[bins]
        return np.minimum(counts[bins], ceiling + _CLIP * np.sqrt(ceiling) + 1)

    usual = float(counts[spaced][some].mean())
    for _ in range(4):
        usual = float(without_peaks(spaced, usual)[some].mean() / bias[spaced][some].mean())
    usual = max(usual, 1 / len(counts))
    clipped = without_peaks(slice(None), usual)
    level = bias.copy() if guide is None else guide * bias
    level *= usual * bias[spaced][some].mean() / level[spaced][some].mean()
    clipped = np.where(covered, clipped, level)
    for bins in _SCALES:
        seen, due = _mean(clipped, bins), _mean(level, bins)
        excess = np.mean((seen[spaced] / due[spaced] - 1) ** 2 - 1 / (bins * due[spaced]), where=some)
        prior = np.float32(1 / (bins * max(excess, 1e-4)))
        level *= (seen + prior) / (due + prior)
    # A mean blurs the edge of an amplified region, and a median does not.
    return np.maximum(np.maximum(level / bias, median - 1.5 * np.sqrt(median)), _LOWEST * usual)
