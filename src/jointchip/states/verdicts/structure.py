"""How much more structure a library shows than a control would: the one statistic behind every verdict.

Each unit gets the chance that a control would hold as many reads there. At each level of that chance, the places
that pass it are counted against the number that a control would give. The highest ratio is the library's
`structure`, so a few strong sites and many faint domains both count (the idea of higher criticism).
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv

from jointchip.data.verdict import Verdict
from jointchip.states.verdicts.control import Control

_FAILED_BELOW, _WEAK_BELOW = 1.0, 2.0
LEVELS = 0.25 / 2.0 ** np.arange(22)  # of the chance
_DOUBT = 0.05  # places are counted at their lower confidence bound
_STRAY = 0.3  # places that even a small control may have, however far out in the tail
_CLEAR = 1e-3  # a unit with a lower chance counts as enriched
_LOG_STEP = 16  # expected counts are rounded to this many values in a factor of e
_BLOCKS, _BLOCK_READS = (
    9,
    16,
)  # a local level is the median of so many blocks of units, with so many reads each
_EMPTY = 5  # a unit without reads where this many are due cannot be sequenced
_SAMPLED_UNITS = 50_000


class Structure(NamedTuple):
    ratio: float
    enriched: np.ndarray  # true for the units that are clearly above a control
    due: np.ndarray  # each unit's background
    share: float  # the enriched units' reads above it, as a share of all reads


def pooled(values: np.ndarray, units: int) -> np.ndarray:
    return np.add.reduceat(values, np.arange(0, len(values), units))


def even_level(counts: np.ndarray, exposure: np.ndarray) -> np.ndarray:
    return exposure * max(np.median(counts / exposure), np.mean(counts > 0) / exposure.mean())


def local_level(counts: np.ndarray, exposure: np.ndarray, block: int = 4) -> np.ndarray:
    """Expected counts from the median of the neighbours, which follows a step in copy number and not a peak."""
    some = counts[:: 1 + len(counts) // _SAMPLED_UNITS]
    units = max(block, int(_BLOCK_READS / max(float(np.mean(some > 0)), float(np.median(some)), 1e-6)))
    ratio = (pooled(counts, units) + 0.3) / pooled(exposure, units)
    near = np.lib.stride_tricks.sliding_window_view(np.pad(ratio, _BLOCKS // 2, "symmetric"), _BLOCKS)
    level = np.sort(near)[:, _BLOCKS // 2]
    return exposure * np.repeat(level, units)[: len(counts)]


def _floor(counts: np.ndarray, due: np.ndarray, size: float) -> float:
    """The factor on `due` at which a control's low counts are as common as these, since marks only add reads."""
    rows = np.arange(0, len(counts), 1 + len(counts) // _SAMPLED_UNITS)
    rows = rows[(counts[rows] > 0) | (due[rows] < _EMPTY)]
    counts, due = counts[rows].astype(float), due[rows].astype(float)
    # The mean of exp(-count / due) weighs the low counts, and is known for a negative binomial.
    seen, weight = np.exp(-counts / due).sum(), -due * np.expm1(-1 / due) / size
    low, high = -5.0, 5.0
    for _ in range(12):
        middle = (low + high) / 2
        is_low = np.exp(-size * np.log1p(weight * np.exp(middle))).sum() > seen
        low, high = (middle, high) if is_low else (low, middle)
    return float(np.exp(high))


def _levels_passed(counts: np.ndarray, due: np.ndarray, control: Control) -> np.ndarray:
    """For each unit, how many of the levels lie above the chance that a control has its count or more."""
    rows = np.flatnonzero(counts > due)
    # High counts are rounded like their means, so that few chances need working out.
    count = counts[rows].astype(float)
    count = np.rint(np.exp(np.rint(np.log(count) * 2 * _LOG_STEP) / (2 * _LOG_STEP))).astype(np.int64)
    keys = count << 12 | np.rint(np.log(due[rows]) * _LOG_STEP + 2048).astype(np.int64)
    distinct = np.unique(keys)
    chance = control.chance(distinct >> 12, np.exp(((distinct & 4095) - 2048) / _LOG_STEP))
    passed = np.zeros(len(counts), np.int8)
    passed[rows] = np.searchsorted(-LEVELS, -chance)[np.searchsorted(distinct, keys)]
    return passed


def places_by_level(passed: np.ndarray, levels: int) -> np.ndarray:
    """At each level, the runs of neighbouring units that pass it: an amplicon or a pile is one place."""
    rows = np.flatnonzero(passed)
    before = np.minimum(np.where(rows > 0, passed[rows - 1], 0), passed[rows])
    steps = np.bincount(before, minlength=levels + 1) - np.bincount(passed[rows], minlength=levels + 1)
    return np.cumsum(steps)[:levels]


def highest_ratio(places: np.ndarray, by_chance: np.ndarray) -> float:
    """Of the places seen at a level to those that a control would give."""
    return float((gammaincinv(places + 1e-9, _DOUBT) / (by_chance + _STRAY)).max())


def structure(
    counts: np.ndarray, due: np.ndarray, control: Control, lift: np.ndarray | float = 1
) -> Structure:
    """`due` is the background up to a common factor, and `control` says how a control would scatter about it.

    `lift` raises the background where there is reason for caution, without moving that common factor.
    """
    due = due * _floor(counts, due, control.size) * lift
    passed = _levels_passed(counts, due, control)
    by_chance = len(counts) * (LEVELS * (1 - LEVELS) + control.piles)
    enriched = passed > np.count_nonzero(LEVELS > _CLEAR)
    share = float((counts[enriched] - due[enriched]).sum() / counts.sum())
    return Structure(highest_ratio(places_by_level(passed, len(LEVELS)), by_chance), enriched, due, share)


def verdict_of(ratio: float, rival: str, figures: dict[str, float], is_broad: bool = False) -> Verdict:
    figures = {**figures, "structure": ratio}
    if ratio < _FAILED_BELOW:
        return Verdict("failed", f"It shows no more enrichment than {rival}.", figures)
    if ratio < _WEAK_BELOW:
        return Verdict("weak", f"It shows little more enrichment than {rival}.", figures, is_broad)
    return Verdict("ok", "", figures, is_broad)


def rival_of(has_control: bool) -> str:
    return "its control" if has_control else "an input library would"


NO_READS = Verdict("failed", "It has no reads.", {"structure": 0.0})
