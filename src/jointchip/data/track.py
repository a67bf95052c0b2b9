"""Values along the genome."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

Runs = tuple[
    np.ndarray, np.ndarray, np.ndarray
]  # starts, ends and values of sorted stretches that do not overlap


class Track(NamedTuple):
    runs_on: Callable[[str], Runs | None]  # asked for one chromosome at a time, to save memory
    lengths: Mapping[str, int]
