"""How many sites score too low in the search to become candidates. EM has to count those too."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

_STEP, _HIGHEST = 0.5, 24  # of the grid for one source's score; beyond it, the other sources change nothing
_EDGES = np.arange(-_HIGHEST + _STEP / 2, _HIGHEST, _STEP)
_ZERO = len(_EDGES) // 2


class Detection:
    """The sources' scores add up, and given a site's amounts they are independent and about normal."""

    def __init__(self, moments: Sequence[np.ndarray], covered: np.ndarray, least_score: float) -> None:
        """For each source, the mean and variance of its score at each amount, and the share that it covers."""
        mean, variance = np.stack(moments, axis=1)[..., None]
        chance = (
            np.diff(ndtr((_EDGES - mean) / np.sqrt(variance)), prepend=0, append=1) * covered[:, None, None]
        )
        chance[..., _ZERO] += 1 - covered[:, None]
        points = len(moments) * chance.shape[-1]
        total = (np.arange(points) - len(moments) * _ZERO) * _STEP
        missed = np.clip((least_score - total) / _STEP + 0.5, 0, 1)
        # In Fourier space, adding scores is a product, and the chance of a miss is a weighted sum.
        self._scores = np.fft.rfft(chance, points)
        self._missed = np.fft.rfft(missed).conj() * (2 / points)
        self._missed[0] /= 2
        self._missed[-1] /= 2 - points % 2

    def missed(self, amounts: np.ndarray) -> np.ndarray:
        """`amounts` has each source's chance of each amount, for each z. This is that chance jointly with a miss."""
        given_z = amounts.transpose(0, 2, 1) @ self._scores
        others = np.array([np.delete(given_z, source, 0).prod(axis=0) for source in range(len(amounts))])
        return amounts * np.maximum((self._scores @ (others * self._missed).transpose(0, 2, 1)).real, 0)
