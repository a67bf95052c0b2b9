"""Divides a series into runs of one level, by circular binary segmentation."""

import numpy as np

_SHORTEST = 30
_WIDTH_RATIO = 1.25  # between the widths that are scanned
_LEAST_SCORE = 5.5  # standard errors; chance does not reach it in all the windows of a genome


def breaks(values: np.ndarray) -> list[int]:
    """Where the mean of `values`, which have unit variance, changes."""
    found, pending = [], [(0, len(values))]
    while pending:
        first, end = pending.pop()
        if cuts := [first + cut for cut in _outstanding_window(values[first:end])]:
            found += cuts
            pending += zip([first, *cuts], [*cuts, end], strict=True)
    return sorted(found)


def _outstanding_window(values: np.ndarray) -> list[int]:
    """The inner edges of the window that differs most from the rest, if it differs enough."""
    size = len(values)
    if size < 2 * _SHORTEST:
        return []
    sums, places = np.append(0, np.cumsum(values - values.mean())), np.arange(size + 1)

    def score(first: np.ndarray | int, end: np.ndarray | int) -> np.ndarray:
        width = end - first
        return abs(sums[end] - sums[first]) / np.sqrt(np.maximum(width * (1 - width / size), 1))

    best, first, end = 0.0, 0, 0
    width = _SHORTEST
    while width < size:
        scores = score(places[:-width], places[width:])
        if scores.max() > best:
            best, first, end = scores.max(), int(scores.argmax()), int(scores.argmax()) + width
        width = int(width * _WIDTH_RATIO)
    if best < _LEAST_SCORE:
        return []
    for _ in range(2):
        first = int(score(places[:end], end).argmax())
        end = first + 1 + int(score(first, places[first + 1 :]).argmax())
    return [edge for edge in (first, end) if 0 < edge < size]
