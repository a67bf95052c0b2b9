"""Gene counts whose libraries share noise, and an oracle that knows how they were made."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from jointchip.measure.measurements import Measurements
from simulators.gene_paper import SEPARATION, SIGMA
from simulators.gene_study import study


@dataclass(frozen=True)
class Scenario:
    genes: int = 21_000
    lines: int = 6
    shared: float = 0.8  # of the residual variance
    differential: float = 0.05
    replicates: int = 1
    depth: float = 1.0
    controls: str = ""  # or "shared", or "own"
    # The rest depart from the plain model; the oracle knows only of `unequal`.
    heavy_tails: bool = False
    negative_binomial: bool = False  # a library's own noise is gamma, not log-normal
    graded: float = 0.0  # the spread of a gene's own gap, on the log scale
    unequal: float = 0.0  # gaps run from 1 − this to 1 + this times the usual
    gain: float = 1.0  # the copy number of one of ten chromosomes in the first line
    unmappable: float = 0.0


@dataclass(frozen=True)
class Simulated:
    scenario: Scenario
    data: Measurements
    truth: np.ndarray  # G × K
    unmarked: np.ndarray  # G × L log means
    gap: np.ndarray  # L
    weights: np.ndarray  # of the classes
    pi: np.ndarray  # classes × K

    @property
    def differs(self) -> np.ndarray:
        return (self.truth != self.truth[:, :1]).sum(axis=1) > 0


def _classes(scenario: Scenario, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Nowhere, everywhere, three lineages, and marks that few lines have or few lack."""
    lines, rare = scenario.lines, min(0.5, 1.5 / scenario.lines)
    lineages = [
        np.where(random.permutation(lines) < max(1, round(share * lines)), 0.97, 0.03)
        for share in (0.2, 0.4, 0.6)
    ]
    pi = np.vstack(
        [np.zeros(lines), np.ones(lines), *lineages, np.full(lines, rare), np.full(lines, 1 - rare)]
    )
    mixed = scenario.differential * np.array([0.3, 0.2, 0.2, 0.15, 0.15])
    return np.append((1 - scenario.differential) * np.array([0.52, 0.48]), mixed), pi


def _noise_sds(scenario: Scenario) -> tuple[float, float, float]:
    """Of the gene, the line and the library. Replicates share half of what lines do not."""
    own = SIGMA**2 * (1 - scenario.shared)
    of_line = own / 2 if scenario.replicates > 1 else 0
    return SIGMA * np.sqrt(scenario.shared), np.sqrt(of_line), np.sqrt(own - of_line)


def simulate(scenario: Scenario, seed: int) -> Simulated:
    random = np.random.default_rng(seed)
    genes, lines = scenario.genes, scenario.lines
    line_of = np.repeat(np.arange(lines), scenario.replicates)
    weights, pi = _classes(scenario, random)
    truth = random.random((genes, lines)) < pi[random.choice(len(pi), genes, p=weights)]
    x, gc = random.normal(9.9, 1.25, genes).clip(7, 14.5), random.normal(0.52, 0.08, genes)
    curve = 3.5 + np.log(scenario.depth) + 0.62 * (x - 10) + 0.03 * (x - 10) ** 2 + 2 * (gc - 0.52)
    unmarked = curve[:, None] + random.normal(0, 0.3, len(line_of))
    gap = SEPARATION * SIGMA * (1 + scenario.unequal * random.permutation(np.linspace(-1, 1, len(line_of))))

    def draw(sd: float, *shape: int) -> np.ndarray:
        return sd * (
            random.standard_t(5, shape) * np.sqrt(3 / 5)
            if scenario.heavy_tails
            else random.normal(size=shape)
        )

    gene_sd, line_sd, library_sd = _noise_sds(scenario)
    bias = draw(gene_sd, genes, 1) + np.zeros(lines)
    bias[: genes // 10, 0] += np.log(scenario.gain)
    lost = random.random(genes) < scenario.unmappable
    bias[lost] -= 7
    truth[lost] = False
    marks = gap * random.lognormal(0, scenario.graded, (genes, 1)) * truth[:, line_of]
    log_rate = unmarked + marks + (bias + draw(line_sd, genes, lines))[:, line_of]
    size = library_sd**-2
    gamma = np.log(random.gamma(size, 1 / size, unmarked.shape))
    log_rate += gamma if scenario.negative_binomial else draw(library_sd, *unmarked.shape)
    control_of = {
        "": np.zeros((lines, 0), bool),
        "shared": np.ones((lines, 1), bool),
        "own": np.eye(lines, dtype=bool),
    }
    served = control_of[scenario.controls]
    control_bias = bias[:, lines - served.shape[1] :]
    data = study(
        counts=random.poisson(np.exp(np.minimum(log_rate, 20))),
        line_of=line_of,
        controls=random.poisson(np.exp(curve[:, None] + control_bias + draw(0.2, *control_bias.shape))),
        controls_of=served[line_of],
        length=np.rint(np.exp(x)),
        gc=gc,
        chrom=(np.arange(genes) // (genes // 10)).astype(str),
    )
    return Simulated(scenario, data, truth, unmarked, gap, weights, pi)


def oracle(simulated: Simulated) -> tuple[np.ndarray, np.ndarray]:
    """The posteriors of each mark and of being differential, from the true parameters and without controls.

    It shares no code with the model: each count's likelihood is a plain sum over a grid of log rates.
    """
    data, (gene_sd, line_sd, library_sd) = simulated.data, _noise_sds(simulated.scenario)
    step = min(0.1, 1.3 * np.hypot(line_sd, library_sd) / np.sqrt(simulated.scenario.lines))
    grid = np.arange(-4.5, 4.5, step)

    def blur(sd: float) -> np.ndarray:
        return np.exp(-0.5 * ((grid[:, None] - grid) / max(sd, 1e-9)) ** 2)

    log_gene, library_blur, line_blur = -0.5 * (grid / gene_sd) ** 2, blur(library_sd), blur(line_sd)
    results = []
    for first in range(0, len(data.values), 250):
        counts = data.values[first : first + 250].T[..., None]
        # Counts are thinned to 200 at most, which the grid resolves and which loses next to nothing.
        power = np.minimum(1, 200 / np.maximum(counts, 1))
        states = []
        for z in (0, 1):
            log_rate = (simulated.unmarked[first : first + 250] + z * simulated.gap).T[..., None] + grid
            poisson = np.exp(
                power * (counts * (log_rate - np.log(np.maximum(counts, 1)) + 1) - np.exp(log_rate))
            )
            libraries = (poisson @ library_blur).reshape(len(data.lines), -1, *poisson.shape[1:])
            states.append(libraries.prod(axis=1) @ line_blur + 1e-150)
        results.append(_exact_posteriors(simulated, states[0], states[1], log_gene))
    return np.vstack([marked for marked, _ in results]), np.concatenate([differs for _, differs in results])


def _exact_posteriors(
    simulated: Simulated, off: np.ndarray, on: np.ndarray, log_gene: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    pi, weights = simulated.pi[..., None, None], simulated.weights
    either = pi * on + (1 - pi) * off  # classes × lines × genes × grid
    with np.errstate(divide="ignore"):
        joint = np.log(weights)[:, None, None] + np.log(either).sum(axis=1) + log_gene
    posterior = np.exp(joint - logsumexp(joint, axis=(0, 2), keepdims=True))
    given = pi * on / either
    same = given.prod(axis=1) + (1 - given).prod(axis=1)
    return np.einsum("cgq,ckgq->gk", posterior, given), 1 - np.einsum("cgq,cgq->g", posterior, same)
