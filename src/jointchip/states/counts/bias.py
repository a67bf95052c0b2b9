"""What covariates and controls say of a gene's background, before any ChIP library is looked at."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from jointchip.measure.measurements import Measurements

_LOG_RATIOS = np.linspace(-3, 3, 61)
_CONTROL_SIZE = 150  # a negative binomial size that smooths the likelihood over the grid of ratios
_SAMPLED_GENES = 4000
_EM_STEPS = 40
UNMAPPABLE = -1.5  # a log ratio in the controls below which a gene has lost most of its reads
_COVARIATE_REACH = 4  # standard deviations; curves are flat beyond, where few genes would steer them


@dataclass(frozen=True)
class Design:
    """Counts and predictors of G genes in L libraries."""

    counts: np.ndarray  # G × L
    line_of: np.ndarray  # L, from 0 to K − 1
    x: np.ndarray  # G × P covariates, orthonormal and centred
    trend: np.ndarray  # G, the controls' curve over x; zero without controls
    shared_bias: np.ndarray  # G, the controls' departure from it (w)
    own_bias: np.ndarray  # G × L, the further departure of a library's own controls (d)
    copies: np.ndarray  # G × L, the log copy number that a line's ChIP itself shows along runs of genes
    has_controls: bool

    @property
    def membership(self) -> np.ndarray:
        """L × K."""
        return np.eye(self.line_of.max() + 1)[self.line_of]

    def of_genes(self, genes: np.ndarray | slice) -> "Design":
        names = ("counts", "x", "trend", "shared_bias", "own_bias", "copies")
        return dataclasses.replace(self, **{name: getattr(self, name)[genes] for name in names})

    def of_libraries(self, libraries: np.ndarray) -> "Design":
        line_of = np.unique(self.line_of[libraries], return_inverse=True)[1]
        names = ("counts", "own_bias", "copies")
        return dataclasses.replace(
            self, line_of=line_of, **{name: getattr(self, name)[:, libraries] for name in names}
        )


def _covariate_basis(covariates: dict[str, np.ndarray], genes: int) -> np.ndarray:
    columns = [np.zeros(genes)]
    for name, values in covariates.items():
        values = np.log(np.maximum(values, 1)) if name == "length" else values
        if np.ptp(values) > 0:
            scaled = np.clip((values - values.mean()) / values.std(), -_COVARIATE_REACH, _COVARIATE_REACH)
            columns += [scaled, scaled**2] if name == "length" else [scaled]
    centred = np.column_stack(columns) - np.mean(columns, axis=1)
    basis, sizes, _ = np.linalg.svd(centred, full_matrices=False)
    return basis[:, sizes > 1e-6 * np.sqrt(genes)] * np.sqrt(genes)


def shrunk_log_ratio(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The posterior mean of log(rate / expected). Its prior is learnt freely, so a real gain is not shrunk away."""
    means = expected[:, None] * np.exp(_LOG_RATIOS)
    log_chance = counts[:, None] * _LOG_RATIOS - (counts[:, None] + _CONTROL_SIZE) * np.log(
        means + _CONTROL_SIZE
    )
    chance = np.exp(np.maximum(log_chance - log_chance.max(axis=1, keepdims=True), -50))
    sample = np.ascontiguousarray(chance[:: 1 + len(chance) // _SAMPLED_GENES])
    prior = np.exp(-3 * abs(_LOG_RATIOS))
    for _ in range(_EM_STEPS):
        prior = prior * ((1 / (sample @ prior)) @ sample) / len(sample) + 1e-6
    return (chance @ (prior * _LOG_RATIOS)) / (chance @ prior)


def _control_curve(counts: np.ndarray, x: np.ndarray) -> np.ndarray:
    """A Poisson regression of the log rate on x, with each gene's pull bounded so that outliers do not steer it."""
    design = np.column_stack([np.ones(len(x)), x])
    curve = design @ np.linalg.lstsq(design, np.log(counts + 0.5))[0]
    for _ in range(12):
        mean = np.exp(curve)
        variance = 1 / mean + 0.1
        residual = np.clip(counts / mean - 1, -2 * np.sqrt(variance), 3 * np.sqrt(variance))
        root = variance**-0.5
        curve = curve + design @ np.linalg.lstsq(design * root[:, None], residual * root)[0]
    return curve


def design_of(data: Measurements) -> Design:
    genes, libraries = data.values.shape
    x = _covariate_basis(data.covariates, genes)
    trend, shared, own = np.zeros(genes), np.zeros(genes), np.zeros((genes, libraries))
    if has_controls := bool(data.controls.any()):
        pooled = data.controls.sum(axis=1)
        trend = _control_curve(pooled, x)
        shared = shrunk_log_ratio(pooled, np.exp(trend))
        for chosen in np.unique(data.controls_of, axis=0):
            if chosen.any() and not chosen.all():
                counts = data.controls[:, chosen].sum(axis=1)
                expected = np.exp(trend + shared) * counts.sum() / pooled.sum()
                own[:, (data.controls_of == chosen).all(axis=1)] = shrunk_log_ratio(counts, expected)[:, None]
    # Bounded below: a gene without reads must stay evidence against a mark, whatever its controls say.
    shared, own = np.maximum(shared, UNMAPPABLE), np.maximum(own, UNMAPPABLE)
    return Design(
        data.values.astype(float), data.line_of, x, trend - trend.mean(), shared, own, 0 * own, has_controls
    )
