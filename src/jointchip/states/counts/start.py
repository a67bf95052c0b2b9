"""Starting values, from a mixture regression of the libraries' mean log count."""

import numpy as np
from scipy.special import expit

from jointchip.states.counts.bias import Design
from jointchip.states.counts.parameters import Parameters

_MARKED_SHARES = (0.1, 0.3, 0.55, 0.8)  # tried in turn, as EM finds only the nearest optimum
_EM_STEPS = 30
_SAMPLED_GENES = 5000
_STRAY_DENSITY = 1e-3  # of a flat third component, which takes genes that fit neither


def _predictors(design: Design) -> np.ndarray:
    return np.column_stack([np.ones(len(design.x)), *([] if design.has_controls else design.x.T)])


def adjusted_log_counts(design: Design) -> np.ndarray:
    return np.log(design.counts + 0.5) - (design.trend + design.shared_bias)[:, None]


def _regress(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Two parallel curves; `weights` is 2 × G. The last coefficient is their distance."""
    total = weights.sum(axis=0)
    across = weights[1] @ x
    normal = np.block([[(x.T * total) @ x, across[:, None]], [across, weights[1].sum()]])
    return np.linalg.solve(
        normal + 1e-6 * np.eye(len(normal)), np.vstack([(x.T * total) @ y, weights[1] @ y])
    )


def _densities(x: np.ndarray, y: np.ndarray, coefficients: np.ndarray, share: float, sd: float) -> np.ndarray:
    residual = y - x @ coefficients[:-1] - np.array([[0], [coefficients[-1]]])
    return np.array([[1 - share], [share]]) * np.exp(-0.5 * (residual / sd) ** 2) / (sd * np.sqrt(2 * np.pi))


def _mixture(x: np.ndarray, y: np.ndarray, share: float) -> tuple[float, np.ndarray, float, float]:
    residual = y - x @ np.linalg.lstsq(x, y)[0]
    high = expit(8 * (residual - np.quantile(residual, 1 - share)) / (residual.std() + 1e-9))
    weights = np.stack([1 - high, high])
    for _ in range(_EM_STEPS):
        coefficients = _regress(x, y[:, None], weights)[:, 0]
        residuals = y - x @ coefficients[:-1] - np.array([[0], [coefficients[-1]]])
        sd = max(float(np.sqrt((weights * residuals**2).sum() / weights.sum())), 0.05)
        share = float(np.clip(weights[1].sum() / weights.sum(), 0.005, 0.995))
        densities = _densities(x, y, coefficients, share, sd)
        total = densities.sum(axis=0) + _STRAY_DENSITY
        weights = densities / total
    return np.log(total).sum(), coefficients, share, sd


def starting_values(design: Design) -> tuple[Parameters, np.ndarray]:
    """The parameters, and each gene's chance of being marked in most lines."""
    x, y = _predictors(design), adjusted_log_counts(design)
    mean, sample = y.mean(axis=1), slice(None, None, 1 + len(y) // _SAMPLED_GENES)
    _, *best = max(
        (_mixture(x[sample], mean[sample], share) for share in _MARKED_SHARES), key=lambda fit: fit[0]
    )
    densities = _densities(x, mean, *best)  # type: ignore[arg-type]
    weights = densities / (densities.sum(axis=0) + _STRAY_DENSITY)
    coefficients = _regress(x, y, weights)

    lines, covariates = design.line_of.max() + 1, design.x.shape[1]
    averaging = design.membership / design.membership.sum(axis=0)
    loading, sigma = np.empty((lines, 2)), np.empty((lines, 2))
    for z, weight in enumerate(weights + 1e-9):
        residual = (y - x @ coefficients[:-1] - z * coefficients[-1]) @ averaging
        shared = np.median(residual, axis=1, keepdims=True) if lines > 1 else 0.7 * residual
        # Capped, so that differential genes do not pass for noise.
        own = np.minimum((residual - shared) ** 2, 1.5) * (lines / (lines - 1) if lines > 1 else 5)
        counting = (1 / (design.counts + 1)) @ (averaging**2)
        variance = weight @ own / weight.sum()
        sigma[:, z] = np.sqrt(np.maximum(variance - weight @ counting / weight.sum(), 0.2 * variance + 0.003))
        loading[:, z] = np.sqrt(
            max(weight @ shared[:, 0] ** 2 / weight.sum() - variance.mean() / lines, 0.02)
        )
    share = (weights[1].sum() + 1) / (weights.sum() + 2)
    parameters = Parameters(
        depth=coefficients[0],
        slopes=np.zeros((y.shape[1], covariates)) if design.has_controls else coefficients[1:-1].T,
        gap=coefficients[-1],
        loading=loading,
        log_sigma=np.log(sigma),
        grading=np.zeros(2),
        control=np.ones(2),
        gap_slopes=np.zeros(covariates + 1),
        tail=np.full(2, 0.05),
        skew=np.zeros(2),
        effect_tail=np.array([0.1]),
        effect_skew=np.zeros(1),
        log_groups=np.log([1 - share, share, 0.1]),
        tilt=np.zeros(covariates),
    )
    return parameters, weights[1] / (weights.sum(axis=0) + 1e-300)
