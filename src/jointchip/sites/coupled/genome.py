"""The chromosomes laid end to end, and cut into pieces that do not depend on the number of threads."""

from collections.abc import Sequence

import numpy as np

from jointchip.chromosomes import match
from jointchip.data.keys import chromosome_starts

PIECE = 1 << 23  # bases; long enough that Python's share is small, short enough to stay in cache
MARGIN = 1 << 14  # seen on each side of a piece, so that sites at its ends have all their data


class Genome:
    def __init__(self, chromosomes: dict[str, int]) -> None:
        self.names = list(chromosomes)
        self.starts = chromosome_starts(np.array(list(chromosomes.values()), np.int64))
        self.size = int(self.starts[-1])

    def parts(self, chroms: Sequence[str], offsets: np.ndarray) -> np.ndarray:
        """A row for each chromosome: where a source's entries for it begin and end, and its own start."""
        own = match(self.names, chroms)
        return np.column_stack([offsets[own] * (own >= 0), offsets[own + 1] * (own >= 0), self.starts[:-1]])

    def holding(self, position: np.ndarray) -> np.ndarray:
        return np.clip(np.searchsorted(self.starts, position, side="right") - 1, 0, len(self.names) - 1)
