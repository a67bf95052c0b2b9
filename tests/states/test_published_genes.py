from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.optimize import minimize
from scipy.stats import norm
from simulators.gene_paper import SEPARATION, SIGMA, draw_counts, simulate

from jointchip.errors import InputError
from jointchip.limits import MAX_PUBLISHED_LINES
from jointchip.measure.measurements import GeneData
from jointchip.states.published import fit, joint, mixture
from jointchip.states.published.loglinear import Table


def study(counts, controls=None, line_of=None, **covariates):
    genes, libraries = counts.shape
    line_of = np.arange(libraries) if line_of is None else np.array(line_of)
    controls = np.zeros((genes, 0)) if controls is None else controls
    names = [f"library{index}" for index in range(libraries)]
    lines = [f"line{index}" for index in range(line_of.max() + 1)]
    serves = np.eye(libraries, controls.shape[1], dtype=bool)
    return GeneData(counts, names, lines, line_of, controls, serves, covariates)


def alike_lines(lines, share=0.5, genes=3000):
    rng = np.random.default_rng(5)
    truth = np.repeat(rng.random((genes, 1)) < share, lines, axis=1)
    return draw_counts(rng, truth, [f"line{index}" for index in range(lines)]), truth


def checked_fit(data):
    result = fit(data)
    for chance in (result.marked, result.single, result.differential, result.pattern_posterior):
        assert ((chance >= 0) & (chance <= 1)).all()
    for values in (result.log2_enrichment, result.unmarked_mean, result.marked_mean):
        assert np.isfinite(values).all()
    assert (result.marked_mean >= result.unmarked_mean).all()
    assert not any(table.isna().any(axis=None) for table in (result.fits, result.libraries, result.patterns))
    return result


def test_the_papers_error_rates_are_reproduced():
    data, truth = simulate(seed=1)
    result = checked_fit(data)
    assert (result.pattern != truth).any(axis=1).mean() <= 0.016
    assert ((result.single > 0.5) != truth).any(axis=1).mean() == pytest.approx(0.455, abs=0.02)
    assert result.fits["converged"].all()
    assert np.allclose(result.fits["sigma"], SIGMA, rtol=0.06)
    assert np.allclose(result.libraries["separation"], SEPARATION, rtol=0.06)
    assert result.patterns["pattern"][:3].tolist() == ["000000", "111111", "011110"]
    expected = np.where(truth, result.marked_mean, result.unmarked_mean)
    assert (data.counts / expected).mean() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("crossing", [False, True])
def test_m_step_equals_a_general_optimiser_constrained_at_every_gene(crossing):
    rng = np.random.default_rng(2)
    design = mixture.make_design({"length": rng.lognormal(10, 1, 200), "gc": rng.random(200)}, 200)
    X, B = design.X, design.B
    marked = rng.random(200) < 0.5
    y = X[:, 1] + marked * (2 + 2 * crossing * X[:, 1]) + rng.normal(0, 0.3, 200)
    w = np.where(marked, 0.95, 0.05)

    def variance(theta):
        residual = y - X @ theta[:4]
        return np.mean((1 - w) * residual**2 + w * (residual - B @ theta[4:]) ** 2)

    above = {"type": "ineq", "fun": lambda theta: B @ theta[4:]}
    best = minimize(variance, np.zeros(7), constraints=above, tol=1e-12)
    step = mixture.maximise(y, design, w)
    assert np.allclose(np.append(step.beta, step.delta), best.x, atol=0.01)
    assert step.sigma**2 == pytest.approx(best.fun, rel=1e-3)
    assert (B @ step.delta).min() > -1e-12
    assert ((B @ step.delta).min() < 0.01) == crossing


def test_em_ends_at_a_maximum_of_the_likelihood():
    data, _ = alike_lines(1)
    y, design = np.log1p(data.counts[:, 0]), mixture.make_design(data.covariates, len(data.counts))

    def loss(theta):
        low, (sigma, pi) = design.X @ theta[:4], theta[7:]
        high = low + design.B @ theta[4:7]
        return -np.log((1 - pi) * norm.pdf(y, low, sigma) + pi * norm.pdf(y, high, sigma)).sum()

    model = mixture.run_em(y, design, mixture.fit_from_each_start(y, design)[0], 1000)
    theta = np.array([*model.beta, *model.delta, model.sigma, model.pi])
    assert -loss(theta) == pytest.approx(model.log_likelihood)
    assert loss(theta) - minimize(loss, theta, method="Nelder-Mead").fun < 0.01


