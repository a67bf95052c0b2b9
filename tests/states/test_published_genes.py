from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import minimize
from scipy.stats import norm
from simulators.gene_paper import alike_lines
from simulators.gene_study import checked_fit, fit_genes, study

from jointchip.errors import InputError
from jointchip.limits import MAX_PUBLISHED_LINES
from jointchip.states.published import joint, mixture
from jointchip.states.published.loglinear import Table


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
    y, design = np.log1p(data.values[:, 0]), mixture.make_design(data.covariates, len(data.values))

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
    np.testing.assert_allclose(result.listed_units, table.sum(axis=0), rtol=1e-9)
    assert (result.pattern == patterns[table.argmax(axis=1)]).all()


def test_redundant_covariates_change_nothing():
    data, _ = alike_lines(2)
    extra = {"constant": np.full(len(data.values), 0.1), "percent": 100 * data.covariates["gc"]}
    assert np.allclose(
        checked_fit(replace(data, covariates=data.covariates | extra)).marked, checked_fit(data).marked
    )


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
    assert np.allclose(checked_fit(study(counts, controls, [0, 0])).marked, checked_fit(summed).marked)


@pytest.mark.parametrize("line_of", [[0, 1, 2], [0, 1, 1]])
def test_a_failed_library_leaves_the_others_alone(line_of):
    data, _ = alike_lines(2)
    noise = np.random.default_rng(9).poisson(50, len(data.values))
    result = checked_fit(study(np.column_stack([data.values, noise]), None, line_of, **data.covariates))
    assert result.libraries["status"].tolist() == ["ok", "ok", "failed"]
    assert np.allclose(result.marked[:, :2], checked_fit(data).marked)
    assert np.allclose(result.differential, checked_fit(data).differential)


@pytest.mark.parametrize("stage", [mixture, joint])
def test_running_out_of_iterations_is_reported(stage, monkeypatch):
    monkeypatch.setattr(stage, "MAX_ITERATIONS", 1)
    monkeypatch.setattr(stage, "TOLERANCE", 0)
    assert not checked_fit(alike_lines(2)[0]).fits["converged"].any()


def test_too_many_lines_are_refused():
    with pytest.raises(InputError, match=f"at most {MAX_PUBLISHED_LINES}"):
        fit_genes(alike_lines(MAX_PUBLISHED_LINES + 1, genes=100)[0], "published")
