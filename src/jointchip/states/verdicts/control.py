"""How the counts of a real input or mock scatter about their level: what a ChIP library has to exceed.

The figures bound the public controls of docs/libraries.md from above. They are the only place where the
verdict draws on anything but the library and its own control.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betainc

# Log standard deviations.
_OWN_SPREAD = 0.2  # between two controls of the same cells
_SHARED_SPREAD = 0.3  # chromatin, GC and mappability
_COPY_SPREAD = 0.2  # copy number, where a unit's neighbours are not known
# The share of units at twice their level or more, and the power by which it falls with the factor.
_OPEN, _OPEN_POWER = 0.06, 3.3  # open chromatin
_AMPLIFIED, _AMPLIFIED_POWER = 0.05, 1.8  # a cancer genome's amplicons, where neighbours are not known
_OPEN_BASES = 3000  # a wider unit dilutes open chromatin
_UNSHARED = 0.3  # of these tails remains however deep the library's own control is
# Places of any height.
PILES_PER_BASE = 1e-7  # collapsed repeats
PILES_PER_GENE = 1e-3  # those, and an organelle's genes

_FACTORS = 2 ** np.arange(1, 8, 0.5)


class Control(NamedTuple):
    shared: float  # the log variance that another control of the same cells would have too
    tail: np.ndarray  # the share of units at each of the higher factors
    piles: float  # the share of units that may hold any count

    @property
    def size(self) -> float:
        """Of the negative binomial that most units follow."""
        return 1 / (_OWN_SPREAD**2 + self.shared)

    def chance(self, counts: np.ndarray, due: np.ndarray) -> np.ndarray:
        """Of these counts or more; none is 0."""

        def upper(mean: np.ndarray, size: float) -> np.ndarray:
            return betainc(counts, size, mean / (mean + size))

        raised = upper(_FACTORS[:, None] * due, 1 / _OWN_SPREAD**2)
        return (1 - self.tail.sum()) * upper(due, self.size) + self.tail @ raised

    def given(self, counts: np.ndarray, due: np.ndarray) -> tuple[np.ndarray, "Control"]:
        """Each unit's factor, as far as the counts of the library's own control reveal it, and what is left."""
        prior, depth = 1 / self.shared, float(np.median(due))
        # A hot spot is believed however unlikely it was beforehand.
        factor = np.maximum((counts + prior) / (due + prior), (counts - np.sqrt(counts)) / (due + 1))
        hidden = max(np.exp(-depth), _UNSHARED)
        return factor, Control(self.shared * prior / (prior + depth), self.tail * hidden, self.piles)


def _falling(share: float, power: float) -> np.ndarray:
    weights = _FACTORS**-power
    return share * weights / weights.sum()


def usual_control(bases: float, piles: float, in_order: bool = True) -> Control:
    """For units of this width. If they are `in_order`, their level already follows copy number."""
    tail = _falling(_OPEN * min(_OPEN_BASES / bases, 1) ** 2, _OPEN_POWER)
    if in_order:
        return Control(_SHARED_SPREAD**2, tail, piles)
    return Control(_SHARED_SPREAD**2 + _COPY_SPREAD**2, tail + _falling(_AMPLIFIED, _AMPLIFIED_POWER), piles)
