"""From a library's molecules to reads, counts or an array's ratios."""

import numpy as np
import pandas as pd

from simulators.wet_lab.molecules import Molecules, pull_down

PCR_EFFICIENCY = 0.8
EARLY_CYCLES = 5  # later cycles multiply all molecules alike
PROBE_SPACING, PROBE_LENGTH, PROBE_NOISE = 50, 25, 0.3


def sequence_after_pcr(rng, molecules, reads_per_molecule, lanes=1):
    """Each lane's reads. All lanes draw on the same tube of copies."""
    copies = np.ones(len(molecules), int)
    for _ in range(EARLY_CYCLES):
        copies += rng.binomial(copies, PCR_EFFICIENCY)
    rate = reads_per_molecule / lanes * copies / copies.mean()
    return [molecules[np.repeat(np.arange(len(molecules)), rng.poisson(rate))] for _ in range(lanes)]


def copy_linearly(rng, molecules, mean_copies):
    """Transcripts from an adapter at the first read's end, each primed at a random place on the way back."""
    copies = molecules[np.repeat(np.arange(len(molecules)), rng.geometric(1 / mean_copies, len(molecules)))]
    length = rng.integers(40, copies.end - copies.start + 1)
    start = np.where(copies.reverse, copies.end - length, copies.start)
    return Molecules(start, start + length, copies.reverse)


def count_around(molecules, centres, width):
    middles = np.sort((molecules.start + molecules.end) // 2)
    return np.searchsorted(middles, centres + width // 2) - np.searchsorted(middles, centres - width // 2)


def hybridise(rng, line, enrichment, gc_slope=0.0):
    """A bedGraph of log2 ratios of the ChIP to total DNA. `gc_slope` is the dyes' bias for ten points of GC."""
    genome, depth = line.genome, 0.25  # an array sees far more molecules than a sequencer
    starts = np.arange(500, genome.length - 500, PROBE_SPACING)

    def brightness(molecules):
        begun = np.searchsorted(np.sort(molecules.start), starts, side="right")
        ended = np.searchsorted(np.sort(molecules.end), starts, side="right")
        return begun - ended + 5  # with the slide's own glow

    chip = pull_down(rng, line, depth, caught=enrichment * depth * 200)
    ratio = np.log2(brightness(chip) / brightness(pull_down(rng, line, depth)))
    ratio += gc_slope * 10 * (genome.gc_between(starts - 100, starts + 100) - 0.4)
    ratio += rng.normal(0, PROBE_NOISE, len(starts))
    places = genome.locate(starts)[1]
    return pd.DataFrame(
        {
            "chrom": genome.chrom_of(starts),
            "start": places,
            "end": places + PROBE_LENGTH,
            "ratio": ratio.round(3),
        }
    )
