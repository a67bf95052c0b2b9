"""Genes that must not shape the fit, genes that a line lacks, and how noisy each replicate is."""

import numpy as np
import pandas as pd

from jointchip.measure.measurements import Measurements
from jointchip.states.counts.bias import UNMAPPABLE, Design
from jointchip.states.counts.parameters import Parameters, library_means, log_means, spreads
from jointchip.states.counts.runs import breaks

TINY_GENE = 200  # bases; shorter than a fragment
_STRAY = 4.0  # standard deviations beyond the outer states
_LOST = 0.03  # of the expected reads: what mismapping leaves on a chromosome or gene that is not there
_LOST_CHROMOSOME = 0.06
_MANY_LOST, _FEW_GENES = 0.003, 300  # a share of the genes, and what keeps it low in a small table
_GENES_FOR_COPIES = 15  # of each kind in a run
_LEAST_SHIFT = 0.15  # less than one more copy in four
_EMPTY_EXCESS = 2  # times the genes without reads that a geometric law predicts
_TELLING_READS = 12  # so many expected, and next to none seen, is no accident


def ordinary_genes(data: Measurements, design: Design) -> np.ndarray:
    """Neither tiny nor unmappable, as far as can be told without a fit."""
    x = np.column_stack([np.ones(len(design.x)), design.x])
    total = design.counts.sum(axis=1)
    seen = total > 0
    curve = x @ np.linalg.lstsq(x[seen], np.log(total[seen]))[0]
    low = np.exp(curve + np.quantile(np.log(total[seen]) - curve[seen], 0.15))
    ordinary = (design.shared_bias > UNMAPPABLE) & ~_is_lost(total, low) & (total + 1 > 0.1 * low)
    ordinary &= ~_surplus_empty(total, curve)
    large = ordinary & (data.covariates.get("length", TINY_GENE) >= TINY_GENE)
    return next(genes for genes in (large, ordinary, np.ones_like(seen)) if genes.mean() > 0.3)


def _surplus_empty(total: np.ndarray, curve: np.ndarray) -> np.ndarray:
    """Where reads are few, no single gene without any is surprising, but their number can be.

    The genes with one and with two reads say how many to expect. Those lowest on the `curve` are taken for them.
    """
    empty = np.flatnonzero(total == 0)
    expected = int(((total == 1).sum() + 1) ** 2 / ((total == 2).sum() + 1))
    surplus = np.zeros(len(total), bool)
    if len(empty) > _EMPTY_EXCESS * expected:
        surplus[empty[np.argsort(curve[empty], kind="stable")[expected:]]] = True
    return surplus


