"""Counts in abutting bins, judged in windows of several widths, since signal may be narrow or broad."""

import numpy as np

from jointchip.states.verdicts.control import PILES_PER_BASE, usual_control
from jointchip.states.verdicts.structure import Structure, local_level, pooled, structure

_WIDEST = 20_000  # bases; in wider windows a domain cannot be told from a change in copy number
_FEWEST = 50  # windows
_SITE = 500  # bases; a narrower window holds a site, which must also stand above its flanks
_FLANK = np.array([1, 1, 1, 1, 0, 0, 0, 1, 1, 1, 1], np.float32)


def _structure(counts: np.ndarray, own: np.ndarray | None, bases: int) -> Structure:
    even = np.ones(len(counts), np.float32)
    due, control = local_level(counts, even), usual_control(bases, PILES_PER_BASE * bases)
    if own is not None:
        factor, control = control.given(own, local_level(own, even))
        due = due * factor
    if bases < _SITE and len(counts) >= len(_FLANK):
        flanks = np.convolve(counts, _FLANK, "same")
        due = np.maximum(due, (flanks - np.sqrt(flanks)) / _FLANK.sum())
    return structure(counts, due, control)


def structure_by_width(counts: np.ndarray, control: np.ndarray | None, bases: int) -> dict[int, Structure]:
    """By the number of bins in a window. Each bin has so many `bases`."""
    found, bins = {}, 1
    while bins == 1 or (bins * bases <= _WIDEST and len(counts) >= _FEWEST):
        found[bins] = _structure(counts, control, bins * bases)
        counts, control, bins = pooled(counts, 4), None if control is None else pooled(control, 4), 4 * bins
    return found
