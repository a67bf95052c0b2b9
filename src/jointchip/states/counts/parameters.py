"""The model's parameters, the means that they give, and how the optimiser sees them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from jointchip.states.counts.bias import Design


class Parameters(NamedTuple):
    """For L libraries, K lines and P covariates. A last axis of 2 is the unmarked and the marked state."""

    depth: np.ndarray  # L (a)
    slopes: np.ndarray  # L × P (b)
    gap: np.ndarray  # L (δ)
    loading: np.ndarray  # K × 2 (λ)
    log_sigma: np.ndarray  # K × 2
    grading: np.ndarray  # 2, the further noise of genes in the mixed group (κ)
    control: np.ndarray  # of the shared and the own bias (β)
    gap_slopes: np.ndarray  # P + 1, of x and the shared bias (γ)
    tail: np.ndarray  # 2, of the noise e
    skew: np.ndarray  # 2
    effect_tail: np.ndarray  # 1, of the gene effect u
    effect_skew: np.ndarray  # 1
    log_groups: np.ndarray  # 3
    tilt: np.ndarray  # P (α)


def gap_predictors(design: Design) -> np.ndarray:
    return np.column_stack([design.x, design.shared_bias])


def log_means(parameters: Parameters, design: Design) -> tuple[np.ndarray, np.ndarray]:
    """2 × G × L log means at u = 0, if unmarked and if marked, and G factors on the libraries' gaps."""
    common = design.trend + parameters.control[0] * design.shared_bias
    unmarked = design.x @ parameters.slopes.T + parameters.depth + common[:, None] + design.copies
    unmarked = unmarked + parameters.control[1] * design.own_bias
    gap_factor = np.exp(gap_predictors(design) @ parameters.gap_slopes)
    return np.stack([unmarked, unmarked + np.outer(gap_factor, parameters.gap)]), gap_factor


def library_means(parameters: Parameters, design: Design) -> np.ndarray:
    return np.exp(log_means(parameters, design)[0])


def spreads(parameters: Parameters) -> np.ndarray:
    """K × 2: the standard deviation of the log rate in each state."""
    return np.hypot(parameters.loading, np.exp(parameters.log_sigma))


class _Block(NamedTuple):
    step: float  # about one over the root of a gene's information, so that the optimiser sees a round bowl
    centre: float  # of a weak normal prior, which matters only where the genes say little
    sd: float
    low: float = -np.inf
    high: float = np.inf


_COMMON = {
    "depth": _Block(0.7, 0, 100),
    "slopes": _Block(0.7, 0, 10),
    "gap": _Block(1.2, 2, 10, 0),
    "loading": _Block(0.8, 0.4, 1, 0, 4),
    "log_sigma": _Block(1.2, -1, 2, -3.2, 1),
    "grading": _Block(3, 0.1, 0.3),
    "control": _Block(2, 1, 1, 0, 2),
    "gap_slopes": _Block(0.7, 0, 0.3, -1, 1),
    "tail": _Block(2, 0.25, 0.15),
    "skew": _Block(8, 0, 100),
    "effect_tail": _Block(3, 0.1, 0.1, 0.05, 0.8),
    "effect_skew": _Block(2.5, 0, 0.5),
    "log_groups": _Block(3, -1, 10, -15, 5),
    "tilt": _Block(2.5, 0, 2, -5, 5),
}
# Departures of single libraries and lines from the common value.
_OWN = {
    "depth": _Block(0.45, 0, 100),
    "slopes": _Block(0.45, 0, 0.1),
    "gap": _Block(0.9, 0, 10),
    "loading": _Block(0.6, 0, 0.15),
    "log_sigma": _Block(1.3, 0, 0.5, -2, 2),
}
# The shapes that the noise may have, as bounds. Freedom that the counts do not ask for costs power, since a tail
# and a rare pattern look alike. Tails heavier than Student's t with 5 degrees of freedom, or a wider grading,
# would take real changes for noise.
Bounds = dict[str, tuple[float, float]]
SHAPES: dict[str, Bounds] = {
    "normal": {"tail": (0.05, 0.05), "skew": (0, 0), "grading": (0, 0)},
    "gamma-like": {"tail": (0.05, 0.35), "skew": (-3, -3), "grading": (0, 0)},
    "heavy-tailed": {"tail": (0.05, 0.62), "skew": (-0.15, 0.15), "grading": (0.01, 0.25)},
}


