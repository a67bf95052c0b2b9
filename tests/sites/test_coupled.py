import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pysam
import pytest
from alignment_files import read_fragments
from scipy import stats
from simulators import binding

from jointchip.data.fragments import Fragments
from jointchip.data.probes import Probes
from jointchip.io.probes import read_probes
from jointchip.sites import published
from jointchip.sites.coupled import fit
from jointchip.sites.coupled.evidence import AMOUNTS
from jointchip.sites.coupled.genome import Genome
from jointchip.sites.coupled.library import Library
from jointchip.sites.data import SITE_COLUMNS, LineData
from jointchip.sites.sources import line_data


def fitted(*sources, control=None, threads=1):
    named = {f"s{number}": source for number, source in enumerate(sources)}
    controls = {
        name: ["control"] if control and isinstance(source, Fragments) else []
        for name, source in named.items()
    }
    named |= {"control": control} if control else {}
    return fit(line_data(named, controls, {name: name for name in named}), threads)


def ranked(sites):
    return sites.sort_values("score", ascending=False)


def delivered(sites):
    return ranked(sites[sites["qvalue"] <= 0.05])


def learnt(result, source, parameter):
    return result.fits.set_index(["source", "parameter"])["value"][source, parameter]


def assert_good(land, sites, recall):
    assert binding.recall_at(land, ranked(sites)) >= recall
    assert binding.true_calls(land, delivered(sites)).mean() >= 0.9


def first_reads(reads, count):
    columns = {name: getattr(reads, name)[:count] for name in ("position", "span", "reverse", "paired")}
    return replace(reads, offsets=np.minimum(reads.offsets, count), **columns)


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture(scope="module")
def study():
    random = np.random.default_rng(0)
    land = binding.landscape(random, chromosomes=2)
    return land, binding.library(land, random), binding.library(land, random, 0)


@pytest.fixture(scope="module")
def alone(study):
    return fitted(study[1], control=study[2])


def test_the_likelihood_is_that_of_poisson_counts_at_each_base(study):
    land, chip, _ = study
    library = Library(chip, Genome(land.chromosomes), 11)
    library.set_background()
    site, rate, reach = land.sites[:1], 0.007, len(library.shape) // 2
    strands = library.load(0)
    evidence, *_ = library.weigh(strands, 0, site, np.arange(1), np.array([rate]), 100)
    counts = np.array([[np.sum(at == site + step) for step in range(-reach, reach + 1)] for at in strands])
    shapes = np.array([library.shape, library.shape[::-1]])
    log = [stats.poisson.logpmf(counts, (rate + a * library.unit * shapes) / 2).sum() for a in AMOUNTS[:12]]
    found = np.log(evidence.likelihood[0, :12]) + evidence.highest[0]
    np.testing.assert_allclose(found, np.array(log) - log[0], atol=1e-3)


def test_one_library(study, alone):
    land = study[0]
    assert_good(land, delivered(alone.sites), 0.62)
    assert learnt(alone, "s0", "fragment_length") == pytest.approx(200, abs=10)
    assert learnt(alone, "s0", "peak_sd") == pytest.approx(47, abs=5)
    pairs = pd.merge_asof(
        delivered(alone.sites).sort_values("summit"),
        land.site_table().assign(truth=land.strength).sort_values("position"),
        left_on="summit",
        right_on="position",
        by="chrom",
        direction="nearest",
    )
    assert abs(pairs["summit"] - pairs["position"]).median() <= 14
    assert pairs["strength"].corr(pairs["truth"], method="spearman") > 0.6


def test_sites_and_track_are_ordered_and_apart(alone):
    assert list(alone.sites) == SITE_COLUMNS
    assert alone.sites.eval("0 <= start <= summit < end").all()
    for chrom, sites in alone.sites.groupby("chrom"):
        start, end, value = alone.track[chrom]
        assert (start[1:] >= end[:-1]).all()
        np.testing.assert_allclose(
            value[end.searchsorted(sites["summit"], "right")], sites["posterior"], 1e-6
        )


def test_threads_change_nothing(study, alone):
    pd.testing.assert_frame_equal(
        fitted(study[1], control=study[2], threads=3).sites, alone.sites, check_exact=True
    )


def test_three_sources_from_files_beat_every_baseline(study, random, tmp_path):
    land, chip, control = study
    binding.write_library(tmp_path / "single.bam", chip)
    binding.write_library(tmp_path / "paired.bam", binding.library(land, random, paired=True))
    binding.write_array(tmp_path / "array.bedGraph", binding.array(land, random))
    libraries = [bam(tmp_path / name) for name in ("single.bam", "paired.bam")]
    result = fitted(*libraries, read_probes(tmp_path / "array.bedGraph"), control=control)
    assert_good(land, result.sites, 0.85)
    assert learnt(result, "s2", "peak_reach") == pytest.approx(450, rel=0.2)
    recalls = {name: binding.recall_at(land, ranked(sites)) for name, sites in result.baselines.items()}
    assert list(recalls) == ["seq", "array", "union", "intersection"]
    assert (
        0.25 < min(recalls.values()) < max(recalls.values()) < binding.recall_at(land, ranked(result.sites))
    )


