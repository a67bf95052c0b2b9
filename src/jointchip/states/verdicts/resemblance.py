"""Replicates that resemble another line more than their own, as they do when labels were swapped.

Depth, pull-down and batch move every unit a little. Cell lines differ in which units are marked at all.
So only the units on which two libraries differ outright are asked which of the two a third one sides with.
"""

import numpy as np
import pandas as pd

from jointchip.measure.measurements import Measurements

_MOST_UNITS = 30_000
_FOLD, _SDS = np.log(3), 3.5  # an outright difference is this large, and this far outside the pair's scatter
_FEWEST, _LEAST_SHARE = 10, 0.003  # of such units; normal scatter gives a sixth of this share
_SIDING = 0.8  # share of them on which a library must side with the other line
_CONTROL_SDS = 5
_MAD_TO_SD = 1.4826


def _profiles(values: np.ndarray, is_array: np.ndarray) -> np.ndarray:
    """Libraries × units, as logarithms. NaN stays."""
    logs = np.where(is_array, values * np.log(2), np.log(np.maximum(values, 0) + 2))
    return np.ascontiguousarray((logs - np.nanmean(logs, axis=0)).T, np.float32)


def _alike(profiles: np.ndarray) -> np.ndarray:
    """With one distribution for all, so that depth and pull-down make no difference."""
    ranks = pd.DataFrame(profiles.T).rank(pct=True).to_numpy().T
    grid = np.linspace(0, 1, 1001)
    common = np.mean([np.quantile(row[~np.isnan(row)], grid) for row in profiles], axis=0)
    return np.interp(ranks, grid, common).astype(np.float32)


def _sides_with(library: np.ndarray, other: np.ndarray, own: np.ndarray) -> bool:
    known = ~np.isnan(library + other + own)
    if known.sum() < _FEWEST:
        return False
    apart, place = (other - own)[known], (library - (other + own) / 2)[known]
    outright = np.abs(apart) > max(_FOLD, _SDS * _MAD_TO_SD * np.median(np.abs(apart)))
    if outright.sum() < max(_FEWEST, _LEAST_SHARE * len(apart)):
        return False
    return bool(np.mean(place[outright] * apart[outright] > 0) > _SIDING)


def _controls_clear(data: Measurements, difference: np.ndarray, own: int, other: int) -> bool:
    """Whether a library, less its replicate, follows its own line's copy number and not the other line's."""
    serving = data.membership.T[[own, other]] @ data.controls_of
    serving &= ~serving[::-1]
    if not serving.any(axis=1).all():
        return False
    logs = np.log(data.controls @ serving.T.astype(float) + 2)
    pair = pd.DataFrame({"libraries": difference, "controls": logs[:, 0] - logs[:, 1]}).dropna()
    return bool(pair.corr("spearman").to_numpy()[0, 1] * np.sqrt(len(pair)) > _CONTROL_SDS)


def resemblances(measurements: Measurements) -> dict[str, str]:
    """For each such replicate, the line that it resembles.

    A swap between two pairs of replicates leaves all four at odds with their partners. Their lines' controls may
    clear two of them; otherwise all four are named.
    """
    units = len(measurements.units)
    data = measurements.of_units(np.arange(0, units, 1 + units // _MOST_UNITS))
    data = data.of_libraries(data.measured.sum(axis=0) >= _FEWEST)
    if not 1 < len(data.lines) < len(data.samples):
        return {}
    profiles = _alike(_profiles(np.where(data.measured, data.values, np.nan), data.is_array))
    filled = np.nan_to_num(profiles)
    scaled = filled / (np.linalg.norm(filled, axis=1, keepdims=True) + 1e-9)
    likeness = scaled @ scaled.T
    # An array and a sequenced library differ for other reasons.
    comparable = (data.is_array[:, None] == data.is_array) & ~np.eye(len(profiles), dtype=bool)
    found = {}
    for library, line in enumerate(data.line_of):
        own, others = (
            np.flatnonzero(comparable[library] & side)
            for side in (data.line_of == line, data.line_of != line)
        )
        if not (len(own) and len(others)):
            continue
        replicate, other = (side[likeness[library, side].argmax()] for side in (own, others))
        if (
            likeness[library, other] > likeness[library, replicate]
            and _sides_with(profiles[library], profiles[other], profiles[replicate])
            and not _controls_clear(data, profiles[library] - profiles[replicate], line, data.line_of[other])
        ):
            found[data.samples[library]] = data.lines[data.line_of[other]]
    return found
