"""Libraries with the same molecules are found, and those that coincide by chance are not."""

import numpy as np
import pytest
from alignment_files import read
from simulators.bam import write_bam

from jointchip.reads.sharing import shared_molecules

SIZE = 3_000_000


@pytest.fixture
def library(tmp_path):
    def make(rows, paired, name="chr1", size=SIZE):
        left, length, reverse = rows.T
        start = left if paired else left + (length - 36) * reverse
        path = tmp_path / "reads.bam"
        write_bam(path, {name: size + 1000}, 0, start, reverse, template_length=length if paired else None)
        return read(path, duplicates="auto")

    return make


def molecules(random, count, size=SIZE, in_peaks=0.3, preference=0.0):
    """Rows of left end, length and strand. Every library has the same peaks and prefers the same ends."""
    left = random.integers(size, size=count)
    peaks = random.random(count) < in_peaks
    left[peaks] = left[peaks] // 10_000 * 10_000 + random.normal(500, 40, peaks.sum())
    right = left + random.integers(120, 280, count)
    if preference:
        weights = np.random.default_rng(0).lognormal(0, preference, (size // 100 + 5, 100)).cumsum(axis=1)
        steps = (weights / weights[:, -1:] + np.arange(len(weights))[:, None]).ravel()
        left, right = (np.searchsorted(steps, (end + random.random(count)) / 100) for end in (left, right))
    return np.c_[left, np.maximum(right - left + 1, 36), random.integers(2, size=count)]


def lane(random, rows, reads_a_molecule):
    return np.repeat(rows, random.poisson(reads_a_molecule, len(rows)), axis=0)


def names(libraries):
    return [pair[:2] for pair in shared_molecules(libraries)]


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("rate", [0.25, 2.5])
def test_lanes_are_found_with_their_share(library, paired, rate):
    random = np.random.default_rng(1)
    pool, other = molecules(random, 60_000), molecules(random, 60_000)
    rows = {"a": pool, "other": other, "b": pool}
    (pair,) = shared_molecules({name: library(lane(random, own, rate), paired) for name, own in rows.items()})
    assert pair[:2] == ("a", "b")
    assert pair.seen == pytest.approx(1 - np.exp(-rate), abs=0.03)
    assert pair.expected < 0.01


def test_small_shares_warn_until_they_add_up(library, caplog):
    random = np.random.default_rng(2)
    pool = molecules(random, 150_000)
    lanes = {name: library(lane(random, pool, 0.12), False) for name in "abc"}
    assert len(names(lanes)) == 3
    del lanes["c"]
    assert names(lanes) == []
    assert "'a' and 'b' share" in caplog.text


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("size", [SIZE, 100_000])
def test_copies_and_subsets_are_found(library, paired, size):
    rows = molecules(np.random.default_rng(3), 150_000, size)
    libraries = {
        "part": library(rows[:5000], paired, size=size),
        "whole": library(rows, paired, size=size),
        "copy": library(rows, paired, name="1", size=size),
    }
    assert len(names(libraries)) == 3


def test_single_reads_of_a_paired_library_are_found(library):
    rows = molecules(np.random.default_rng(4), 20_000)
    assert names({"pairs": library(rows, True), "reads": library(rows, False)}) == [("pairs", "reads")]


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize(
    "traits",
    [{"in_peaks": 0.99}, {"preference": 1.5}, {"size": 100_000, "preference": 2}, {"size": 10_000}],
    ids=["strong peaks", "hot spots", "deep with hot spots", "saturated"],
)
def test_independent_libraries_pass(library, caplog, paired, traits):
    random, size = np.random.default_rng(5), traits.get("size", SIZE)
    libraries = {name: library(molecules(random, 80_000, **traits), paired, size=size) for name in "ab"}
    assert names(libraries) == []
    assert caplog.text == ""


def test_independent_chip_exo_libraries_pass(library):
    random = np.random.default_rng(6)
    sites = np.repeat(random.integers(10, SIZE, 500), random.geometric(1 / 40, 500))

    def exo():
        stops = (sites + random.normal(0, 1, len(sites))).astype(int)
        return library(np.c_[stops, np.full(len(stops), 36), random.integers(2, size=len(stops))], False)

    assert names({"a": exo(), "b": exo()}) == []


@pytest.mark.parametrize("files", ["cuttag_mm10_chr1/H3K4*", "tcell_H3K4me2_mm9_chr19/*", "ER_*/untreated*"])
def test_real_replicates_pass_and_a_copy_does_not(real_data, caplog, files):
    libraries = {path.stem: read(path, duplicates="auto") for path in real_data.glob(f"{files}.bam")}
    first = next(iter(libraries))
    assert names(libraries | {"copy": libraries[first]}) == [(first, "copy")]
    assert caplog.text == ""
