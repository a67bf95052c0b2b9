"""Cell lines: how many copies of each stretch of DNA they have, and where the antibody's target sits."""

from dataclasses import dataclass

import numpy as np

from simulators.wet_lab.genome import TILE, Genome, patches

LINE_TO_LINE = 44  # a gamma shape: a target's occupancy varies by 15% between lines


@dataclass
class Targets:
    """Places that may carry the target. `level` is its occupancy there when they do, with median 1."""

    centres: np.ndarray
    width: int
    level: np.ndarray

    def __len__(self):
        return len(self.centres)


@dataclass
class Line:
    genome: Genome
    targets: Targets
    occupancy: np.ndarray  # of each target
    copies: np.ndarray  # of each tile, relative to a normal cell

    @property
    def marked(self):
        """The truth. DNA that the line has lost carries no mark."""
        return (self.occupancy > 0) & (self.copies[self.targets.centres // TILE] > 0)

    def set_copies(self, chrom, copies):
        self.copies[self.genome.tiles_of(chrom)] = copies


def targets_at(rng, centres, width):
    level = rng.gamma(4, 1, len(centres))
    return Targets(centres, width, level / np.median(level))


def binding_sites(rng, genome, count):
    """Sites of a factor, at least 1 kb apart."""
    slots = np.arange(1000, genome.length - 2000, 2000)
    slots = slots[genome.release[slots // TILE] > 0]
    return targets_at(
        rng, np.sort(rng.choice(slots, count, replace=False)) + rng.integers(-500, 500, count), 1
    )


def grow(rng, genome, targets, marked):
    occupancy = marked * targets.level * rng.gamma(LINE_TO_LINE, 1 / LINE_TO_LINE, len(targets))
    return Line(genome, targets, occupancy, np.ones(len(genome.gc)))


def related_lines(rng, genome, targets, names, share_marked=0.5, share_differing=0.05):
    """Lines of common descent. At a differing target, one of them has switched."""
    ancestor = rng.random(len(targets)) < share_marked
    switched = np.where(rng.random(len(targets)) < share_differing, rng.choice(list(names), len(targets)), "")
    return {name: grow(rng, genome, targets, ancestor ^ (switched == name)) for name in names}


def keep_share(rng, line, share):
    """The line loses all but this share of its marks, which stay at full strength."""
    line.occupancy *= rng.random(len(line.targets)) < share


def make_aneuploid(rng, line, mean_length):
    """Segments of one to six copies in place of two."""
    choices, chances = np.arange(1, 7) / 2, [0.15, 0.45, 0.2, 0.1, 0.05, 0.05]
    line.copies *= patches(
        rng, len(line.copies), mean_length, lambda count: rng.choice(choices, count, p=chances)
    )


def add_amplicons(rng, line, shortest, longest, count=4):
    for tiles in rng.integers(shortest, longest, count) // TILE:
        first = rng.integers(len(line.copies) - tiles)
        line.copies[first : first + tiles] = rng.uniform(6, 10)
