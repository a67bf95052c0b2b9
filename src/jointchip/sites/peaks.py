"""From the posteriors of windows to sites and a track."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from jointchip.calls import qvalues
from jointchip.data.track import Runs
from jointchip.sites.data import SITE_COLUMNS
from jointchip.sites.windows import Windows

_TRACK_FLOOR, _TRACK_DECIMALS = 0.01, 3  # finer than a browser shows
_SMALLEST_Q = 1e-300  # stands for 0, which has no logarithm


def runs(windows: Windows, posterior: np.ndarray, called: np.ndarray, height: np.ndarray) -> pd.DataFrame:
    """A site for each run of `called` windows. Its summit and strength are those of the greatest `height`."""
    at = np.flatnonzero(called)
    opens = windows.starts(called)[at]
    begin, run = np.flatnonzero(opens), np.cumsum(opens) - 1
    chrom, start, end = windows.spans(at[begin], at[np.roll(opens, -1)])
    top = at[np.lexsort((-height[at], run))[begin]]
    # The vertex of a parabola through three windows places the summit within its window.
    left, middle, right = (height.take(top + step, mode="clip").astype(float) for step in (-1, 0, 1))
    bend = 2 * middle - left - right
    shift = np.divide(right - left, 2 * bend, out=np.zeros(len(top)), where=bend > 0).clip(-0.5, 0.5)
    summit = ((top - windows.offsets[chrom] + 0.5 + shift) * windows.size).astype(np.int64)
    return pd.DataFrame(
        {
            "chrom": pd.Series(np.array(windows.chroms, dtype=object)[chrom], dtype=str),
            "start": start,
            "end": end,
            "summit": np.clip(summit, start, end - 1),
            "strength": np.maximum(middle, 0),
            "posterior": np.maximum.reduceat(posterior[at], begin).astype(float),
        }
    )


def site_table(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The runs of all batches, with their q-values."""
    sites = pd.concat(parts, ignore_index=True)
    q = qvalues(1 - sites["posterior"].to_numpy())
    return sites.assign(qvalue=q, score=abs(np.log10(np.maximum(q, _SMALLEST_Q))))[SITE_COLUMNS]


def track(windows: Windows, posterior: np.ndarray) -> dict[str, Runs]:
    """Stretches of one rounded posterior, without those next to zero."""
    shown = posterior >= _TRACK_FLOOR
    at = np.flatnonzero(shown)
    value = posterior[at].round(_TRACK_DECIMALS).astype(np.float32)
    opens = windows.starts(shown)[at] | (value != np.roll(value, 1))
    chrom, start, end = windows.spans(at[opens], at[np.roll(opens, -1)])
    columns = start.astype(np.int32), end.astype(np.int32), value[opens]
    edges = np.searchsorted(chrom, np.arange(len(windows.chroms) + 1)).tolist()
    return {
        name: (columns[0][a:b], columns[1][a:b], columns[2][a:b])
        for name, a, b in zip(windows.chroms, edges[:-1], edges[1:], strict=True)
        if b > a
    }
