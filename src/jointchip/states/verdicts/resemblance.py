"""Replicates that resemble another line more than their own, as they do when labels were swapped.

Depth, pull-down and batch move every unit a little, whereas lines differ outright in some. So we take the units
on which two replicates differ outright, and ask which of the two each other library sides with. One poor library
finds no ally; a swap splits the libraries into two camps that cut across the labels.
"""

import numpy as np
import pandas as pd

from jointchip.measure.measurements import Measurements

_MOST_UNITS = 30_000
_OUTRIGHT = np.log(5)
_FEWEST, _LEAST_SHARE = (
    20,
    0.01,
)  # of units that differ so
_USUAL_RATIOS = (0.15, 0.85)  # quantiles
_ALLY = 0.75  # share of them on which a library must take one side
_CONTROL_SDS = 5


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


def _sides(profiles: np.ndarray, logs: np.ndarray, first: int, second: int) -> np.ndarray | None:
    """How often each library is nearer the first than the second where these differ outright; None if they rarely do."""
    apart = profiles[first] - profiles[second]
    # A weaker pull-down also reorders the units, but leaves each one's ratio between those of background and mark.
    ratio = logs[first] - logs[second]
    if np.count_nonzero(~np.isnan(ratio)) < _FEWEST:
        return None
    low, high = np.nanquantile(ratio, _USUAL_RATIOS)
    beyond = np.where(apart > 0, ratio - high, low - ratio)
    units = np.flatnonzero((np.abs(apart) > _OUTRIGHT) & (beyond > _OUTRIGHT / 2))
    if len(units) < max(_FEWEST, _LEAST_SHARE * np.count_nonzero(~np.isnan(apart))):
        return None
    lean = (profiles[:, units] - profiles[second, units]) / apart[units] - 0.5
    return 0.5 + ((lean > 0).sum(axis=1) - (lean < 0).sum(axis=1)) / (2 * len(units))


def _controls_clear(data: Measurements, difference: np.ndarray, own: int, other: int) -> bool:
    """Whether the `difference` of two libraries follows that between these lines' controls, as copy number does."""
    serving = data.membership.T[[own, other]] @ data.controls_of
    serving &= ~serving[::-1]
    if not serving.any(axis=1).all():
        return False
    logs = np.log(data.controls @ serving.T.astype(float) + 2)
    pair = pd.DataFrame({"libraries": difference, "controls": logs[:, 0] - logs[:, 1]}).dropna()
    return bool(pair.corr("spearman").to_numpy()[0, 1] * np.sqrt(len(pair)) > _CONTROL_SDS)


def _strays(data: Measurements, profiles: np.ndarray, camps: list[np.ndarray]) -> dict[int, int]:
    """The libraries whose replicates are all in the other camp, with the line of their firmest ally."""
    found = {}
    for camp, rivals in (camps, camps[::-1]):
        for library in camp:
            line = data.line_of[library]
            replicates, allies = rivals[data.line_of[rivals] == line], camp[camp != library]
            if not len(allies) or not 0 < len(replicates) == np.count_nonzero(data.line_of == line) - 1:
                continue
            other = data.line_of[allies[0]]
            if not _controls_clear(data, profiles[library] - profiles[replicates[0]], line, other):
                found[library] = other
    return found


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
    logs = _profiles(np.where(data.measured, data.values, np.nan), data.is_array)
    profiles = _alike(logs)
    filled = np.nan_to_num(profiles)
    scaled = filled / (np.linalg.norm(filled, axis=1, keepdims=True) + 1e-9)
    # An array and a sequenced library differ for other reasons.
    comparable = data.is_array[:, None] == data.is_array
    likeness = np.where(comparable & ~np.eye(len(scaled), dtype=bool), scaled @ scaled.T, -np.inf)
    found: dict[int, int] = {}
    for library, line in enumerate(data.line_of):
        own = np.where(data.line_of == line, likeness[library], -np.inf)
        replicate, likest = int(own.argmax()), int(likeness[library].argmax())
        nearest = data.line_of[likest]
        if (
            nearest == line
            or np.isinf(own[replicate])
            or (sides := _sides(profiles, logs, library, replicate)) is None
        ):
            continue
        camps = [
            np.argsort(-side)[: np.count_nonzero(side > _ALLY)]
            for side in (sides * comparable[library], (1 - sides) * comparable[library])
        ]
        # A replicate without an ally may just be poor, unless the controls say that it alone is of this line.
        is_of_line = (
            _controls_clear(data, profiles[one] - profiles[likest], line, nearest)
            for one in (replicate, library)
        )
        if len(camps[0]) > 1 and (len(camps[1]) > 1 or tuple(is_of_line) == (True, False)):
            found = _strays(data, profiles, camps) | found
    return {data.samples[library]: data.lines[found[library]] for library in sorted(found)}
