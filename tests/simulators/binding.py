"""A genome with binding sites, and the reads and probes that experiments on it would give."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from jointchip.data.fragments import Fragments
from jointchip.data.probes import Probes
from simulators.bam import write_bam

READ_LENGTH = 36
_REGION = 20_000  # the background is even within this
_HOT_SPOT = 200
_MARGIN = 1_000  # keeps reads off the chromosomes' ends


@dataclass(frozen=True)
class Landscape:
    """Chromosomes of one length, laid end to end: a position counts from the start of the first."""

    chromosomes: dict[str, int]
    sites: np.ndarray
    strength: np.ndarray
    region_bias: np.ndarray
    hot_spots: np.ndarray

    @property
    def size(self) -> int:
        return sum(self.chromosomes.values())

    def split(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each position's chromosome index and its place there."""
        return np.divmod(positions, self.size // len(self.chromosomes))

    def site_table(self) -> pd.DataFrame:
        index, position = self.split(self.sites)
        return pd.DataFrame({"chrom": np.array(list(self.chromosomes))[index], "position": position})


def landscape(
    random: np.random.Generator,
    size: int = 25_000_000,
    sites: int = 1500,
    hot_spots: int = 80,
    chromosomes: int = 1,
) -> Landscape:
    """Sites lie at least 1.5 kb apart, with log-normal strengths."""
    gap, size = 1500, size // chromosomes * chromosomes
    positions = np.sort(random.integers(_MARGIN, size - _MARGIN - gap * sites, sites)) + gap * np.arange(
        sites
    )
    return Landscape(
        chromosomes={f"chr{number + 1}": size // chromosomes for number in range(chromosomes)},
        sites=positions,
        strength=random.lognormal(0, 0.7, sites),
        region_bias=random.lognormal(0, 0.25, size // _REGION),
        hot_spots=random.integers(_MARGIN, size - _MARGIN, hot_spots),
    )


def library(
    land: Landscape,
    random: np.random.Generator,
    per_site: float | np.ndarray = 8,
    *,
    depth: float = 1,
    paired: bool = False,
    shifted_spots: bool = True,
) -> Fragments:
    """At `depth` 1, a background fragment every 160 bases and `per_site` at a site of strength 1; 0 gives an input.

    Hot spots raise the rate of fragments or, without `shifted_spots`, that of 5' ends on both strands alike.
    """
    rate = depth / 160 * land.region_bias
    in_region = random.poisson(rate * _REGION)
    in_spot = random.poisson(14 * _HOT_SPOT * rate[np.minimum(land.hot_spots // _REGION, len(rate) - 1)])
    at_site = random.poisson(depth * per_site * land.strength * random.lognormal(0, 0.3, len(land.sites)))
    centres = np.concatenate(
        [
            np.repeat(np.arange(len(rate)) * _REGION, in_region)
            + random.integers(_REGION, size=in_region.sum()),
            np.repeat(land.hot_spots, in_spot) + random.integers(_HOT_SPOT, size=in_spot.sum()),
            np.repeat(land.sites, at_site) + np.rint(random.normal(0, 45, at_site.sum())).astype(int),
        ]
    )
    lengths = np.clip(random.normal(200, 25, len(centres)), READ_LENGTH, 400).astype(int)
    reverse = np.zeros(len(centres), bool) if paired else random.random(len(centres)) < 0.5
    ends = centres - lengths // 2 + reverse * (lengths - 1)
    if not shifted_spots:
        spots = slice(in_region.sum(), in_region.sum() + in_spot.sum())
        ends[spots] = centres[spots]
    index, position = land.split(ends)
    inside = (
        (position >= 400)
        & (position < land.size // len(land.chromosomes) - 400)
        & (ends > 0)
        & (ends < land.size)
    )
    order = np.flatnonzero(inside)[np.argsort(ends[inside], kind="stable")]
    return Fragments(
        chroms=list(land.chromosomes),
        lengths=np.array(list(land.chromosomes.values())),
        offsets=np.searchsorted(index[order], np.arange(len(land.chromosomes) + 1)),
        position=position[order].astype(np.int32),
        span=(lengths[order] if paired else np.full(len(order), READ_LENGTH)).astype(np.uint16),
        reverse=reverse[order],
        paired=np.full(len(order), paired),
        stats={"fragments": len(order)},
    )


def array(
    land: Landscape, random: np.random.Generator, height: float | np.ndarray = 1.5, spacing: int = 50
) -> Probes:
    """Probes with N(0, 1) noise, triangles at sites, false blocks, and a tenth of the 5 kb blocks untiled."""
    centres = np.arange(spacing // 2, land.size - spacing // 2 + 1, spacing)
    value = random.standard_normal(len(centres), np.float32)
    reach = 450
    near = np.clip(
        land.sites[:, None] // spacing + np.arange(-reach // spacing, reach // spacing + 2), 0, len(value) - 1
    )
    peak = height * np.sqrt(land.strength) * random.lognormal(0, 0.4, len(land.sites))
    np.add.at(
        value, near, peak[:, None] * np.maximum(1 - abs(centres[near] - land.sites[:, None]) / reach, 0)
    )
    for first in random.integers(len(value) - 4, size=land.size // 50_000):
        value[first : first + random.integers(2, 5)] += 2.5
    index, position = land.split(centres)
    kept = (random.random(land.size // 5000 + 1) > 0.1)[centres // 5000]
    kept &= (position >= 12) & (position + 13 <= land.size // len(land.chromosomes))
    start = (position[kept] - 12).astype(np.int32)
    offsets = np.searchsorted(index[kept], np.arange(len(land.chromosomes) + 1))
    return Probes(list(land.chromosomes), offsets, start, start + 25, value[kept])


def write_library(path: str | Path, fragments: Fragments) -> None:
    """A simulated library as a BAM file."""
    write_bam(
        path,
        dict(zip(fragments.chroms, fragments.lengths.tolist(), strict=True)),
        np.repeat(np.arange(len(fragments.chroms)), np.diff(fragments.offsets)),
        fragments.position - fragments.reverse * (READ_LENGTH - 1),
        fragments.reverse,
        read_length=READ_LENGTH,
        template_length=fragments.span if fragments.paired.any() else None,
    )


def write_array(path: str | Path, probes: Probes) -> None:
    """A simulated array as a bedGraph file."""
    chrom = np.repeat(probes.chroms, np.diff(probes.offsets))
    table = pd.DataFrame({"chrom": chrom, "start": probes.start, "end": probes.end, "value": probes.value})
    table.to_csv(path, sep="\t", header=False, index=False, float_format="%.3f")


def true_calls(land: Landscape, calls: pd.DataFrame, within: int = 200) -> np.ndarray:
    """Which of the ranked calls are the first to have their summit near a site."""
    chrom = pd.Index(list(land.chromosomes)).get_indexer(pd.Index(calls["chrom"]))
    summit = chrom * (land.size // len(land.chromosomes)) + calls["summit"].to_numpy()
    nearest = np.searchsorted((land.sites[:-1] + land.sites[1:]) // 2, summit)
    site = np.where(abs(land.sites[nearest] - summit) <= within, nearest, -1)
    return (site >= 0) & ~pd.Series(site).duplicated().to_numpy()


def recall_at(land: Landscape, calls: pd.DataFrame, false_share: float = 0.05) -> float:
    """The share of sites in the longest head of the ranked calls that has at most `false_share` false."""
    found = np.cumsum(true_calls(land, calls))
    allowed = found >= (1 - false_share) * np.arange(1, len(found) + 1)
    return float(found[allowed].max(initial=0) / len(land.sites))