def test_forward_selection_equals_fitting_every_candidate_with_statsmodels():
    z = joint.all_patterns(4) * 1.0
    log_mean = 6 - z.sum(axis=1) + z[:, 0] * z[:, 1] * (2 + z[:, 2]) + z[:, 2] * (z[:, 0] + z[:, 1])
    n = np.random.default_rng(3).poisson(np.exp(log_mean)) * 1.0

    def glm(terms):
        columns = np.column_stack([z[:, list(term)].prod(axis=1) for term in terms])
        return sm.GLM(n, columns, family=sm.families.Poisson()).fit()

    terms = [(), (0,), (1,), (2,), (3,)]
    while True:
        absent = [term for size in (2, 3, 4) for term in combinations(range(4), size) if term not in terms]
        allowed = [term for term in absent if set(combinations(term, len(term) - 1)) <= set(terms)]
        best = min(allowed, key=lambda term: glm([*terms, term]).deviance)
        if glm(terms).deviance - glm([*terms, best]).deviance <= np.log(n.sum()):
            break
        terms.append(best)
    model = Table(4).select(n)
    assert (0, 1, 2) in terms
    assert set(model.terms) == {sum(1 << line for line in term) for term in terms[1:]}
    assert np.allclose(model.prior * n.sum(), glm(terms).fittedvalues, rtol=1e-4)


@pytest.mark.parametrize("lines", [1, 2, 5])
def test_posteriors_equal_the_full_table_even_when_tiny(lines, monkeypatch):
    monkeypatch.setattr(joint, "BLOCK_CELLS", 64)
    rng = np.random.default_rng(lines)
    log_ratio, prior = rng.normal(0, 40, (100, lines)), rng.dirichlet(np.ones(2**lines))
    patterns = joint.all_patterns(lines)
    table = prior * np.exp(log_ratio @ patterns.T)
    table /= table.sum(axis=1, keepdims=True)
    result = joint.Likelihood(log_ratio).posteriors(prior)
    np.testing.assert_allclose(result.marked, table @ patterns, rtol=1e-9)
    np.testing.assert_allclose(result.differential, table[:, 1:-1].sum(axis=1), rtol=1e-9)
    np.testing.assert_allclose(result.pattern_posterior, table.max(axis=1), rtol=1e-9)
    np.testing.assert_allclose(result.expected_genes, table.sum(axis=0), rtol=1e-9)
    assert (result.pattern == patterns[table.argmax(axis=1)]).all()


@pytest.mark.parametrize(("lines", "error"), [(1, 0.12), (2, 0.05), (MAX_PUBLISHED_LINES, 0.005)])
def test_any_allowed_number_of_lines_works(lines, error):
    data, truth = alike_lines(lines)
    assert (checked_fit(data).pattern != truth).mean() < error


def test_redundant_covariates_change_nothing():
    data, _ = alike_lines(2)
    extra = {"constant": np.full(len(data.counts), 0.1), "percent": 100 * data.covariates["gc"]}
    assert np.allclose(fit(replace(data, covariates=data.covariates | extra)).marked, fit(data).marked)


@pytest.mark.parametrize("lengths", [[2000], [2000, 3000]])
def test_few_distinct_lengths_give_a_simpler_curve(lengths):
    rng = np.random.default_rng(4)
    truth = rng.random((2000, 1)) < 0.4
    result = checked_fit(study(rng.poisson(10 + 70 * truth), length=rng.choice(lengths, 2000)))
    assert result.fits.filter(like="delta").shape[1] == len(lengths)
    assert (result.pattern == truth).mean() > 0.99


