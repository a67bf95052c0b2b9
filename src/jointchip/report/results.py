"""What the report is made from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from jointchip.data.fragments import Fragments
from jointchip.data.probes import Probes
from jointchip.measure.measurements import JointFit


@dataclass(frozen=True)
class GeneResults:
    counts: pd.DataFrame
    fit: JointFit
    calls: pd.DataFrame
    of_interest: pd.DataFrame
    regions: pd.DataFrame | None  # `chrom`, `start` and `end` of each counted gene, if reads were counted


@dataclass(frozen=True)
class SiteResults:
    calls: pd.DataFrame
    methods: dict[str, dict[str, pd.DataFrame]]  # by line: its `sites` and any baselines
    fits: dict[str, pd.DataFrame]  # by line
    posterior: Callable[[str, str, int, int], np.ndarray]  # a line's track on a chromosome, base by base
    uncompared: list[str] = field(default_factory=list)  # lines with too few sites to compare


@dataclass(frozen=True)
class Results:
    """Of one antibody."""

    name: str
    settings: dict[str, Any]  # its `reads`, `genes` and `sites`
    samples: pd.DataFrame  # `sample`, `cell_line`, `assay` and `is_control`
    source: Callable[[str], Fragments | Probes | None]  # None for a sample known only by its counts
    genes: GeneResults | None = None
    sites: SiteResults | None = None
    motifs: dict[str, pd.DataFrame] = field(default_factory=dict)  # by line
    own_motif: dict[str, pd.DataFrame] = field(default_factory=dict)  # by line
    promoters: pd.DataFrame | None = None
    go: pd.DataFrame | None = None
    quality: dict[str, str] = field(default_factory=dict)  # SVG text by the plot's name

    @property
    def chip(self) -> pd.DataFrame:
        return self.samples[~self.samples["is_control"]]

    @property
    def lines(self) -> list[str]:
        return list(dict.fromkeys(self.chip["cell_line"]))