def _is_lost(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return (expected >= _TELLING_READS) & (counts <= _LOST * expected)


def evenly_read(design: Design) -> np.ndarray:
    """The genes that no library lacks while the others have plenty, as far as can be told without a fit."""
    depth = np.quantile(design.counts, 0.75, axis=0) + 1
    others = np.quantile(design.counts / depth, 0.6, axis=1, keepdims=True) * depth
    even = ~(_is_lost(design.counts, others) & (design.counts <= 1)).any(axis=1)
    return even if even.mean() > 0.5 else np.ones_like(even)


def line_means(parameters: Parameters, design: Design) -> np.ndarray:
    return library_means(parameters, design) @ design.membership


def within_reach(parameters: Parameters, design: Design) -> np.ndarray:
    """The genes that lie neither far below the unmarked state nor far above the marked one in all lines."""
    means, counts, spread = (
        line_means(parameters, design),
        design.counts @ design.membership,
        spreads(parameters),
    )
    residual = np.log((counts + 0.5) / (means + 0.5))
    sd = np.sqrt(spread.T[:, None] ** 2 + 1 / (means + 1))
    lost = _is_lost(counts.sum(axis=1), means[0].sum(axis=1))
    return (
        ~lost
        & ((residual[0] / sd[0]).mean(axis=1) > -_STRAY)
        & ((residual[1] / sd[1]).mean(axis=1) < _STRAY + 1)
    )


def known_genes(parameters: Parameters, design: Design, chromosome: np.ndarray | None) -> np.ndarray:
    """G × K, false where a line has far fewer reads than even the background gives, as after a deletion."""
    without_own = parameters._replace(control=parameters.control * [1, 0])
    counts, background = design.counts @ design.membership, line_means(without_own, design)[0]
    # Where every line is low, it is the gene that lacks reads, not one line that lacks the gene.
    level = np.minimum((counts / background).max(axis=1, keepdims=True) / np.exp(parameters.gap.mean()), 1)
    lost = _is_lost(counts, background * np.sqrt(level))
    # A line that plainly lacks many genes probably lacks those too where a zero is less telling.
    share = lost.sum(axis=0) / ((background * np.sqrt(level) >= _TELLING_READS).sum(axis=0) + _FEW_GENES)
    variance = spreads(parameters)[:, 0] ** 2
    lost |= (counts == 0) & (
        share > np.maximum(_MANY_LOST, 0.1 * (1 + background * variance) ** (-1 / variance))
    )
    if chromosome is not None:
        index = np.unique(chromosome.astype(str), return_inverse=True)[1]
        seen, expected = (
            np.array([np.bincount(index, line) for line in values.T]).T for values in (counts, background)
        )
        best = np.minimum((seen / expected).max(axis=1, keepdims=True), 3)
        absent = (
            (best * expected >= _TELLING_READS)
            & (seen <= _LOST_CHROMOSOME * best * expected)
            & (seen < 0.2 * expected)
        )
        lost |= absent[index]
    return ~lost | lost.all(axis=1, keepdims=True)


def copy_numbers(
    parameters: Parameters, design: Design, marked: np.ndarray, chromosome: np.ndarray
) -> np.ndarray:
    """G × L log ratios, where a line has more or fewer reads than the others along a run of genes.

    Copy number moves marked and unmarked genes alike. A chromosome-wide mark, as on an inactive X, moves the
    unmarked ones more, so only the shift that both kinds share is taken. `marked` is G × K.
    """
    means, counts = line_means(parameters, design), design.counts @ design.membership
    is_marked = marked.mean(axis=1) > 0.5
    residual = np.log((counts + 0.5) / (np.where(is_marked[:, None], means[1], means[0]) + 0.5))
    chromosomes = list(pd.Series(chromosome).groupby(chromosome).indices.values())
    # Rows are neighbours only in the genome's order. Sorted by fold change, true differences would make a run.
    in_order = len(chromosomes) > 1 and all(np.ptp(genes) < len(genes) for genes in chromosomes)
    # A line's own control has shown its gains already, and a run that still stands out is a domain of the mark.
    undivided = (design.own_bias.any(axis=0) @ design.membership > 0) | (not in_order)

    def shifts_from(centre: np.ndarray) -> np.ndarray:
        lines = zip((residual.T - centre), undivided, strict=True)
        return np.column_stack([_run_shifts(line, is_marked, chromosomes, whole=own) for line, own in lines])

    shifts = shifts_from(np.median(residual, axis=1))
    if shifts.any():  # a gained line has also pulled up the median that it was measured against
        shifts = shifts_from(np.median(residual - shifts, axis=1))
    return shifts[:, design.line_of]


def _run_shifts(
    residual: np.ndarray, is_marked: np.ndarray, chromosomes: list[np.ndarray], *, whole: bool
) -> np.ndarray:
    """Of one line. With `whole`, chromosomes are not divided."""
    shifts = np.zeros_like(residual)
    # Clipped, so that a few differential genes in a row make no run.
    low, high = np.quantile(residual, [0.05, 0.95])
    scores = np.clip(residual, low, high)
    scores /= max(scores.std(), 1e-9)
    for genes in chromosomes:
        for run in [genes] if whole else np.split(genes, breaks(scores[genes])):
            shifts[run] = _shared_shift(residual[run], is_marked[run])
    return shifts


def _shared_shift(residual: np.ndarray, is_marked: np.ndarray) -> float:
    kinds = [residual[is_marked], residual[~is_marked]]
    if min(map(len, kinds)) < _GENES_FOR_COPIES:
        return 0.0
    low, high = sorted(float(np.median(kind)) for kind in kinds)
    shift = max(low, 0) + min(high, 0)
    error = np.median(abs(residual - shift)) * 2 / np.sqrt(len(residual))
    return shift if abs(shift) > max(_LEAST_SHIFT, 3 * error) and shift > UNMAPPABLE else 0.0


def library_noise(parameters: Parameters, design: Design, marked: np.ndarray) -> np.ndarray:
    """φ: the variance of each library's log rate that its replicates do not share. `marked` is G × K."""
    (unmarked, _), gap_factor = log_means(parameters, design)
    mean = unmarked + np.outer(gap_factor, parameters.gap) * marked[:, design.line_of]
    noise = np.zeros(len(design.line_of))
    for line in np.flatnonzero(np.bincount(design.line_of) > 1):
        libraries = np.flatnonzero(design.line_of == line)
        counts, rate = design.counts[:, libraries], np.exp(mean[:, libraries])
        expected = rate * (counts.sum(axis=1) / rate.sum(axis=1))[:, None]
        deep = expected.min(axis=1) >= min(8, np.quantile(expected.min(axis=1), 0.7))
        covariance = np.cov((np.log(counts + 0.5) - mean[:, libraries])[deep].T)
        own = np.diag(covariance) - (1 / (expected[deep] + 0.5)).mean(axis=0)
        shared = covariance[~np.eye(len(libraries), dtype=bool)].mean()
        # The mean over the replicates is well known, and each one's part in it less so.
        noise[libraries] = np.maximum(own - shared, max(0.3 * (own - shared).mean(), 0.002))
    return noise
