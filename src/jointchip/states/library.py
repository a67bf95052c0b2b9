"""One library alone, before the joint step: the gene paper's mixture (section 2.1), and a verdict."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from jointchip.measure.measurements import Measurements
from jointchip.states.published.single import SingleFit, fit_pooled


@dataclass(frozen=True)
class LibraryFit:
    sample: str
    gene_ids: np.ndarray  # may be more than all libraries have in common
    fit: SingleFit  # with the verdict: `separation`, `status` and `note`

    def of_genes(self, gene_ids: pd.Series) -> SingleFit:
        rows = pd.Index(self.gene_ids).get_indexer(pd.Index(gene_ids))
        if (rows < 0).any():
            raise ValueError(f"{self.sample} was fitted without {(rows < 0).sum()} of the genes.")
        return self.fit.of_genes(rows)


def fit_library(measurements: Measurements, library: int = 0) -> LibraryFit:
    gene_ids = measurements.units["gene_id"].to_numpy(object)
    return LibraryFit(measurements.samples[library], gene_ids, fit_pooled(measurements, [library]))
