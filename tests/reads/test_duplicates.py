"""The automatic duplicate rule recovers the molecules of libraries whose truth is known."""

import numpy as np
import pytest
from alignment_files import read
from simulators.bam import write_bam


def library(path, random, position, duplication=0.0, paired=False):
    """One molecule at each 5' position, read as often as an uneven PCR copies it. Returns the total."""
    reverse = random.random(len(position)) < 0.5
    length = random.normal(200, 30, len(position)).astype(int)
    copies = 1 + random.poisson(random.gamma(2, duplication / (1 - duplication) / 2, len(position)))
    start = (position + 5000 - 35 * (reverse & (not paired))).astype(int)
    start, reverse, length = (np.repeat(column, copies) for column in (start, reverse, length))
    write_bam(path, {"chr1": 30_000_000}, 0, start, reverse, template_length=length if paired else None)
    return len(start)


def kept(path, duplicates="auto"):
    return read(path, duplicates=duplicates).stats["fragments"]


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("duplication", [0.1, 0.5, 0.8])
def test_pcr_copies_go(tmp_path, duplication, paired):
    random, path = np.random.default_rng(1), tmp_path / "reads.bam"
    peaks = random.choice(random.integers(2e7, size=150), 10_000) + random.normal(0, 100, 10_000)
    library(path, random, np.r_[peaks, random.integers(2e7, size=30_000)], duplication, paired)
    assert kept(path) == pytest.approx(40_000, rel=0.025)
    assert kept(path) == pytest.approx(kept(path, "drop"), rel=0.025)


@pytest.mark.parametrize("duplication", [0, 0.6])
def test_a_strong_peak_keeps_its_molecules(tmp_path, duplication):
    random, path = np.random.default_rng(2), tmp_path / "reads.bam"
    library(path, random, np.r_[random.normal(0, 60, 5000), random.integers(1e4, 2e7, 30_000)], duplication)
    in_peak = {rule: (read(path, duplicates=rule).position < 10_000).sum() for rule in ("auto", "drop")}
    assert in_peak["auto"] == pytest.approx(5000, rel=0.1)
    assert in_peak["drop"] < 1000


@pytest.mark.parametrize("depth", [0.2, 1, 5, 50])
def test_a_deep_small_genome_keeps_nearly_all(tmp_path, depth):
    random, path = np.random.default_rng(3), tmp_path / "reads.bam"
    size = int(50_000 / depth)
    preference = random.gamma(4, size=size) * (np.arange(size) % 1000 < 900)  # uneven shearing, and gaps
    reads = library(path, random, random.choice(size, 100_000, p=preference / preference.sum()))
    assert kept(path) > 0.9 * reads


def test_a_lone_tower_goes(tmp_path):
    start = np.r_[np.arange(0, 10**6, 40), np.full(5000, 777)]
    write_bam(tmp_path / "reads.bam", {"chr1": 2 * 10**6}, 0, start, False)
    assert (read(tmp_path / "reads.bam", duplicates="auto").position == 777).sum() <= 2


def test_chip_exo_keeps_its_stacks(tmp_path):
    random, path = np.random.default_rng(4), tmp_path / "reads.bam"
    sites = np.repeat(random.integers(2e7, size=300), random.geometric(1 / 100, 300))
    position = np.r_[sites + random.normal(0, 2, len(sites)), random.integers(2e7, size=30_000)]
    reads = library(path, random, position, duplication=0.3)
    assert kept(path) == reads


def test_real_libraries(real_data):
    exo, ordinary = (
        real_data / "yeast_sacCer3/Reb1_chipexo.bam",
        real_data / "mcf7_chr21_chip_and_seq/chipseq_input.bam",
    )
    assert kept(exo) == kept(exo, "keep")
    assert kept(ordinary) == pytest.approx(kept(ordinary, "drop"), rel=0.01)


def test_threads_and_pieces_change_nothing(tmp_path, monkeypatch):
    random, path = np.random.default_rng(5), tmp_path / "reads.bam"
    library(path, random, random.integers(50_000, size=30_000), duplication=0.4)
    whole = read(path, duplicates="auto")
    monkeypatch.setattr("jointchip.data.keys.PIECE", 501)
    np.testing.assert_array_equal(read(path, duplicates="auto", threads=3).position, whole.position)
