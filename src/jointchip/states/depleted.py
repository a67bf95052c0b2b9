"""Depleted lines that show next to no signal. They are too empty for a joint model, and are added afterwards."""

import numpy as np

from jointchip.measure.measurements import Measurements
from jointchip.states.interface import Summary


def kept_marks(measurements: Measurements, lost: np.ndarray, summary: Summary) -> np.ndarray:
    """Units × `lost` lines: the posterior of a mark that has survived.

    Only a site can stand out alone in such a line. It counts as far as the line's own fit finds it and, since
    hot spots outnumber the survivors, as far as the other lines are bound there.
    """
    if measurements.sites is None:
        return np.zeros((len(measurements.units), lost.sum()))
    return measurements.sites.own_posterior[:, lost] * summary.anywhere[:, None]


def with_depleted(summary: Summary, kept: np.ndarray, measured: np.ndarray) -> Summary:
    """`differential` and `pattern_posterior` among all lines. `measured` is as `kept`."""
    none, every = (np.where(measured, chance, 1).prod(axis=1) for chance in (1 - kept, kept))
    # The other lines differ among themselves, or all have a mark that some depleted line lacks, or the reverse.
    everywhere, nowhere = np.maximum(summary.anywhere - summary.differential, 0), 1 - summary.anywhere
    differential = np.minimum(summary.differential + everywhere * (1 - every) + nowhere * (1 - none), 1)
    sureness = np.where(measured, np.maximum(kept, 1 - kept), 1).prod(axis=1)
    return summary._replace(differential=differential, pattern_posterior=summary.pattern_posterior * sureness)