def test_replicates_and_their_controls_are_summed():
    rng = np.random.default_rng(6)
    counts = rng.poisson(10 + 50 * (rng.random((2000, 1)) < 0.4), (2000, 2))
    controls = rng.poisson(30, (2000, 2))
    summed = study(counts.sum(axis=1, keepdims=True), controls.sum(axis=1, keepdims=True))
    assert np.allclose(checked_fit(study(counts, controls, [0, 0])).marked, fit(summed).marked)


def test_a_control_removes_bias_and_genes_without_reads_stay_unmarked():
    rng = np.random.default_rng(7)
    bias = rng.lognormal(3, 1, (4000, 1)) * (rng.random((4000, 1)) > 0.05)
    truth = (rng.random((4000, 1)) < 0.4) & (bias > 0)
    result = checked_fit(study(rng.poisson(bias * (1 + 7 * truth)), rng.poisson(5 * bias)))
    assert (result.pattern != truth).mean() < 0.03
    assert not result.pattern[bias == 0].any()


@pytest.mark.parametrize("mean", [0.3, 2, 20, 200])
def test_background_alone_gives_no_calls(mean):
    rng = np.random.default_rng(8)
    counts = [rng.poisson(mean, 4000), rng.negative_binomial(5, 5 / (5 + mean), 4000), np.full(4000, 7)]
    result = checked_fit(study(np.column_stack(counts)))
    assert (result.libraries["status"] == "failed").all()
    assert not result.marked.any() and not result.differential.any()


@pytest.mark.parametrize("share", [0.95, 1])
def test_nearly_every_gene_marked_is_reported_and_not_split(share):
    result = checked_fit(alike_lines(2, share, genes=10000)[0])
    assert result.libraries["note"].str.contains("every gene").all()
    assert not result.differential.any()


@pytest.mark.parametrize("line_of", [[0, 1, 2], [0, 1, 1]])
def test_a_failed_library_leaves_the_others_alone(line_of):
    data, _ = alike_lines(2)
    noise = np.random.default_rng(9).poisson(50, len(data.counts))
    result = checked_fit(study(np.column_stack([data.counts, noise]), None, line_of, **data.covariates))
    assert result.libraries["status"].tolist() == ["ok", "ok", "failed"]
    assert np.allclose(result.marked[:, :2], fit(data).marked)
    assert np.allclose(result.differential, fit(data).differential)


@pytest.mark.parametrize("stage", [mixture, joint])
def test_running_out_of_iterations_is_reported(stage, monkeypatch):
    monkeypatch.setattr(stage, "MAX_ITERATIONS", 1)
    monkeypatch.setattr(stage, "TOLERANCE", 0)
    assert not checked_fit(alike_lines(2)[0]).fits["converged"].any()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (study(np.ones((100, MAX_PUBLISHED_LINES + 1))), f"at most {MAX_PUBLISHED_LINES}"),
        (study(np.ones((10, 2))), "Only 10 genes"),
        (study(np.ones((100, 2)) * [1, 0]), "Sample library1 has no reads"),
        (study(np.ones((100, 1)), np.zeros((100, 1))), "control of library0"),
    ],
)
def test_unusable_studies_are_refused(data, message):
    with pytest.raises(InputError, match=message):
        fit(data)


@pytest.mark.parametrize(
    ("path", "mark", "with_input"),
    [
        *[("tcell_H3K4me2_mm9_chr19/gene_counts.tsv", "H3K4me2", use) for use in (False, True)],
        *[("breast_lines_promoter_counts/counts.tsv.gz", "H3K4me3", use) for use in (False, True)],
        ("breast_lines_promoter_counts/counts.tsv.gz", "H3K4ac", True),
        ("rat_H3K27me3_rn4/gene_counts.tsv", "H3K27me3", False),
    ],
)
def test_no_fit_to_real_counts_collapses(real_data, path, mark, with_input):
    table = pd.read_table(real_data / path)
    controls = table.filter(like="_input").to_numpy() if with_input else None
    covariates = {name: values.to_numpy() for name, values in table.filter(["length"]).items()}
    result = checked_fit(study(table.filter(like=mark).to_numpy(), controls, **covariates))
    assert (result.libraries["status"] == "ok").all()
    assert result.fits["marked_share"].between(0.15, 0.8).all()
    assert result.fits["converged"].all()
