from dataclasses import replace

import numpy as np
import pytest
from simulators.plain_reads import reads_at, uniform

from jointchip.data.gc import BIN, GcContent
from jointchip.reads import copy_number
from jointchip.reads.background import measure_background
from jointchip.reads.counting import count_in_regions

SIZE, RATE, SPACING = 12_000_000, 0.01, 20_000
STARTS = np.arange(0, SIZE, SPACING)


def expected(background, starts=STARTS, length=2000, chrom="chr1"):
    return background.expected([chrom] * len(starts), starts, np.add(starts, length))


def cancer(rng, rate=RATE):
    """Centres, and the copies at each of STARTS: a loss, a gain and an amplicon of 200 kb."""
    copies = np.ones(len(STARTS))
    copies[100:200], copies[300:400], copies[500:510] = 0.5, 2, 8
    return np.repeat(STARTS, rng.poisson(rate * SPACING * copies)), copies


def spread(rng, starts, width):
    return starts + rng.integers(width, size=len(starts))


def test_the_expected_count_is_that_of_plain_counting_without_a_mark():
    rng = np.random.default_rng(1)
    library = reads_at(rng, uniform(rng, SIZE, RATE), SIZE, paired=True)
    counted = count_in_regions(library, ["chr1"] * len(STARTS), STARTS, STARTS + 300)
    assert expected(measure_background(library), length=300).mean() == pytest.approx(counted.mean(), rel=0.05)


@pytest.mark.parametrize(("share", "width"), [(0, 1), (0.03, 1000), (0.97, 1000), (0.5, 12_000)])
def test_copy_number_is_followed_and_marks_are_not(share, width):
    rng = np.random.default_rng(2)
    starts, copies = cancer(rng)
    marks = np.repeat(STARTS, rng.poisson(8 * RATE * width * copies * (rng.random(len(STARTS)) < share)))
    library = reads_at(rng, np.append(spread(rng, starts, SPACING), spread(rng, marks, width)), SIZE)
    error = np.log(expected(measure_background(library), STARTS + 9000) / (RATE * 2035 * copies))
    assert abs(np.median(error)) < 0.05 and np.mean(abs(error) < 0.15) > 0.98
    assert abs(error[501:509]).max() < 0.2


def test_long_marked_gene_bodies_are_not_copy_number():
    rng = np.random.default_rng(3)
    genes = np.arange(0, SIZE - 300_000, 300_000)
    lengths = rng.integers(30_000, 200_000, len(genes))
    bodies = [start + uniform(rng, length, 3 * RATE) for start, length in zip(genes, lengths, strict=True)]
    library = reads_at(rng, np.concatenate([uniform(rng, SIZE, RATE), *bodies]), SIZE)
    np.testing.assert_allclose(expected(measure_background(library), genes + 10_000), RATE * 2035, rtol=0.1)


def test_a_control_tells_a_gain_from_a_domain_of_the_same_shape():
    rng = np.random.default_rng(4)
    library = reads_at(rng, spread(rng, cancer(rng)[0], SPACING), SIZE)
    gained = reads_at(rng, spread(rng, cancer(rng)[0], SPACING), SIZE)
    flat = reads_at(rng, uniform(rng, SIZE, RATE), SIZE)
    for control, copies in ((gained, 8), (flat, 1)):
        assert expected(measure_background(library, [control]))[505] == pytest.approx(20 * copies, rel=0.15)


def test_a_shallow_control_adds_no_noise():
    rng = np.random.default_rng(5)
    library, control = (reads_at(rng, uniform(rng, SIZE, rate), SIZE) for rate in (RATE, RATE / 100))
    np.testing.assert_allclose(expected(measure_background(library, [control]))[1:], RATE * 2035, rtol=0.03)


def test_gc_bias_is_followed():
    rng = np.random.default_rng(6)
    strong = np.repeat(rng.integers(20, 44, SIZE // 1600), 1600 // BIN).astype(np.uint8)
    gc, factor = GcContent({"chr1": SIZE}, np.array([0, len(strong)]), strong), np.exp((strong - 32.0) / 12)
    centres = np.repeat(np.arange(len(strong)) * BIN, rng.poisson(RATE * BIN * factor))
    background = measure_background(reads_at(rng, spread(rng, centres, BIN), SIZE), gc=gc)
    starts = np.arange(1600, SIZE - 1600, 1600) + 300
    assert (
        np.quantile(abs(np.log(expected(background, starts, 1000) / factor[starts // BIN] / 10.35)), 0.95)
        < 0.1
    )


def test_only_what_has_no_coverage_is_unknown():
    rng = np.random.default_rng(7)
    library = reads_at(rng, 4_000_000 + uniform(rng, 3_000_000, RATE / 100), SIZE)
    library = replace(
        library, chroms=["chr1", "chrY"], lengths=np.array([SIZE, SIZE]), offsets=library.offsets[[0, 1, 1]]
    )
    background = measure_background(library)
    due = expected(background, chrom="1")
    assert np.isnan(due[:195]).all() and np.isnan(due[355:]).all()
    np.testing.assert_allclose(due[205:345], RATE / 100 * 2035, rtol=0.2)
    assert np.isnan([expected(background, chrom=chrom) for chrom in ("chrY", "chr9")]).all()


def test_the_path_equals_plain_viterbi():
    rng = np.random.default_rng(8)
    density, seen = rng.normal(size=(9, 4)).astype(np.float32), rng.integers(9, size=300)
    cost = rng.uniform(0.5, 3, 300).astype(np.float32)
    score = np.zeros(4)
    for row, step in zip(density[seen], cost, strict=True):
        score = (score[:, None] - step * (1 - np.eye(4))).max(axis=0) + row
    path = copy_number._best_path(seen, density, cost)
    assert density[seen, path].sum() - cost[1:] @ (np.diff(path) != 0) == pytest.approx(score.max(), abs=1e-3)
