import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from simulators import binding
from simulators.gene_study import study
from simulators.plain_reads import FRAGMENT, reads_at, uniform
from simulators.shared_noise import Scenario, simulate

from jointchip.io.alignments import read_alignments
from jointchip.reads.filtering import filter_fragments
from jointchip.states.verdicts import control
from jointchip.states.verdicts.counts import judge_counts
from jointchip.states.verdicts.probes import judge_probes
from jointchip.states.verdicts.reads import judge_reads
from jointchip.states.verdicts.resemblance import resemblances

SIZE, RATE, GENES = 10_000_000, 0.007, 8000


def chip(rng, sites, fragments=25, depth=1.0, width=0):
    places = np.repeat(
        rng.integers(SIZE, size=sites), rng.poisson(depth * fragments * rng.lognormal(0, 0.6, sites))
    )
    places += rng.normal(0, 45, len(places)).astype(int) + rng.integers(width + 1, size=len(places))
    return reads_at(rng, np.append(uniform(rng, SIZE, depth * RATE), places), SIZE)


def genes(rng, marked, depth=1.0, bias=1.0, level=None):
    level = rng.lognormal(0, 0.5, GENES) if level is None else level
    return rng.poisson(30 * depth * bias * (1 + 10 * marked * level * rng.lognormal(0, 0.15, GENES)))


def column(counts, own=None, units=None, **covariates):
    data = study(np.asarray(counts)[:, None], None if own is None else np.asarray(own)[:, None], **covariates)
    return data if units is None else replace(data, units=units.filter(["chrom", "start", "end"]))


def test_a_controls_chances_equal_those_of_draws_from_it():
    rng, usual = np.random.default_rng(1), control.in_genes(2000, in_order=False)
    factor = rng.choice(
        np.append(1, control._FACTORS), 400_000, p=np.append(1 - usual.tail.sum(), usual.tail)
    )
    size = np.where(factor == 1, usual.size, control._OWN_SPREAD**-2)
    drawn, counts = rng.poisson(10 * factor * rng.gamma(size, 1 / size)), np.array([12, 25, 60, 200])
    np.testing.assert_allclose(
        usual.chance(counts, np.full(4, 10)), (drawn[:, None] >= counts).mean(0), rtol=0.1
    )


@pytest.mark.parametrize(
    ("sites", "fragments", "depth"), [(500, 25, 1), (20, 25, 1), (500, 8, 1), (500, 25, 0.05)]
)
def test_few_weak_or_shallow_sites_pass_and_are_narrow(sites, fragments, depth):
    rng = np.random.default_rng(2)
    verdict = judge_reads(chip(rng, sites, fragments, depth), [chip(rng, 0)])
    assert not verdict.has_failed and not verdict.is_broad


def test_the_figures_are_those_of_the_simulation():
    figures = judge_reads(chip(np.random.default_rng(3), 500, 100)).figures
    assert figures["fragment_length"] == pytest.approx(FRAGMENT, abs=10)
    assert figures["enriched_share"] == pytest.approx(60_000 / 130_000, abs=0.05)


def test_domains_are_broad():
    verdict = judge_reads(chip(np.random.default_rng(4), 150, 400, width=8000))
    assert verdict.status == "ok" and verdict.is_broad


@pytest.mark.parametrize("with_control", [False, True])
def test_an_input_with_copy_number_changes_fails(with_control):
    rng = np.random.default_rng(5)
    copies = np.repeat(rng.choice([0.5, 1, 1.5, 3], 10), 100)
    copies[200:210] = copies[640:665] = 8
    starts = np.repeat(np.arange(1000) * 10_000, rng.poisson(70 * copies))
    library = reads_at(rng, starts + rng.integers(10_000, size=len(starts)), SIZE)
    assert judge_reads(library, [chip(rng, 0)] * with_control).has_failed
    places = pd.DataFrame({"chrom": "chr1", "start": np.arange(GENES) * 20_000})
    counts = genes(rng, 0, bias=np.tile(copies, 8) * rng.lognormal(0, 0.25, GENES))
    assert judge_counts(column(counts, units=places)).has_failed


