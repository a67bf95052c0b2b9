"""Each place's nearest gene."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from jointchip import chromosomes
from jointchip.units.genes import start_sites


def by_chromosome(sites: pd.DataFrame, among: Sequence[str]) -> Mapping[int, np.ndarray]:
    """The rows of `sites` on each chromosome of `among`, by its index there."""
    rows = sites.groupby("chrom", sort=False).indices
    found = chromosomes.match(map(str, rows), among).tolist()
    return {index: own for index, own in zip(found, rows.values(), strict=True) if index >= 0}


def nearest_genes(sites: pd.DataFrame, genes: pd.DataFrame | None) -> pd.DataFrame:
    """The gene whose start is nearest to each summit, and the distance; missing where there is none."""
    if genes is None:
        genes = pd.DataFrame(columns=["gene_id", "gene_name", "chrom", "start", "end", "strand"])
    gene, distance = np.full(len(sites), -1), np.full(len(sites), np.nan)
    starts, on = start_sites(genes), genes.groupby("chrom", sort=False).indices
    members = list(on.values())
    for index, rows in by_chromosome(sites, list(map(str, on))).items():
        ordered = members[index][np.argsort(starts[members[index]], kind="stable")]
        summit, at = sites["summit"].to_numpy()[rows], starts[ordered]
        nearest = np.searchsorted((at[1:] + at[:-1]) / 2, summit)
        gene[rows], distance[rows] = ordered[nearest], abs(summit - at[nearest])
    name, gene_id = (
        np.append(genes[column].to_numpy(object), "")[gene] for column in ("gene_name", "gene_id")
    )
    return pd.DataFrame(
        {"nearest_gene": name, "nearest_gene_id": gene_id, "distance": pd.array(distance, dtype="Int64")}
    )
