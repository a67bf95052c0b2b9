"""What every joint model gives."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class States:
    """Of U units in K lines and L libraries, whatever the FDR. What was not measured is NaN."""

    lines: list[str]
    usable: np.ndarray  # K, false for a line without a usable library
    marked: np.ndarray  # U × K posteriors, from all lines together
    single: np.ndarray  # U × K, from each line alone
    log2_enrichment: np.ndarray  # U × K, observed over what is expected when unmarked
    differential: np.ndarray  # U, the posterior of being marked in some of the measured lines and not in all
    pattern: np.ndarray  # U × K booleans, the most probable pattern; false where `marked` is NaN
    pattern_posterior: np.ndarray  # U
    patterns: pd.DataFrame  # `pattern` (such as "01-0"), `prior`, `expected_genes`; most common first
    fits: pd.DataFrame  # the fitted parameters
    libraries: pd.DataFrame  # a row a ChIP library: `sample`, `separation`, `status`, `note`
    unmarked_mean: np.ndarray | None  # U × L, a library's expected count if unmarked, where a model learns it
    marked_mean: np.ndarray | None  # and if marked

    @property
    def usable_lines(self) -> list[str]:
        return [line for line, is_usable in zip(self.lines, self.usable, strict=True) if is_usable]