def test_enrichment_that_the_control_shares_is_none():
    rng = np.random.default_rng(6)
    bias = 1 + 10 * (rng.random(GENES) < 0.3)
    counts, own = genes(rng, 0, bias=bias), genes(rng, 0, bias=bias)
    assert judge_counts(column(counts)).status == "ok"
    assert judge_counts(column(counts, own)).note == "It shows no more enrichment than its control."


@pytest.mark.parametrize("reads", [0, 1, 2, 30])
@pytest.mark.parametrize("size", [500, SIZE])
def test_next_to_no_reads_fail(reads, size):
    rng = np.random.default_rng(7)
    library = reads_at(rng, rng.integers(200, size - 200, reads), size)
    assert judge_reads(library).has_failed and judge_reads(library, [library]).has_failed
    assert judge_counts(column(np.bincount(rng.integers(60, size=reads), minlength=60))).has_failed


@pytest.mark.parametrize("with_control", [False, True])
@pytest.mark.parametrize(("share", "depth"), [(0, 1), (0.03, 1), (0.1, 1), (0.97, 1), (0.5, 0.05)])
def test_counts_fail_only_without_marks(share, depth, with_control):
    rng = np.random.default_rng(8)
    bias = rng.lognormal(0, 0.25, GENES)
    own = genes(rng, 0, bias=bias) if with_control else None
    assert judge_counts(column(genes(rng, rng.random(GENES) < share, depth, bias), own)).has_failed == (
        share == 0
    )


def test_even_peaks_fail_only_at_a_controls_depth():
    starts = np.arange(GENES) * 20_000
    places, rng = (
        pd.DataFrame({"chrom": "chr1", "start": starts, "end": starts + 400}),
        np.random.default_rng(9),
    )
    for mean, status in ((4, "failed"), (100, "weak")):
        peaks = replace(column(rng.poisson(mean, GENES), units=places), are_peaks=True)
        assert judge_counts(peaks).status == status


def test_an_array_fails_only_without_sites():
    rng = np.random.default_rng(10)
    probes = binding.array(binding.landscape(rng, 3_000_000, 100), rng)
    assert judge_probes(probes).status == "ok"
    assert judge_probes(replace(probes, value=rng.standard_t(4, len(probes.value)))).has_failed


@pytest.mark.parametrize(
    ("folder", "library", "own", "is_broad"),
    [
        ("ctcf_hg19_chr22", "CTCF_SE_ChIP_chr22_50k", "CTCF_SE_CTRL_chr22_50k", False),
        ("nrsf_chr22", "NRSF_chip_chr22", "NRSF_mock_chr22", False),
        ("ER_fulvestrant_spikein_hg19_chr22", "fulvestrant_3", "input", False),
        ("mcf7_chr21_chip_and_seq", "chipseq_treatment", "chipseq_input", False),
        ("k562_marks_hg19_chr1", "K562_H3K36me3", "K562_Input", True),
        ("tcell_H3K4me2_mm9_chr19", "FLDN2a_H3K4me2", "FLDN2b_input", False),
    ],
)
def test_real_reads_pass_and_their_controls_fail(real_data, folder, library, own, is_broad):
    library, own = (
        filter_fragments(read_alignments(str(real_data / folder / f"{name}.bam"), 10, 1), None, "auto", 1)
        for name in (library, own)
    )
    for verdict in (judge_reads(library), judge_reads(library, [own])):
        assert (verdict.status, verdict.is_broad) == ("ok", is_broad)
    assert judge_reads(own).has_failed


@pytest.mark.parametrize(
    "path",
    [
        "tcell_H3K4me2_mm9_chr19/gene_counts.tsv",
        "breast_lines_promoter_counts/counts.tsv.gz",
        "hela_broad_hg19_chr19/bins_1kb.tsv.gz",
        "tamoxifen_ER_hg19_chr18/counts.tsv.gz",
        "ER_fulvestrant_spikein_hg19_chr22/human_15kb.tsv.gz",
    ],
)
def test_in_real_tables_only_the_inputs_fail(real_data, path):
    table = pd.read_table(real_data / path)
    covariates = {name: values.to_numpy() for name, values in table.filter(["length"]).items()}
    for name, counts in (
        table.select_dtypes(int).drop(columns=["start", "end", "length"], errors="ignore").items()
    ):
        assert judge_counts(column(counts, units=table, **covariates)).has_failed == ("input" in name), name