@pytest.mark.parametrize("experiment", [binding.array, binding.library])
def test_a_source_of_pure_noise_costs_next_to_nothing(study, alone, random, experiment):
    land, chip, control = study
    sites = fitted(chip, experiment(land, random, 0), control=control).sites
    assert_good(land, sites, binding.recall_at(land, ranked(alone.sites)) - 0.02)
    assert len(delivered(sites)) > 0.95 * len(delivered(alone.sites))


def test_a_failed_library_leaves_an_array_its_sites(study, random):
    land, _, control = study
    array = binding.array(land, random)
    both = fitted(binding.library(land, random, 0), array, control=control)
    assert len(delivered(both.sites)) > 0.9 * len(delivered(both.baselines["array"])) > 400


@pytest.mark.parametrize(("depth", "control_depth"), [(0.2, 1), (1, 1), (5, 1), (1, 0.1)])
def test_one_control_against_another_gives_next_to_no_sites(study, random, depth, control_depth):
    land = study[0]
    control = binding.library(land, random, 0, depth=control_depth)
    assert len(delivered(fitted(binding.library(land, random, 0, depth=depth), control=control).sites)) <= 5


def test_peaks_that_one_replicate_has_alone_are_artefacts(study, random):
    land, chip, control = study
    extra = binding.landscape(random, sites=300).sites
    flawed = replace(land, sites=np.r_[land.sites, extra], strength=np.r_[land.strength, np.full(300, 3)])
    assert_good(land, fitted(chip, binding.library(flawed, random), control=control).sites, 0.75)


def test_a_sparse_array_with_false_blocks_does_no_harm(study, random):
    land, chip, control = study
    assert_good(land, fitted(chip, binding.array(land, random, spacing=250), control=control).sites, 0.62)


def test_a_library_says_nothing_where_it_has_no_coverage(study, alone, random):
    land, chip, control = study
    half = binding.library(land, random)
    sites = fitted(chip, first_reads(half, half.offsets[1]), control=control).sites
    counts = [(delivered(table)["chrom"] == "chr2").sum() for table in (sites, alone.sites)]
    assert counts[0] > 0.9 * counts[1]


def test_amplified_regions_are_not_sites_even_without_a_control(random):
    land = binding.landscape(random, hot_spots=0)
    land.region_bias[random.integers(1200, size=20)[:, None] + np.arange(3)] *= 6
    assert_good(land, fitted(binding.library(land, random)).sites, 0.55)


def test_neighbouring_sites_are_split(random):
    land = binding.landscape(random, 8_000_000, 400, 20)
    land.sites[1::2] = land.sites[::2] + random.integers(200, 300, 200)
    assert_good(
        land, fitted(binding.library(land, random, 25), control=binding.library(land, random, 0)).sites, 0.9
    )


def reads_at(land, ends, reverse):
    """On a landscape of one chromosome."""
    order, count = np.argsort(ends, kind="stable"), len(ends)
    columns = (
        ends[order].astype(np.int32),
        np.full(count, 36, np.uint16),
        reverse[order],
        np.zeros(count, bool),
    )
    named = dict(zip(("position", "span", "reverse", "paired"), columns, strict=True))
    return Fragments(["chr1"], np.array([land.size]), np.array([0, count]), **named, stats={})


