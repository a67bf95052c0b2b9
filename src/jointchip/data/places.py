"""Intervals that a user's table names by their coordinates alone."""

import numpy as np
import pandas as pd

from jointchip.chromosomes import match

_SLACK = (-1, 0, 1)  # tools count from 0 or from 1


def genes_at(places: pd.DataFrame, genes: pd.DataFrame, upstream: int) -> np.ndarray:
    """For each place, the row of the gene that it was drawn from, or -1.

    A peak may overlap a gene, but only a place that was drawn from it shares an edge with the gene or with its
    counted region, or is centred on its start. Each gene is given to one place.
    """
    chroms = list(dict.fromkeys(genes["chrom"]))
    start, end, is_reverse = genes["start"], genes["end"], genes["strand"] == "-"
    anchors = [
        (places["start"], start),
        (places["end"], end),
        (places["start"], start.where(is_reverse, start - upstream)),
        (places["end"], end.where(~is_reverse, end + upstream)),
        ((places["start"] + places["end"]) // 2, start.where(~is_reverse, end)),
    ]
    of_place, of_gene = (match(table["chrom"], chroms) << 32 for table in (places, genes))
    pairs = pd.concat(
        pd.DataFrame({"at": of_place + own.to_numpy() + slack, "place": np.arange(len(places))}).merge(
            pd.DataFrame({"at": of_gene + other.to_numpy(), "gene": np.arange(len(genes))})
        )
        for own, other in anchors
        for slack in _SLACK
    )
    ranked = pairs.groupby(["place", "gene"]).size().sort_values(ascending=False, kind="stable").reset_index()
    best = ranked.drop_duplicates("place").drop_duplicates("gene")
    rows = np.full(len(places), -1)
    rows[best["place"]] = best["gene"]
    return rows


def are_bins(places: pd.DataFrame) -> bool:
    """Whether the places are of one width and abut. A chromosome's last may be short, and some may be left out."""
    ordered = places.sort_values(["chrom", "start"])
    width, gap = ordered["end"] - ordered["start"], ordered["start"] - ordered.groupby("chrom")["end"].shift()
    inner = width[ordered.duplicated("chrom", keep="last")]
    return bool(inner.nunique() == 1 and gap.dropna().between(0, 1).mean() > 0.5)
