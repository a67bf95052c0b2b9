from dataclasses import replace

import numpy as np
import pytest
from simulators import binding

from jointchip.calls import qvalues
from jointchip.data.gc import BIN, GcContent
from jointchip.measure.sites import measure_sites
from jointchip.sites import coupled
from jointchip.sites.data import LineData
from jointchip.states.driver import fit_states
from jointchip.units.union import union_of


def with_own_names(data, line):
    def named(by_sample):
        return {f"{line}_{sample}": value for sample, value in by_sample.items()}

    return replace(data, reads=named(data.reads), controls_of=named(data.controls_of))


def compared(lines):
    union = union_of([coupled.fit(data).sites for data in lines])
    named = ((str(k), with_own_names(data, k)) for k, data in enumerate(lines))
    return union, fit_states(measure_sites(union, named), "sites")


@pytest.mark.parametrize("lost", [0, 0.15])
def test_a_shallow_line_is_not_differential_but_a_lost_site_is(lost):
    random = np.random.default_rng(21)
    land = binding.landscape(random, 10_000_000, 600, 30)
    bound = random.random((600, 4)) >= lost
    control = {"input": binding.library(land, random, 0)}
    reads = [
        binding.library(land, random, 20 * bound[:, k], depth=depth) for k, depth in enumerate([1, 1, 0.25])
    ]
    lines = [LineData(land.chromosomes, {"chip": chip}, control, {"chip": ["input"]}) for chip in reads]
    lines.append(LineData(land.chromosomes, arrays={"array": binding.array(land, random, 2.5 * bound[:, 3])}))
    union, posteriors = compared(lines)
    distance = abs(union.sites["summit"].to_numpy()[:, None] - land.sites)
    differs = (np.ptp(bound.astype(int), axis=1) > 0)[distance.argmin(axis=1)] & (distance.min(axis=1) <= 200)
    called = qvalues(1 - posteriors.differential) <= 0.05
    assert (called & ~differs).sum() <= max(0.1 * called.sum(), 5)
    assert (called & differs).sum() >= 0.55 * differs.sum()


def line(land, random, per_site, controlled=True):
    controls = {"input": binding.library(land, random, 0)} if controlled else {}
    chip = binding.library(land, random, per_site)
    return LineData(land.chromosomes, {"chip": chip}, controls, {"chip": list(controls)})


@pytest.mark.parametrize("fault", ["failed", "failed without a control", "covers a quarter"])
def test_a_faulty_line_makes_no_site_differential(fault):
    random = np.random.default_rng(22)
    land = binding.landscape(random, 6_000_000, 360, 20, chromosomes=2)
    faulty = line(land, random, 0 if "failed" in fault else 15, "control" not in fault)
    if "covers" in fault:
        chip = faulty.reads["chip"]
        count = chip.offsets[1] // 2
        columns = {name: getattr(chip, name)[:count] for name in ("position", "span", "reverse", "paired")}
        faulty.reads["chip"] = replace(chip, offsets=np.minimum(chip.offsets, count), **columns)
    _, posteriors = compared([line(land, random, 15), line(land, random, 15), faulty])
    assert (qvalues(1 - posteriors.differential) <= 0.05).sum() <= 3
    if "covers" in fault:
        assert np.isnan(posteriors.marked[:, 2]).mean() > 0.65
    else:
        assert (qvalues(1 - posteriors.marked[:, 2]) <= 0.05).sum() <= 3


def test_the_flukes_of_many_lines_do_not_add_up_to_differential_sites():
    random = np.random.default_rng(23)
    land = binding.landscape(random, 5_000_000, 300, 15)
    differs = random.random(300) < 0.3
    lines = [line(land, random, 8 * (~differs | (random.random(300) < 0.5))) for _ in range(20)]
    union, posteriors = compared(lines)
    called = union.sites[qvalues(1 - posteriors.differential) <= 0.05]
    right = binding.true_calls(replace(land, sites=land.sites[differs]), called)
    assert right.mean() >= 0.88
    assert right.sum() >= 0.7 * differs.sum()


def with_rows(data, chosen):
    """The line, with the reads of each library that `chosen` lists."""

    def taken(library):
        rows = chosen(library)
        columns = {name: getattr(library, name)[rows] for name in ("position", "span", "reverse", "paired")}
        return replace(library, offsets=np.searchsorted(rows, library.offsets), **columns)

    reads, controls = ({name: taken(own) for name, own in of.items()} for of in (data.reads, data.controls))
    return replace(data, reads=reads, controls=controls)