class Form(NamedTuple):
    """How the two states' distributions may differ from each other and from a symmetric one."""

    alike: bool  # both states have one λ and one σ, on average over the lines
    bounds: Bounds
    cost: float  # in log likelihood: about what BIC asks for its parameters


# Unlike spreads can mimic a skewed gene effect, but put the border between the states in the wrong place.
FORMS = {
    "alike": Form(True, {"effect_skew": (0, 0)}, 0),
    "skewed": Form(True, {"effect_skew": (-0.6, 0.6)}, 3),
    "unlike": Form(False, {"effect_skew": (0, 0)}, 8),
}
_BY_STATE = ("loading", "log_sigma")
_SEEN_BY_EVERY_LINE = ("log_sigma", "tail", "skew")


class Packing:
    """Parameters as one vector. Values of many libraries are a common part plus departures that sum to zero,
    since the gene effect hides the common part, which is far less certain than the departures."""

    def __init__(self, like: Parameters, bounds: Bounds, *, alike: bool = False) -> None:
        self._like, self._alike, lines = like, alike, len(like.loading)
        blocks, sizes = [], []
        for name, value, is_own in self._parts(like):
            block = (_OWN if is_own else _COMMON)[name]
            if not is_own and name in _SEEN_BY_EVERY_LINE:
                block = block._replace(step=block.step / np.sqrt(lines))
            if name in bounds and (not is_own or name == "gap"):
                block = block._replace(low=bounds[name][0], high=bounds[name][1])
            blocks.append(block)
            sizes.append(value.size)
        self._step, self._centre, self._sd, low, high = np.repeat(blocks, sizes, axis=0).T
        self._ends = np.cumsum(sizes)[:-1]
        self.bounds = np.column_stack([low, high]) / self._step[:, None]

    def _common(self, name: str, value: np.ndarray) -> np.ndarray:
        return np.full(2, value.mean()) if self._alike and name in _BY_STATE else value

    def _parts(
        self, parameters: Parameters, *, is_gradient: bool = False
    ) -> Iterator[tuple[str, np.ndarray, bool]]:
        for name, value in parameters._asdict().items():
            if name in _OWN:
                yield (
                    name,
                    self._common(name, value.sum(axis=0) if is_gradient else value.mean(axis=0)),
                    False,
                )
                yield name, value - value.mean(axis=0), True
            else:
                yield name, value, False

    def pack(self, parameters: Parameters) -> np.ndarray:
        vector = np.concatenate([value.ravel() for _, value, _ in self._parts(parameters)]) / self._step
        return np.clip(vector, *self.bounds.T)

    def unpack(self, vector: np.ndarray) -> Parameters:
        parts, values = iter(np.split(vector * self._step, self._ends)), {}
        for name, like in self._like._asdict().items():
            values[name] = self._common(name, next(parts))
            if name in _OWN:
                own = next(parts).reshape(like.shape)
                values[name] = values[name] + own - own.mean(axis=0)
        return Parameters(**values)

    def with_prior(self, vector: np.ndarray, value: float, gradient: Parameters) -> tuple[float, np.ndarray]:
        """The log likelihood and its gradient, as a log posterior of `vector`."""
        flat = np.concatenate([part.ravel() for _, part, _ in self._parts(gradient, is_gradient=True)])
        z = (vector * self._step - self._centre) / self._sd
        return value - 0.5 * z @ z, (flat - z / self._sd) * self._step
