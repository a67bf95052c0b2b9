"""Count molecules in a library whose PCR copies were kept."""

from dataclasses import replace

import numpy as np

from jointchip.data.fragments import Fragments

_LONE = 20  # bases to the next stack; a lone stack is most often one molecule
_COPIED = 1.25  # lone stacks higher than this on average show that PCR copies were kept
_SURVEYED = 200_000


def without_copies(fragments: Fragments) -> Fragments:
    """Where stacks were kept, as for ChIP-exo, about one read for each molecule."""

    def stacks(part: slice) -> tuple[np.ndarray, np.ndarray]:
        key = fragments.position[part].astype(np.int64) << 17 | fragments.reverse[part].astype(np.int64) << 16
        key |= fragments.span[part] * fragments.paired[part]
        first = np.flatnonzero(np.diff(key, prepend=-1))
        return first, np.diff(first, append=len(key))

    first, height = stacks(slice(_SURVEYED))
    apart = abs(np.diff(fragments.position[first])) > _LONE
    lone = height[1:-1][apart[1:] & apart[:-1]]
    if len(lone) < 100 or lone.mean() < _COPIED:
        return fragments
    kept = []
    for begin in range(0, len(fragments.position), 10 * _SURVEYED):
        first, height = stacks(slice(begin, begin + 10 * _SURVEYED))
        # A molecule's copies vary widely, so a stack has to be tall to prove a second one.
        molecules = np.maximum(np.sqrt(height / lone.mean()), 1).astype(np.int64)
        kept.append(begin + np.repeat(first - np.cumsum(molecules) + molecules, molecules))
        kept[-1] += np.arange(len(kept[-1]))
    rows = np.concatenate(kept)
    columns = {name: getattr(fragments, name)[rows] for name in ("position", "span", "reverse", "paired")}
    return replace(fragments, offsets=np.searchsorted(rows, fragments.offsets), **columns)