def differential(posteriors):
    return qvalues(1 - posteriors.differential) <= 0.05


@pytest.mark.parametrize(
    ("others", "kept", "controlled"), [(1, 0.04, True), (5, 0.04, True), (2, 0.12, False)]
)
def test_a_line_that_keeps_few_sites_has_lost_the_rest(others, kept, controlled):
    random = np.random.default_rng(24)
    land = binding.landscape(random, 8_000_000, 400, 20)
    keeps = random.random(400) < kept
    lines = [line(land, random, per_site, controlled) for per_site in [25] * others + [25 * keeps]]
    union, posteriors = compared(lines)
    right = binding.true_calls(replace(land, sites=land.sites[~keeps]), union.sites[differential(posteriors)])
    assert right.mean() >= 0.93 and right.sum() >= 0.8 * (~keeps).sum()


@pytest.mark.parametrize("others", [1, 3])
def test_a_line_with_a_tenth_of_the_signal_everywhere_has_lost_nothing(others):
    random = np.random.default_rng(25)
    land = binding.landscape(random, 8_000_000, 400, 20)
    _, posteriors = compared([line(land, random, per_site) for per_site in [25] * others + [2.5]])
    assert differential(posteriors).sum() <= 2


def test_kept_pcr_copies_make_no_site_differential():
    random = np.random.default_rng(26)
    land = binding.landscape(random, 8_000_000, 400, 20)

    def copied(library):
        return np.repeat(np.arange(len(library.position)), random.geometric(0.25, len(library.position)))

    _, posteriors = compared([with_rows(line(land, random, 25), copied) for _ in range(3)])
    assert not differential(posteriors).any()


def test_a_shallow_line_is_not_given_the_weak_sites_that_lines_seldom_share():
    random = np.random.default_rng(27)
    land = binding.landscape(random, 15_000_000, 1000, 40)
    bound = random.random((3, 1000)) < 1 / (1 + np.exp(-1) * land.strength**-2.5)
    lines = [line(land, random, 25 * own) for own in bound]
    lines[2] = with_rows(lines[2], lambda library: np.flatnonzero(random.random(len(library.span)) < 1 / 6))
    union, posteriors = compared(lines)
    called = union.sites[qvalues(1 - posteriors.marked[:, 2]) <= 0.05]
    right = binding.true_calls(replace(land, sites=land.sites[bound[2]]), called)
    assert right.mean() >= 0.925 and right.sum() >= 0.75 * bound[2].sum()


def test_lost_and_amplified_dna_leave_the_other_lines_calls_alone():
    """One line has stray reads alone on its second chromosome, and ten times the DNA on 400 kb of its first."""
    random = np.random.default_rng(28)
    land = binding.landscape(random, 6_000_000, 300, 0, chromosomes=2)
    chip = binding.library(land, random, 25 * (land.sites < 3_000_000), depth=10)

    def copies(library):
        first = np.arange(len(library.span)) < library.offsets[1]
        kept = np.where(first, np.where(library.position < 400_000, 1, 0.1), 0.002)
        return np.flatnonzero(random.random(len(kept)) < kept)

    changed = with_rows(LineData(land.chromosomes, {"chip": chip}, {}, {"chip": []}), copies)
    union, posteriors = compared([line(land, random, 25), changed])
    assert (posteriors.marked[union.posterior[:, 0] > 0.99, 0] > 0.9).all()
    assert np.isnan(posteriors.marked[union.sites["chrom"] == "chr2", 1]).mean() > 0.95
    assert differential(posteriors).sum() <= 2


def test_lines_that_differ_in_gc_bias_alone_have_no_differential_sites():
    random = np.random.default_rng(29)
    land = binding.landscape(random, 6_400_000, 400, 0)
    share = np.repeat(random.uniform(0.3, 0.7, land.size // BIN // 10), 10)
    gc = GcContent(land.chromosomes, np.array([0, len(share)]), np.rint(BIN * share).astype(np.uint8))

    def biased(slope):
        def kept(library):
            centre = library.position + np.where(library.reverse, -100, 100)
            chance = np.exp(slope * (share[centre // BIN] - 0.5) - 0.2 * abs(slope))
            return np.flatnonzero(random.random(len(chance)) < chance)

        chip = binding.library(land, random, 25, depth=4)
        return with_rows(LineData(land.chromosomes, {"chip": chip}, {}, {"chip": []}, gc=gc), kept)

    _, posteriors = compared([biased(7), biased(7), biased(-7)])
    assert differential(posteriors).sum() <= 2
    assert posteriors.fits["spread"].max() < 0.35
