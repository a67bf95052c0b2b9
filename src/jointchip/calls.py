"""From posteriors to q-values, for genes and sites alike (the gene paper, section 4)."""

import numpy as np


def qvalues(error: np.ndarray) -> np.ndarray:
    """The expected share of false calls among all items whose chance of `error` is at most each one's.

    Where most items are sure, that share stays small even after probable errors are admitted. So an item
    that is more likely wrong than right gets its own chance of error, and is never called.
    An item that was not measured (NaN) gets NaN, and does not count.
    """
    ranked = np.sort(error)
    running = np.cumsum(ranked) / np.arange(1, len(ranked) + 1)
    return np.where(error > 0.5, error, running[np.searchsorted(ranked, error, side="right") - 1])


def log_qvalues(log_error: np.ndarray) -> np.ndarray:
    """The same in natural logarithms, which keep apart items whose chance of error is too small for a float."""
    ranked = np.sort(log_error)
    with np.errstate(invalid="ignore"):
        running = np.logaddexp.accumulate(ranked) - np.log(np.arange(1, len(ranked) + 1))
    own = running[np.searchsorted(ranked, log_error, side="right") - 1]
    return np.where(log_error > np.log(0.5), log_error, own)
