"""Counts like those of the gene paper's simulation study (section 3.5), with their true patterns."""

import numpy as np

from jointchip.measure.measurements import GeneData

LINES = ("naive", "Th1", "Th2", "Th17", "iTreg", "nTreg")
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


def simulate(seed: int, genes: int = 21101) -> tuple[GeneData, np.ndarray]:
    """Six lines of one library each, and which genes are truly marked in them."""
    rng = np.random.default_rng(seed)
    patterns = np.array([list(pattern) for pattern in PATTERN_GENES]) == "1"
    weights = np.array(list(PATTERN_GENES.values()))
    truth = rng.choice(patterns, genes, p=weights / weights.sum())
    return draw_counts(rng, truth, list(LINES)), truth


def draw_counts(rng: np.random.Generator, truth: np.ndarray, lines: list[str]) -> GeneData:
    """One library a line and no controls, for any genes × lines table of marks."""
    genes = len(truth)
    x = rng.normal(9.9, 1.25, genes).clip(7, 14.5)
    gc = rng.normal(0.52, 0.08, genes)
    unmarked = 3.5 + 0.62 * (x - 10) + 0.03 * (x - 10) ** 2 + 2 * (gc - 0.52)
    depth = rng.normal(0, LOG_DEPTH_SD, len(lines))
    y = rng.normal(unmarked[:, None] + depth + SEPARATION * SIGMA * truth, SIGMA)
    return GeneData(
        counts=np.rint(np.exp(y)).astype(np.int64),
        libraries=lines,
        lines=lines,
        line_of=np.arange(len(lines)),
        controls=np.zeros((genes, 0), np.int64),
        controls_of=np.zeros((len(lines), 0), bool),
        covariates={"length": np.rint(np.exp(x)), "gc": gc},
    )
