"""From chromatin to the distinct molecules of a library."""

from dataclasses import dataclass

import numpy as np

from simulators.wet_lab.genome import TILE

MEAN_LENGTH, LENGTH_SHAPE = 200, 16  # after size selection


@dataclass
class Molecules:
    start: np.ndarray
    end: np.ndarray
    reverse: np.ndarray  # whether the first read starts at the right end

    def __len__(self):
        return len(self.start)

    def __getitem__(self, chosen):
        return Molecules(self.start[chosen], self.end[chosen], self.reverse[chosen])

    @staticmethod
    def pooled(parts):
        return Molecules(
            *(np.concatenate([getattr(part, f) for part in parts]) for f in ("start", "end", "reverse"))
        )


def shear_around(rng, genome, held):
    """The fragment that holds each of these bases. Breaks fall without regard to the base."""
    length = rng.gamma(LENGTH_SHAPE, MEAN_LENGTH / LENGTH_SHAPE, len(held)).astype(int).clip(50)
    start = held - rng.integers(length)
    chrom, _ = genome.locate(held)
    inside = (start >= genome.offsets[chrom]) & (start + length <= genome.offsets[chrom + 1])
    return Molecules(start, start + length, rng.random(len(held)) < 0.5)[inside]


def pull_down(rng, line, background, caught=0.0, gc_fold=1.0):
    """A library's molecules. With nothing `caught`, it is a control.

    `background` is the fragments a base that stick to the beads regardless, and `caught` those that the antibody
    holds at a median target. Fragments of 60% GC get through the preparation `gc_fold` times as often as those of 40%.
    """
    genome, targets = line.genome, line.targets
    in_solution = line.copies * genome.release
    surplus = _survival(np.array([0, 1]), gc_fold).max()  # made in excess, and thinned by GC below

    tile = np.repeat(np.arange(len(in_solution)), rng.poisson(surplus * background * TILE * in_solution))
    sticking = tile * TILE + rng.integers(TILE, size=len(tile))

    centre = np.repeat(targets.centres, rng.poisson(surplus * caught * line.occupancy))
    epitope = centre - targets.width // 2 + rng.integers(targets.width, size=len(centre))
    bound = np.repeat(epitope, _rounded_at_random(rng, in_solution[epitope // TILE]))

    molecules = shear_around(rng, genome, np.concatenate([sticking, bound]))
    if gc_fold == 1:
        return molecules
    survival = _survival(genome.gc_between(molecules.start, molecules.end), gc_fold)
    return molecules[rng.random(len(molecules)) * surplus < survival]


def _survival(gc, gc_fold):
    """Relative to 40% GC. It levels off at extreme GC contents."""
    return gc_fold ** (np.tanh((gc - 0.5) / 0.4) / (2 * np.tanh(0.25)) + 0.5)


def _rounded_at_random(rng, values):
    return (values + rng.random(len(values))).astype(int)
