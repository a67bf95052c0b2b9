"""The published site model against known parameters, simulated sites and real data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from alignment_files import read_fragments
from scipy import stats
from simulators import binding, site_paper

from jointchip.data.probes import Probes
from jointchip.sites.data import LineData
from jointchip.sites.published import fit, sample
from jointchip.sites.published.array_hmm import UniformNormal
from jointchip.sites.published.gibbs import sample_posterior, split_r_hat
from jointchip.sites.published.line import baseline_scores
from jointchip.sites.published.master_hmm import Multinomial, combine
from jointchip.sites.published.read_hmm import GpZip
from jointchip.sites.windows import PooledProbes, batches

SETTINGS = 25, 0.9


def whole(*rows):
    return sample.Observed(np.array(rows), np.arange(len(rows[0])) == 0, np.ones(len(rows[0])))


def markov_states(random, windows):
    lengths = random.geometric([0.005, 0.15], (windows // 100, 2)).ravel()
    return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)[:windows]


def line(chromosomes, chip=None, control=None, array=None):
    reads, controls = {"chip": chip} if chip else {}, {"input": control} if control else {}
    return LineData(chromosomes, reads, controls, {"chip": list(controls)}, {"array": array} if array else {})


def called(sites, positions, slack=0):
    return np.array([((sites.start - slack <= at) & (at < sites.end + slack)).any() for at in positions])


def test_the_sampler_recovers_read_parameters_from_all_windows_and_from_a_sample(monkeypatch):
    random = np.random.default_rng(1)
    states = markov_states(random, 100_000)
    total = born = random.poisson(3, len(states))
    while born.any():  # the generalised Poisson is the total of a branching process
        born = random.poisson(0.3 * born)
        total = total + born
    s = np.where(states, total, random.poisson(0.3, len(states)) * (random.random(len(states)) > 0.4))
    data = whole(s, 0 * s, 0 * s)
    monkeypatch.setattr(sample, "BLOCKS", 250)
    part = sample.choose([sample.candidates(data.values, data.first, np.clip(s / 3, 1, 3), random)])
    assert len(part.first) == len(s) // 2
    for observed in (data, part):
        fitted = sample_posterior(GpZip(observed, 25), observed, 25, random)
        np.testing.assert_allclose(fitted.means, [0.005, 0.15, 0.18, 0.4, 3, 0.3], rtol=0.15)


def test_the_sampler_recovers_array_parameters():
    random = np.random.default_rng(2)
    states = markov_states(random, 60_000)
    data = whole(np.where(states, random.uniform(0, 8, len(states)), random.normal(0.2, 0.5, len(states))))
    fitted = sample_posterior(UniformNormal(data, 10), data, 25, random)
    np.testing.assert_allclose(fitted.means, [0.005, 0.15, 0.2, 0.5], rtol=0.15)
    assert fitted.summary()["converged"]


def test_chains_that_disagree_have_not_converged():
    draws = np.random.default_rng(1).normal(size=(2, 100, 2))
    draws[0, :, 1] += 3
    assert (split_r_hat(draws) < 1.2).tolist() == [True, False]


def test_a_missing_source_leaves_the_marginal_of_the_other():
    data = whole([0.7, np.nan], [np.nan, 1.0])
    p = np.array([0.7, 0.2, 0.06, 0.04, 0.2, 0.1, 0.2, 0.5])
    expected = [(0.3 * 0.3 + 0.7 * 0.7) / (0.3 * 0.9 + 0.7 * 0.1), 0.6 / 0.24]
    np.testing.assert_allclose(np.exp(Multinomial(data).log_ratio(p, data.values)), expected)


@pytest.mark.parametrize("case", site_paper.CASES)
def test_the_papers_cases(case):
    random = np.random.default_rng(3)
    truth, q = site_paper.simulate(case, random, 50_000)
    scores = {"master": combine(q, 25, random)} | baseline_scores(*q)
    area = {name: stats.mannwhitneyu(x[truth], x[~truth]).statistic for name, x in scores.items()}
    if case == "V":
        assert area["master"] == pytest.approx(area["seq"], rel=0.03)
    else:
        assert max(area, key=area.get) == "master"


def test_both_assays_find_sites_whatever_the_threads_and_spelling(monkeypatch):
    monkeypatch.setattr("jointchip.sites.windows._BATCH", 10_000)
    random = np.random.default_rng(4)
    land = binding.landscape(random, 900_000, 60, 3, chromosomes=3)
    chip, control = binding.library(land, random, 30), binding.library(land, random, 0)
    array = binding.array(land, random, 3)
    found = fit(line(land.chromosomes, chip, control, array), *SETTINGS, 1)
    again = fit(
        line(land.chromosomes, chip, control, replace(array, chroms=["1", "2", "3"])), *SETTINGS, 1, 2
    )
    pd.testing.assert_frame_equal(found.sites, again.sites)
    summits = found.sites.summit + 300_000 * (found.sites.chrom.str[3:].astype(int) - 1)
    distance = abs(summits.to_numpy()[:, None] - land.sites)
    assert (distance.min(axis=0) < 60).mean() > 0.85
    assert (distance.min(axis=1) < 200).mean() > 0.85
    assert set(found.baselines) == {"seq", "array", "union", "intersection"}


def test_background_on_many_contigs_gives_an_empty_table():
    random = np.random.default_rng(5)
    land = binding.landscape(random, 1_000_000, 0, 0, chromosomes=500)
    data = line(land.chromosomes, binding.library(land, random, 0), array=binding.array(land, random))
    data.arrays["array"].value[:] = random.normal(size=len(data.arrays["array"].value))
    sites = fit(data, *SETTINGS, 1).sites
    assert sites.empty
    assert "".join(kind.kind for kind in sites.dtypes) == "Oiiiffff"


def test_a_long_probe_counts_once():
    probes = Probes(["a"], np.array([0, 2]), np.array([0, 266]), np.array([266, 532]), np.float32([1, 3]))
    ratios = PooledProbes([probes], {"a": 600}).ratios(*batches({"a": 600}, 25))
    assert ratios[~np.isnan(ratios)].tolist() == [-1, 1]


def libraries(folder, *names):
    found = [read_fragments(folder / name, min_mapq=10, duplicates="auto") for name in names]
    return dict(zip(found[0].chroms, found[0].lengths.tolist(), strict=True)), *found


def test_nrsf_piles_are_called_and_the_mock_gives_next_to_nothing(real_data):
    genome, chip, mock = libraries(real_data / "nrsf_chr22", "NRSF_chip_chr22.bam", "NRSF_mock_chr22.bam")
    at = chip.position
    dense = at[np.searchsorted(at, at + 200) - np.arange(len(at)) >= 30]
    piles = [np.median(pile) + 100 for pile in np.split(dense, np.flatnonzero(np.diff(dense) > 500) + 1)]
    sites = fit(line(genome, chip, mock), *SETTINGS, 1).sites
    assert called(sites, piles, 100).mean() >= 0.9
    assert len(fit(line(genome, mock, chip), *SETTINGS, 1).sites) < len(sites) / 10


def test_the_three_shared_mcf7_sites_are_called(real_data):
    folder = real_data / "mcf7_chr21_chip_and_seq"
    genome, chip, control = libraries(folder, "chipseq_treatment.bam", "chipseq_input.bam")
    rows = pd.read_csv(folder / "ER_chipchip.bedGraph.gz", sep="\t", header=None, comment="t")
    columns = rows[1].to_numpy("i4"), rows[2].to_numpy("i4"), rows[3].to_numpy("f4")
    sites = fit(
        line(genome, chip, control, Probes(["chr21"], np.array([0, len(rows)]), *columns)), *SETTINGS, 1
    ).sites
    assert called(sites, [15_504_587, 15_494_089, 15_467_528]).all()