def test_judging_counts_loads_neither_numba_nor_the_published_model():
    code = (
        "import sys, jointchip.states.library; print(*{'numba', 'cvxopt', 'scipy.stats'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def lines(rng, source, differing=0.05, depth=None):
    """A library for each entry of `source`, which says whose cells it was really made from."""
    marked = (rng.random((GENES, 1)) < 0.5) ^ (rng.random((GENES, max(source) + 1)) < differing / 3)
    bias, level = rng.lognormal(0, 0.25, GENES), rng.lognormal(0, 0.5, GENES)
    depth = depth or [1] * len(source)
    return np.column_stack(
        [genes(rng, marked[:, k], d, bias, level) for k, d in zip(source, depth, strict=True)]
    )


def test_a_swap_among_triplicates_names_just_the_two():
    counts = lines(np.random.default_rng(11), [0, 0, 1, 1, 1, 0, 2, 2, 2])
    assert resemblances(study(counts, None, np.arange(9) // 3)) == {"library2": "line1", "library5": "line0"}


def test_a_swap_between_pairs_without_controls_names_all_four():
    counts = lines(np.random.default_rng(12), [0, 1, 1, 0, 2, 2])
    found = resemblances(study(counts, None, np.arange(6) // 2))
    assert found == {"library0": "line1", "library1": "line1", "library2": "line0", "library3": "line0"}


def test_depth_batch_and_a_poor_replicate_raise_no_alarm():
    rng = np.random.default_rng(13)
    counts = lines(rng, [0, 0, 1, 1], differing=0, depth=[1, 0.05, 1, 0.05])
    assert resemblances(study(counts, None, [0, 0, 1, 1])) == {}
    counts = lines(rng, [0, 0, 1, 1], differing=0)
    batched = rng.poisson(counts * rng.lognormal(0, 0.3, (GENES, 2))[:, [0, 1, 0, 1]])
    counts[:, 1] = rng.poisson(counts[:, 1] * rng.lognormal(0, 1, GENES))
    assert (
        resemblances(study(batched, None, [0, 0, 1, 1]))
        == resemblances(study(counts, None, [0, 0, 1, 1]))
        == {}
    )


@pytest.mark.parametrize("seed", range(5))
def test_unequal_pull_down_raises_no_alarm(seed):
    scenario = Scenario(genes=GENES, lines=2, replicates=2, unequal=0.7, differential=0)
    assert resemblances(simulate(scenario, seed).data) == {}


def test_controls_tell_one_stray_from_one_poor_replicate():
    rng = np.random.default_rng(14)
    copies = rng.choice([0.5, 1, 1.5], (GENES, 2))
    inputs, line_of = rng.poisson(30 * copies), np.array([0, 0, 1, 1])
    for source, noise, found in (([0, 1, 1, 1], 0, {"library1": "line1"}), ([0, 0, 1, 1], 1, {})):
        rate = lines(rng, source) * copies[:, source] * rng.lognormal(0, [noise, 0, 0, 0], (GENES, 4))
        assert (
            resemblances(study(rng.poisson(rate), inputs, line_of, controls_of=line_of[:, None] == [0, 1]))
            == found
        )


def test_real_inputs_tell_which_two_of_four_were_swapped(real_data):
    table = pd.read_table(real_data / "breast_lines_promoter_counts/counts.tsv.gz")
    counts, inputs = (table.filter(like=name).to_numpy() for name in ("H3K4me3", "input"))
    line_of = np.arange(6) // 2
    data = study(counts, inputs, line_of, controls_of=line_of[:, None] == line_of)
    assert resemblances(data) == {}
    swapped = replace(data, values=counts[:, [0, 1, 2, 5, 4, 3]])
    assert resemblances(swapped) == {"library3": "line2", "library5": "line1"}


def test_real_tissues_that_barely_differ_raise_no_alarm(real_data):
    counts = pd.read_table(real_data / "brain_H3K36me3_hg19_chr22/bins_1kb.tsv.gz").iloc[:, 3:].to_numpy()
    assert resemblances(study(counts, None, np.arange(14) // 2)) == {}