@pytest.mark.parametrize("per_site", [0, 8])
@pytest.mark.parametrize(("width", "reverse_share"), [(200, 0.5), (200, 0), (10, 0.5)])
def test_piles_without_a_strand_shift_are_not_sites_even_without_a_control(
    random, per_site, width, reverse_share
):
    land = binding.landscape(random, 10_000_000, 600, 0)
    chip, piles = binding.library(land, random, per_site), land.sites[::12] + 750
    ends = np.repeat(piles, 20) + random.integers(width, size=20 * len(piles))
    reverse = random.random(len(ends)) < reverse_share
    sites = fitted(reads_at(land, np.r_[chip.position, ends], np.r_[chip.reverse, reverse])).sites
    assert covers(delivered(sites), piles + width // 2, 150).sum() <= 5
    if per_site:
        assert_good(land, sites, 0.58)


def test_a_shallow_control_suffices_for_hot_spots_of_read_starts(study, random):
    land = study[0]
    control = binding.library(land, random, 0, depth=0.25, shifted_spots=False)
    assert_good(land, fitted(binding.library(land, random, shifted_spots=False), control=control).sites, 0.62)


def test_the_shoulders_of_deep_peaks_are_not_sites(random):
    land = binding.landscape(random, 8_000_000, 400, 0)
    chip, deep = binding.library(land, random, 25), land.sites[10:-10:10]
    reverse = random.random(1500 * len(deep)) < 0.5
    ends = np.repeat(deep, 1500) + 45 * random.standard_t(2, len(reverse)).clip(-30, 30) + 200 * reverse - 100
    chip = reads_at(land, np.r_[chip.position, ends], np.r_[chip.reverse, reverse])
    sites = delivered(fitted(chip, control=binding.library(land, random, 0)).sites)
    false = sites["summit"].to_numpy()[~binding.true_calls(land, sites)]
    assert covers(sites, deep).all()
    assert (abs(false[:, None] - deep) < 1000).sum() <= 4


def test_many_contigs(random):
    land = binding.landscape(random, chromosomes=1000)
    sites = fitted(binding.library(land, random), control=binding.library(land, random, 0)).sites
    assert_good(land, sites, 0.58)
    assert sites["end"].max() <= 25_000


@pytest.mark.parametrize("count", [1, 30])
def test_next_to_no_data_gives_an_empty_table(study, alone, count):
    start = np.arange(count, dtype=np.int32) * 50
    flat = Probes(["chr1"], np.array([0, count]), start, start + 25, np.zeros(count, np.float32))
    few = first_reads(study[2], count)
    for result in fitted(flat), fitted(few, flat, control=few):
        assert result.sites.empty
        assert result.sites.dtypes.equals(alone.sites.dtypes)
        assert result.track == {}


def test_a_line_without_sources_has_an_empty_fit(alone):
    data = LineData({"chr1": 1000})
    for result in fit(data), published.fit(data, 25, 0.5, 1):
        assert result.sites.empty and result.fits.empty and result.track == {}
        assert result.sites.dtypes.equals(alone.sites.dtypes)


def bam(path):
    return read_fragments(path, min_mapq=10, duplicates="auto")


def motif_hits(sites, motifs, top, within):
    """The fewer of the two rankings' top sites that lie near a motif."""
    return min(
        sum(abs(motifs[chrom] - summit).min() <= within for chrom, summit in best[["chrom", "summit"]].values)
        for best in (ranked(sites)[:top], delivered(sites).nlargest(top, "strength"))
    )


def yeast_motifs(real_data, pattern):
    with pysam.FastxFile(str(real_data / "yeast_sacCer3/sacCer3.fa.gz")) as genome:
        return {
            chrom.name: np.array([hit.start() + 3 for hit in re.finditer(pattern, chrom.sequence.upper())])
            for chrom in genome
        }


def test_ctcf_summits_lie_at_motifs_more_often_than_those_of_macs3(real_data):
    folder = real_data / "ctcf_hg19_chr22"
    chip, control = (bam(folder / f"CTCF_SE_{name}_chr22_50k.bam") for name in ("ChIP", "CTRL"))
    bed = pd.read_csv(folder / "CTCF_motif_sites.bed", sep="\t", header=None)
    sites = fitted(chip, control=control).sites
    assert sites["score"].is_unique
    assert motif_hits(sites, {"chr22": (bed[1] + bed[2]) // 2}, 500, 50) > 298


def test_reb1_exo_summits_lie_at_motifs_as_often_as_those_of_macs3(real_data):
    sites = fitted(bam(real_data / "yeast_sacCer3/Reb1_chipexo.bam")).sites
    assert motif_hits(sites, yeast_motifs(real_data, "TTACCCG|CGGGTAA"), 500, 30) >= 328
    calls = delivered(sites)
    flanking = [
        (abs(calls["summit"][calls["chrom"] == chrom] - summit) <= 400).sum() - 1
        for chrom, summit in calls[["chrom", "summit"]].values[:50]
    ]
    assert np.median(flanking) == 0


def test_gcn4_array_alone_finds_its_motif(real_data):
    sites = fitted(read_probes(real_data / "yeast_sacCer3/Gcn4_chipchip_probes.tsv.gz")).sites
    assert (
        motif_hits(sites, yeast_motifs(real_data, "TGA[CG]TCA"), 100, 150) >= 41
    )  # as the highest probes do


def covers(sites, positions, slack=0):
    return np.array(
        [((sites["start"] - slack <= at) & (at < sites["end"] + slack)).any() for at in positions]
    )


def test_nrsf_piles_are_called_and_the_mock_gives_next_to_nothing(real_data):
    chip, mock = (bam(real_data / f"nrsf_chr22/NRSF_{name}_chr22.bam") for name in ("chip", "mock"))
    dense = chip.position[:-29][chip.position[29:] - chip.position[:-29] < 200]
    piles = [np.median(pile) + 100 for pile in np.split(dense, np.flatnonzero(np.diff(dense) > 500) + 1)]
    assert covers(delivered(fitted(chip, control=mock).sites), piles, 100).mean() >= 0.9
    assert len(delivered(fitted(mock, control=chip).sites)) <= 5


def test_the_three_shared_mcf7_sites_are_called(real_data):
    folder = real_data / "mcf7_chr21_chip_and_seq"
    sources = bam(folder / "chipseq_treatment.bam"), read_probes(folder / "ER_chipchip.bedGraph.gz")
    sites = delivered(fitted(*sources, control=bam(folder / "chipseq_input.bam")).sites)
    assert covers(sites, [15_504_587, 15_494_089, 15_467_528]).all()
