"""One array's log ratios."""

from collections.abc import Sequence

from jointchip.data.probes import Probes
from jointchip.io.probes import read_probes


def probes(array: str, columns: Sequence[str]) -> Probes:
    return read_probes(array, columns)
