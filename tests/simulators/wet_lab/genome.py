"""A genome as a row of short tiles. Positions run on from one chromosome to the next."""

from dataclasses import dataclass

import numpy as np

TILE = 50
ISOCHORE = 150_000
ISLAND = 800
SHARE_WITH_ISLAND = 0.6


@dataclass
class Genome:
    sizes: dict[str, int]
    gc: np.ndarray  # of each tile
    release: (
        np.ndarray
    )  # how readily each tile's chromatin goes into solution; 0 where reads cannot be aligned
    promoters: np.ndarray
    bases: np.ndarray | None = None  # of a real genome

    @property
    def length(self):
        return sum(self.sizes.values())

    @property
    def offsets(self):
        return np.cumsum([0, *self.sizes.values()])

    def tiles_of(self, chrom):
        index = list(self.sizes).index(chrom)
        return slice(*self.offsets[index : index + 2] // TILE)

    def locate(self, positions):
        """Each position's chromosome, by number, and its place there."""
        index = np.searchsorted(self.offsets, positions, side="right") - 1
        return index, positions - self.offsets[index]

    def chrom_of(self, positions):
        return np.array(list(self.sizes))[self.locate(positions)[0]]

    def positions(self, chroms, places):
        offset = dict(zip(self.sizes, self.offsets[:-1], strict=True))
        return np.array([offset[chrom] for chrom in chroms], dtype=int) + np.asarray(places, dtype=int)

    def gc_between(self, starts, ends):
        def gc_before(positions):
            tile = np.minimum(positions // TILE, len(self.gc) - 1)
            return running[tile] + (positions - tile * TILE) * self.gc[tile]

        running = (np.cumsum(self.gc) - self.gc) * TILE
        return (gc_before(ends) - gc_before(starts)) / (ends - starts)

    def sequence(self, rng):
        """Letters as bytes, with exactly each tile's GC content."""
        if self.bases is not None:
            return self.bases
        strong = rng.permuted(np.arange(TILE) < np.rint(self.gc * TILE)[:, None], axis=1).ravel()
        return np.frombuffer(b"ATGC", "u1")[
            2 * strong.view("u1") + rng.integers(2, size=len(strong), dtype="u1")
        ]


def patches(rng, tiles, mean_length, draw):
    """A track that keeps a value from `draw(count)` over stretches of random length."""
    patch = np.cumsum(rng.random(tiles) < TILE / mean_length)
    return draw(patch[-1] + 1)[patch]


def openness(rng, tiles, mean_length, log_sd):
    """Patches of open and closed chromatin, with mean 1 and about this spread on the log scale."""
    if not log_sd:
        return np.ones(tiles)
    shape = 1 / log_sd**2 + 0.5  # packing is gamma-distributed, so a few patches are wide open
    return patches(rng, tiles, mean_length, lambda count: (shape - 1) / rng.gamma(shape, 1, count))


def invent(rng, sizes, gene_spacing=20_000, open_over=5000, open_sd=0.0):
    """Chromosome sizes must be multiples of `gene_spacing`."""
    tiles = sum(sizes.values()) // TILE
    gc = patches(rng, tiles, ISOCHORE, lambda count: 0.34 + rng.gamma(3, 0.03, count))
    gc += patches(rng, tiles, 400, lambda count: rng.normal(0, 0.04, count))
    promoters = np.arange(gene_spacing // 2, tiles * TILE, gene_spacing)
    islands = promoters[rng.random(len(promoters)) < SHARE_WITH_ISLAND]
    island_tiles = (islands[:, None] + np.arange(-ISLAND // 2, ISLAND // 2, TILE)) // TILE
    gc[island_tiles] = rng.uniform(0.58, 0.72, (len(islands), 1))
    gc = rng.binomial(TILE, gc.clip(0.2, 0.8)) / TILE
    return Genome(sizes, gc, openness(rng, tiles, open_over, open_sd), promoters)


def from_sequence(chrom, letters):
    bases = np.frombuffer(letters.upper().encode(), "u1")
    tiles = bases.reshape(-1, TILE)
    gc, known = np.isin(tiles, list(b"GC")).mean(axis=1), (tiles != ord("N")).all(axis=1)
    return Genome({chrom: len(bases)}, gc, known.astype(float), np.empty(0, int), bases)
