"""The verdict on an array. Noise lowers a log ratio as often as it raises it, so the low side is its control."""

import numpy as np

from jointchip.data.probes import Probes
from jointchip.data.verdict import Verdict
from jointchip.states.verdicts.structure import highest_ratio, places_by_level, verdict_of

_WINDOWS = (300, 1200, 5000)  # bases
_HEIGHTS = np.arange(2, 12, 0.25)  # in robust standard deviations
_SKEW = 1.5  # a control array has up to this many high places for each low one
_MAD_TO_SD = 1.4826


def _ratio(values: np.ndarray) -> float:
    values = values - np.median(values)
    values /= max(_MAD_TO_SD * np.median(np.abs(values)), 1e-9)
    high, low = (
        places_by_level(np.searchsorted(_HEIGHTS, side), len(_HEIGHTS)) for side in (values, -values)
    )
    return highest_ratio(high, _SKEW * (low + 1))


def judge_probes(probes: Probes) -> Verdict:
    """Any control array has been subtracted."""
    if len(probes.value) < 2:
        return Verdict("failed", "It has no probes to compare.", {"structure": 0.0})
    spacing = max(float(np.median(np.abs(np.diff(probes.start)))), 1)
    before = np.append(0, np.cumsum(probes.value, dtype=float))
    ratios = []
    for width in {int(np.clip(round(bases / spacing), 1, len(probes.value))) for bases in _WINDOWS}:
        sums = (before[width:] - before[:-width])[:: max(width // 3, 1)]
        ratios.append(_ratio(sums))
    return verdict_of(
        max(ratios), "noise, as its high ratios are matched by low ones", {"probe_spacing": spacing}
    )
