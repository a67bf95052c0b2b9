"""The bench simulator has the effects that its users ask for."""

import numpy as np
import pytest
from simulators.wet_lab import cells
from simulators.wet_lab.genome import TILE, invent
from simulators.wet_lab.molecules import pull_down
from simulators.wet_lab.readout import copy_linearly, count_around, hybridise, sequence_after_pcr


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def line(rng):
    genome = invent(rng, {"chr1": 1_000_000, "chr2": 1_000_000})
    return cells.grow(rng, genome, cells.binding_sites(rng, genome, 100), marked=True)


def test_depth_follows_copies_and_occupancy(rng, line):
    line.set_copies("chr2", 3)
    control, caught = pull_down(rng, line, 0.02), pull_down(rng, line, 0, caught=25)
    assert np.bincount(line.genome.locate(control.start)[0]) == pytest.approx([20_000, 60_000], rel=0.03)
    per_copy = count_around(caught, line.targets.centres, 600) / line.copies[line.targets.centres // TILE]
    assert np.median(per_copy) == pytest.approx(25, rel=0.15)
    assert np.corrcoef(per_copy, line.occupancy)[0, 1] > 0.9


def test_gc_bias_follows_the_written_sequence(rng, line):
    gc = np.isin(line.genome.sequence(rng), list(b"GC")).reshape(-1, 200).mean(axis=1)
    counts = count_around(pull_down(rng, line, 0.05, gc_fold=3), np.arange(len(gc)) * 200 + 100, 200)
    assert counts[abs(gc - 0.6) < 0.02].mean() / counts[abs(gc - 0.4) < 0.02].mean() == pytest.approx(
        3, rel=0.12
    )


def test_an_array_rises_with_gc(rng, line):
    probes = hybridise(rng, line, enrichment=0, gc_slope=0.3).query("chrom == 'chr1'")
    starts = probes["start"].to_numpy()
    slope = np.polyfit(line.genome.gc_between(starts - 100, starts + 100), probes["ratio"], 1)[0]
    assert slope / 10 == pytest.approx(0.3, rel=0.1)


def test_copies_share_the_ends_that_they_should(rng, line):
    def distinct(*columns):
        return np.unique(columns, axis=1).shape[1] / len(columns[0])

    molecules = pull_down(rng, line, 0.007)
    (reads,) = sequence_after_pcr(rng, molecules, reads_per_molecule=1)
    assert 1 - distinct(reads.start, reads.end) == pytest.approx(0.38, abs=0.03)
    reads = copy_linearly(rng, molecules, mean_copies=4)
    assert distinct(np.where(reads.reverse, -reads.end, reads.start)) == pytest.approx(0.25, abs=0.02)
    assert distinct(reads.start, reads.end) > 0.95
