"""Mixture of two regressions that may not cross, fitted by EM (gene paper, section 2.1).

y = X β + z B δ + ε, with z ~ Bernoulli(π) and ε ~ N(0, σ²). B δ is the gap between the two curves.
"""

from dataclasses import dataclass

import cvxopt
import numpy as np
from scipy.special import expit, logit

MAX_ITERATIONS = 1000
# Every start gets this many steps; they are enough to tell which maximum it is heading for.
TRIAL_ITERATIONS = 30
START_SHARES = (0.15, 0.4, 0.65)
# Gain in log likelihood a gene at which EM stops; parameters are then well inside their standard errors.
TOLERANCE = 1e-8
# Tied counts would otherwise let σ reach zero and the likelihood infinity.
MIN_SIGMA = 0.05
# The gap is a parabola, so it can dip only negligibly between this many evenly spaced lengths.
CONSTRAINED_LENGTHS = 40
# A column that keeps less than this share of its norm beside earlier ones is collinear with them.
COLLINEAR = 1e-6
# Keeps the M-step solvable when a component is almost empty.
RIDGE = 1e-8


@dataclass(frozen=True)
class Design:
    """Centred and scaled columns. B is the first `curve_terms` columns of X."""

    X: np.ndarray
    names: list[str]
    curve_terms: int
    constraints: np.ndarray  # rows of B at which the gap may not be negative

    @property
    def B(self) -> np.ndarray:
        return self.X[:, : self.curve_terms]


@dataclass(frozen=True)
class Mixture:
    beta: np.ndarray
    delta: np.ndarray
    sigma: float
    pi: float
    log_likelihood: float = -np.inf
    iterations: int = 0
    converged: bool = False

    def gap(self, design: Design) -> np.ndarray:
        return np.maximum(design.B @ self.delta, 0)

    def separation(self, design: Design) -> float:
        return float(self.gap(design).mean() / self.sigma)

    def log_ratio(self, y: np.ndarray, design: Design) -> np.ndarray:
        """log f₁(y) − log f₀(y) for each gene."""
        gap = self.gap(design)
        return gap * (y - design.X @ self.beta - gap / 2) / self.sigma**2


def make_design(covariates: dict[str, np.ndarray], genes: int) -> Design:
    """A quadratic in log length and the other covariates, less those that add nothing."""
    varying = {name: np.asarray(v, float) for name, v in covariates.items() if np.ptp(v) > 0}
    curve = [("intercept", np.ones(genes))]
    if "length" in varying:
        x = _standardised(np.log1p(varying.pop("length")))
        curve += [("log_length", x), ("log_length_squared", x**2)]
    curve = _independent(curve)
    columns = _independent(curve + [(name, _standardised(v)) for name, v in varying.items()])
    X = np.array([column for _, column in columns]).T
    constraints = np.ones((1, 1))
    if len(curve) > 1:
        lengths = np.linspace(X[:, 1].min(), X[:, 1].max(), CONSTRAINED_LENGTHS)
        constraints = np.vander(lengths, len(curve), increasing=True)
    return Design(X, [name for name, _ in columns], len(curve), constraints)


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std()


def _independent(columns: list[tuple[str, np.ndarray]]) -> list[tuple[str, np.ndarray]]:
    kept = columns[:1]
    for name, column in columns[1:]:
        left = residuals(column, np.column_stack([earlier for _, earlier in kept]))
        if np.linalg.norm(left) > COLLINEAR * np.linalg.norm(column):
            kept.append((name, column))
    return kept


def residuals(y: np.ndarray, X: np.ndarray) -> np.ndarray:
    return y - X @ np.linalg.lstsq(X, y)[0]


def fit_from_each_start(y: np.ndarray, design: Design) -> list[Mixture]:
    """Short runs that begin with the highest residuals marked; the most likely comes first."""
    residual = residuals(y, design.X)
    starts = [maximise(y, design, 1.0 * (residual > np.quantile(residual, 1 - s))) for s in START_SHARES]
    trials = [run_em(y, design, start, TRIAL_ITERATIONS) for start in starts]
    return sorted(trials, key=lambda trial: -trial.log_likelihood)


def run_em(y: np.ndarray, design: Design, fit: Mixture, limit: int) -> Mixture:
    """Continue from `fit` until it converges or has had `limit` iterations in all."""
    iterations, previous = fit.iterations, -np.inf
    while True:
        log_odds = logit(fit.pi) + fit.log_ratio(y, design)
        log_likelihood = (
            normal_log_likelihood(y - design.X @ fit.beta, fit.sigma)
            + len(y) * np.log1p(-fit.pi)
            + (np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))).sum()
        )
        converged = bool(abs(log_likelihood - previous) < TOLERANCE * len(y))
        if converged or iterations >= limit:
            return Mixture(fit.beta, fit.delta, fit.sigma, fit.pi, log_likelihood, iterations, converged)
        fit = maximise(y, design, expit(log_odds))
        iterations, previous = iterations + 1, log_likelihood


def normal_log_likelihood(residual: np.ndarray, sigma: float) -> float:
    return float(-(residual @ residual) / (2 * sigma**2) - len(residual) * np.log(2 * np.pi * sigma**2) / 2)


def maximise(y: np.ndarray, design: Design, w: np.ndarray) -> Mixture:
    """The M-step: weighted least squares with B δ ≥ 0, where w is each gene's chance of being marked."""
    X, genes = design.X, len(y)
    terms = X.shape[1]
    weighted = design.B.T * w
    cross = weighted @ X
    gram = np.block([[X.T @ X, cross.T], [cross, cross[:, : design.curve_terms]]]) / genes
    gram += RIDGE * np.eye(len(gram))
    moment = np.concatenate([y @ X, weighted @ y]) / genes
    theta = np.linalg.solve(gram, moment)
    if (design.B @ theta[terms:]).min() < 0:
        rows = np.pad(-design.constraints, ((0, 0), (terms, 0)))
        problem = map(cvxopt.matrix, (gram, -moment, rows, np.zeros(len(rows))))
        options = {"show_progress": False, "abstol": 1e-10, "reltol": 1e-10}
        theta = np.array(cvxopt.solvers.qp(*problem, options=options)["x"]).ravel()
        theta[terms] -= min((design.B @ theta[terms:]).min(), 0)
    variance = y @ y / genes - 2 * theta @ moment + theta @ gram @ theta
    sigma = np.sqrt(max(variance, MIN_SIGMA**2))
    pi = np.clip(w.mean(), 0.5 / genes, 1 - 0.5 / genes)
    return Mixture(theta[:terms], theta[terms:], float(sigma), float(pi))
