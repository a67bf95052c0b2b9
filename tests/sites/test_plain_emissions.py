"""The site models' likelihood ratios against slow versions of the equations in the docs."""

from math import exp, factorial

import numpy as np
from scipy import stats
from simulators import binding

from jointchip.sites.coupled.detection import Detection
from jointchip.sites.coupled.evidence import AMOUNTS
from jointchip.sites.coupled.genome import Genome
from jointchip.sites.coupled.tiling import Tiling
from jointchip.sites.coupled.unevenness import FACTORS, Factors, factor_prior
from jointchip.sites.published.array_hmm import UniformNormal
from jointchip.sites.published.master_hmm import Multinomial
from jointchip.sites.published.read_hmm import GpZip
from jointchip.sites.published.sample import Observed


def observed(*rows):
    return Observed(np.array(rows), np.arange(len(rows[0])) == 0, np.ones(len(rows[0])))


def test_a_coupled_array_is_normal_noise_about_a_triangle():
    random = np.random.default_rng(1)
    land = binding.landscape(random, 200_000, 5, 0)
    array = Tiling(binding.array(land, random), Genome(land.chromosomes))
    at, y = array.load(0)
    site = at[[len(at) // 2]] + 7
    evidence, _ = array.weigh((at, y), site, np.arange(1), alone=True)
    triangle = np.maximum(1 - abs(at - site) / array.reach, 0)
    log = np.array([stats.norm.logpdf(y, a * array.unit * triangle).sum() for a in AMOUNTS[:9]])
    np.testing.assert_allclose(
        np.log(evidence.likelihood[0, :9]) + evidence.highest[0], log - log[0], atol=1e-3
    )


def test_the_array_hmm_sets_a_uniform_against_a_normal():
    data, mu, sigma = observed([-2, 0.1, 0.9, 3, np.nan]), 0.2, 0.5
    for spread, R in ((5, 5), (1, 6 * sigma)):
        expected = -np.log(R) - stats.norm.logpdf([mu, mu, 0.9, 3], mu, sigma)
        found = UniformNormal(data, spread).observed_log_ratio(np.array([mu, sigma]))
        np.testing.assert_allclose(found, [*expected, 0])


def test_the_read_hmm_sets_a_generalised_against_a_zero_inflated_poisson():
    s, c, b = np.random.default_rng(2).poisson([[1.5], [2], [6]], (3, 60))
    mu, pi, theta, lam = parameters = np.array([0.4, 0.3, 3, 0.25])
    expected = []
    for count, control, region in zip(s.tolist(), c, b, strict=True):
        e = max(1, (control + 1) / (c.mean() + 1), (region + 1) / (b.mean() + 1))
        e = exp(round(np.log(e), 1))
        rate = theta * e + lam * count
        enriched = theta * e * rate ** (count - 1) * exp(-rate) / factorial(count)
        background = pi * (count == 0) + (1 - pi) * stats.poisson.pmf(count, mu * e / (1 - pi))
        expected.append(np.log(enriched / background))
    data = observed(s, c, b)
    np.testing.assert_allclose(GpZip(data, 25).observed_log_ratio(parameters), expected)
    np.testing.assert_allclose(GpZip(data, 25).log_ratio(parameters, data.values), expected)


def test_the_master_hmm_sums_over_both_sources_states():
    random = np.random.default_rng(3)
    (q_s, q_c), p = random.random((2, 20)), random.dirichlet(np.ones(4), 2)
    g = [
        stats.bernoulli.pmf(seq, q_s) * stats.bernoulli.pmf(array, q_c) for seq in (0, 1) for array in (0, 1)
    ]
    found = Multinomial(observed(q_s, q_c)).observed_log_ratio(p.ravel())
    np.testing.assert_allclose(found, np.log((p[1] @ g) / (p[0] @ g)))


def test_the_chance_of_a_miss_is_that_of_drawn_scores():
    random = np.random.default_rng(4)
    moments = [np.array([[-4, 0, 9], [3, 6, 12]]), np.array([[-1, 1, 40], [2, 2, 2]])]
    amounts, covered = np.array([[0.5, 0.3, 0.2], [0.2, 0.7, 0.1]]), np.array([1, 0.6])
    drawn = [random.choice(3, 200_000, p=own) for own in amounts]
    score = sum(
        random.normal(mean[own], np.sqrt(variance[own])) * (random.random(len(own)) < share)
        for (mean, variance), own, share in zip(moments, drawn, covered, strict=True)
    )
    expected = [np.bincount(own, score < 1) / len(own) for own in drawn]
    found = Detection(moments, covered, 1).missed(amounts[..., None])
    np.testing.assert_allclose(found[..., 0], expected, atol=0.004)


def test_the_background_factor_is_summed_over_its_prior():
    count, due = np.array([0, 7, 95, 96, 400, 150]), np.array([0.01, 1.3, 2, 60, 20, 170])
    joint = stats.poisson.pmf(count[:, None], due[:, None] * FACTORS) * factor_prior(0.3, 0.01)
    log, mean = Factors(0.3, 0.01).given(count, due)
    np.testing.assert_allclose(log, np.log(joint.sum(axis=1)) - stats.poisson.logpmf(count, due), atol=0.1)
    np.testing.assert_allclose(mean, joint @ FACTORS / joint.sum(axis=1), rtol=0.03)
