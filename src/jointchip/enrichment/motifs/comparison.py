"""Whether chosen sequences hold a motif more often than others of the same strata."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from statsmodels.stats.multitest import fdrcorrection

from jointchip.compiled import kernel
from jointchip.data.motif import Motif

COLUMNS = [
    "motif_id",
    "motif_name",
    "sites",
    "sites_with_match",
    "background",
    "background_with_match",
    "odds_ratio",
    "pvalue",
    "qvalue",
]


def compare(
    motifs: Sequence[Motif], holders: Sequence[np.ndarray], chosen: np.ndarray, strata: np.ndarray
) -> pd.DataFrame:
    """Best first, indexed by motif. `holders` lists, for each motif, the sequences that have a match.

    Both sides are weighted to one mix of strata (Mantel and Haenszel's), and Fisher's test is applied to
    their effective sizes. A stratum that lacks either side thus has no say.
    """
    stratum = np.unique(strata, return_inverse=True)[1]
    share = (np.bincount(stratum, chosen) / np.bincount(stratum))[stratum]
    cells, rates = [], []
    for weight in (chosen * (1 - share), ~chosen * share):
        total = weight.sum() or 1.0
        rate = np.minimum(np.array([weight[held].sum() for held in holders]) / total, 1)
        size = weight.sum() ** 2 / (np.square(weight).sum() or 1.0)
        cells += [size * rate, size * (1 - rate)]
        rates.append(rate)
    log_p = np.array([log_fisher(*table) for table in zip(*cells, strict=True)])
    a, b, c, d = np.array(cells) + 0.5  # keeps the odds ratio finite
    values = [
        [motif.id for motif in motifs],
        [motif.name for motif in motifs],
        chosen.sum(),
        [chosen[held].sum() for held in holders],
        (~chosen).sum(),
        np.rint(rates[1] * (~chosen).sum()).astype(np.int64),
        a * d / (b * c),
        np.exp(log_p),
        fdrcorrection(np.exp(log_p))[1],
    ]
    table = pd.DataFrame(dict(zip(COLUMNS, values, strict=True)))
    return table.iloc[np.lexsort((-table["odds_ratio"], log_p))]


@kernel
def log_fisher(a: float, b: float, c: float, d: float) -> float:
    """The log chance of `a` or more, given the margins of [[a, b], [c, d]]. Cells need not be whole."""
    if a == 0 or d == 0:
        return 0.0
    term = -math.lgamma(a + b + c + d + 1)
    for margin in (a + b, c + d, a + c, b + d):
        term += math.lgamma(margin + 1)
    for cell in (a, b, c, d):
        term -= math.lgamma(cell + 1)
    total = term
    while b > 0 and c > 0 and term > total - 40:  # smaller terms are lost to rounding
        term += math.log(b * c / ((a + 1) * (d + 1)))
        total = max(total, term) + math.log1p(math.exp(-abs(total - term)))
        a, b, c, d = a + 1, b - 1, c - 1, d + 1
    return min(total, 0.0)
