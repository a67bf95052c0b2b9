"""How well each method's sites hold one motif: the site paper's section 3.2.2 and Table 1."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import stats

from jointchip.data.motif import Motif
from jointchip.enrichment.motifs.background import genomic_tiles
from jointchip.enrichment.motifs.scan import scan
from jointchip.enrichment.motifs.sequences import UNKNOWN, Genome, Sequences, encode, fetch

COLUMNS = [
    "method",
    "peaks",
    "kb",
    "matches",
    "permuted",
    "odds_ratio",
    "chi2",
    "match_rate",
    "background",
    "background_rate",
]
_TILE = 200  # about a site's length, so that GC varies as much among tiles as among sites
_TILES_A_CLASS = 500  # of GC: enough to measure a match rate of a few percent


def methods_table(
    motif: Motif, genome: Genome, methods: Mapping[str, pd.DataFrame], seed: int
) -> pd.DataFrame:
    """One row a method. `background` is the peaks expected to match in genomic sequence of their GC."""
    called = [sites for sites in methods.values() if len(sites)]
    if not called:
        return pd.DataFrame(columns=COLUMNS)
    everything = pd.concat(called, ignore_index=True)
    tiles = encode(genomic_tiles(genome, everything, _TILE, np.random.default_rng(seed)))
    tile_gc, tile_has_match = tiles.gc(), _has_match(motif, tiles)
    rows = []
    for method, sites in methods.items():
        sequences = encode(fetch(genome, sites) if len(sites) else [])
        kb = float((sites["end"] - sites["start"]).sum()) / 1000 if len(sites) else 0.0
        matches = int(_has_match(motif, sequences).sum())
        permuted = int(_has_match(motif, _permuted(sequences, np.random.default_rng(seed))).sum())
        expected = _expected(sequences, tile_gc, tile_has_match, len(motif.counts))
        rows.append(
            (
                *(method, len(sites), kb, matches, permuted),
                *against_permuted(matches, permuted, len(sites), kb),
                *(expected, (matches - expected) / kb if kb else np.nan),
            )
        )
    return pd.DataFrame(rows, columns=COLUMNS)


def against_permuted(matches: int, permuted: int, peaks: int, kb: float) -> tuple[float, float, float]:
    """The odds ratio, chi-squared with Yates' correction, and the excess of matches a kilobase."""
    table = np.array([[matches, peaks - matches], [permuted, peaks - permuted]])
    rate = (matches - permuted) / kb if kb else np.nan
    if not table.sum(axis=0).all():
        return np.nan, np.nan, rate
    odds_ratio = stats.contingency.odds_ratio(table, kind="sample").statistic
    return float(odds_ratio), float(stats.chi2_contingency(table).statistic), rate


def _has_match(motif: Motif, sequences: Sequences) -> np.ndarray:
    return scan([motif], sequences.codes, lambda _, matches: sequences.count(matches.start) > 0)[0]


def _permuted(sequences: Sequences, rng: np.random.Generator) -> Sequences:
    """Shuffles each sequence's known bases; N stays in place."""
    codes = sequences.codes.copy()
    for piece in np.split(codes, sequences.starts[1:]):
        known = piece != UNKNOWN
        piece[known] = rng.permutation(piece[known])
    return Sequences(codes, sequences.starts)


def _expected(sequences: Sequences, tile_gc: np.ndarray, tile_has_match: np.ndarray, width: int) -> float:
    """Takes each sequence's chance of a match from the tiles of its GC, scaled to its length."""
    if not len(tile_gc):
        return np.nan
    classes = np.array_split(np.argsort(tile_gc, kind="stable"), max(len(tile_gc) // _TILES_A_CLASS, 1))
    gc, rate = np.array([(tile_gc[each].mean(), tile_has_match[each].mean()) for each in classes]).T
    levels, level = np.unique(gc, return_inverse=True)
    chance = np.interp(sequences.gc(), levels, np.bincount(level, rate) / np.bincount(level))
    tiles_worth = np.maximum(sequences.known() - width + 1, 0) / max(_TILE - width + 1, 1)
    return float((1 - (1 - chance) ** tiles_worth).sum())
