"""Counts like those of the gene paper's simulation study (section 3.5), with their true patterns."""

import numpy as np

from jointchip.measure.measurements import Measurements
from simulators.gene_study import study

# Genes with each of the common H3K4me3 patterns, from the paper's Table 2.
PATTERN_GENES = {
    "000000": 9985,
    "111111": 9536,
    "011110": 336,
    "000010": 40,
    "010000": 29,
    "011111": 29,
    "111110": 27,
    "000110": 18,
    "011100": 18,
    "011000": 16,
}
SIGMA = 0.75
# In units of σ. The paper gives no curves; this gap matches its error rate for single libraries.
SEPARATION = 2.6
LOG_DEPTH_SD = 0.3


def simulate(seed: int, genes: int = 21101) -> tuple[Measurements, np.ndarray]:
    """Six lines of one library each, and which genes are truly marked in them."""
    rng = np.random.default_rng(seed)
    patterns = np.array([list(pattern) for pattern in PATTERN_GENES]) == "1"
    weights = np.array(list(PATTERN_GENES.values()))
    truth = rng.choice(patterns, genes, p=weights / weights.sum())
    return draw_counts(rng, truth), truth


def draw_counts(rng: np.random.Generator, truth: np.ndarray) -> Measurements:
    """One library a line and no controls, for any genes × lines table of marks."""
    genes = len(truth)
    x = rng.normal(9.9, 1.25, genes).clip(7, 14.5)
    gc = rng.normal(0.52, 0.08, genes)
    unmarked = 3.5 + 0.62 * (x - 10) + 0.03 * (x - 10) ** 2 + 2 * (gc - 0.52)
    depth = rng.normal(0, LOG_DEPTH_SD, truth.shape[1])
    y = rng.normal(unmarked[:, None] + depth + SEPARATION * SIGMA * truth, SIGMA)
    return study(np.rint(np.exp(y)).astype(np.int64), length=np.rint(np.exp(x)), gc=gc)


def alike_lines(lines, share=0.5, genes=3000):
    rng = np.random.default_rng(5)
    truth = np.repeat(rng.random((genes, 1)) < share, lines, axis=1)
    return draw_counts(rng, truth), truth
