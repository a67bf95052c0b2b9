"""One list of sites for all lines."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from jointchip import chromosomes

SAME_SITE = 250  # bases between summits; an array places a summit no better than half of this


@dataclass(frozen=True)
class Union:
    sites: pd.DataFrame  # `chrom`, `start`, `end`, `summit`, in genome order
    posterior: np.ndarray  # sites × lines, from each line alone; 0 where it has no candidate
    qvalue: np.ndarray  # each site's lowest in any line
    summits: np.ndarray  # sites × lines: the line's own where it more likely than not has the site


def _site_starts(place: np.ndarray, line: np.ndarray) -> np.ndarray:
    """Neighbours that one line has told apart stay apart, divided at the widest gap between them."""
    gaps = np.diff(place, prepend=-SAME_SITE - 1)
    opens = gaps > SAME_SITE
    chain, by_line = np.cumsum(opens), np.argsort(line, kind="stable")
    left, right = by_line[:-1], by_line[1:]
    close = (line[left] == line[right]) & (chain[left] == chain[right])
    for first, last in zip((left[close] + 1).tolist(), (right[close] + 1).tolist(), strict=True):
        if not opens[first:last].any():
            opens[first + np.argmax(gaps[first:last])] = True
    return opens


def union_of(lines: Sequence[pd.DataFrame]) -> Union:
    """Summits that lie close together are one site, at the summit of the line that ranks it highest."""
    found = pd.concat(
        [
            sites.assign(line=k, rank=sites["strength"].rank(pct=True) + sites["posterior"])
            for k, sites in enumerate(lines)
        ],
        ignore_index=True,
    )
    codes, names = pd.factorize(found["chrom"])
    spellings = list(
        pd.Series(names, dtype=object).groupby(names.map(chromosomes.canonical), sort=False).first()
    )
    chrom = chromosomes.match(names, spellings)[codes]
    place = chrom << 32 | found["summit"].to_numpy(np.int64)
    order = np.argsort(place, kind="stable")
    found, line = (
        found.assign(chrom=np.array(spellings, dtype=object)[chrom]).iloc[order],
        found["line"].to_numpy()[order],
    )
    opens = _site_starts(place[order], line)
    site, first = np.cumsum(opens) - 1, np.flatnonzero(opens)
    best = np.lexsort((-found["rank"].to_numpy(), site))[first]
    posterior = np.zeros((len(first), len(lines)))
    np.maximum.at(posterior, (site, line), found["posterior"].to_numpy(float))
    sites = found.iloc[best][["chrom", "start", "end", "summit"]].reset_index(drop=True)
    summits = np.repeat(sites[["summit"]].to_numpy(np.int64), len(lines), axis=1)
    likely = found["posterior"].to_numpy(float) > 0.5
    summits[site[likely], line[likely]] = found["summit"].to_numpy(np.int64)[likely]
    return Union(sites, posterior, np.minimum.reduceat(found["qvalue"].to_numpy(float), first), summits)
