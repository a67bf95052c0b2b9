"""Maximises the likelihood: L-BFGS for the counts' parameters, in turn with EM for the pattern prior."""

import copy
import dataclasses
from collections.abc import Iterator

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.optimize import minimize

from jointchip.progress import progress
from jointchip.states.counts import screening
from jointchip.states.counts.bias import Design
from jointchip.states.counts.likelihood import (
    Expectations,
    Lookup,
    Model,
    Pooled,
    effect_grid,
    with_groups,
)
from jointchip.states.counts.parameters import FORMS, SHAPES, Bounds, Packing, Parameters, spreads
from jointchip.states.counts.start import starting_values
from jointchip.states.patterns.learning import learn_prior
from jointchip.states.patterns.prior import MIXED, Evidence, PatternPrior, Posterior

_FITTED_CELLS, _FEWEST_FITTED = 130_000, 9000  # genes × lines that the counts' parameters are fitted on
_MOST_GENES = 25_000
_EXPLORING_GENES = (3000, 7000)  # the same bounds until the noise's shape is chosen
_SHAPE_GAIN = 12.0  # in log likelihood, that another shape must win by: about what BIC asks
_SHAPE_COSTS = {"normal": 0, "gamma-like": 3, "heavy-tailed": 12}  # on the scale of the forms' costs
_CHUNK_CELLS = 2_000_000  # genes × values of u × lines in memory at once
_NEGLIGIBLE = 3e-5  # posterior of a value of u
_MARGIN = 0.12  # in u, so that the values kept still cover the posterior after the parameters have moved
_SHIFTED, _CLIPPED = 2.5, 5.0  # standard deviations beyond the outer states; see `_bounded`
_MOST_ROUNDS = 6
_STEPS = 30
_STALLED, _STALLED_STEPS = 0.2, 4  # so little gain in log likelihood, over so many steps, ends a search
_SETTLED = 4e-4  # gain in log likelihood, a gene and line, below which a round has changed nothing


class Fit:
    """The model of some libraries, improved a round at a time."""

    def __init__(self, design: Design, ordinary: np.ndarray, chromosome: np.ndarray | None) -> None:
        self.design, self._ordinary, self._chromosome = design, ordinary, chromosome
        self.lines = int(design.line_of.max()) + 1
        plain = design.of_genes(ordinary)
        plain = plain.of_genes(screening.evenly_read(plain))
        self.parameters, marked = starting_values(plain)
        marked = np.repeat(marked[:, None] > 0.5, self.lines, axis=1)
        self.library_noise = screening.library_noise(self.parameters, plain, marked)
        self.prior = PatternPrior.vague(self.lines)
        self.iterations, self.converged, self.log_likelihood = 0, False, -np.inf
        self.shape, self.form, self._sample_sizes = "normal", "unlike", _EXPLORING_GENES
        # The controls alone say what is bias; else a covariate that predicts marking would pass for it.
        self._bounds: Bounds = {"slopes": (0, 0)} if design.has_controls else {}
        self._screen()

    def _screen(self) -> None:
        self.known = screening.known_genes(self.parameters, self.design, self._chromosome)
        self.fitted = np.flatnonzero(self._ordinary & screening.within_reach(self.parameters, self.design))
        self.pooled = Pooled.of(self.design, self.library_noise, self.known)
        most = np.clip(_FITTED_CELLS // self.lines, *self._sample_sizes)
        spaced = np.linspace(0, len(self.fitted) - 1, min(most, len(self.fitted))).astype(int)
        self._sample = self.pooled.of_genes(self.fitted[spaced])

    def model(self) -> Model:
        typical = np.exp(np.quantile(self._sample.log_count, 0.8, axis=0))
        return Model(self.parameters, effect_grid(self.parameters, typical))

    def lookups(self, model: Model, pooled: Pooled, *, bounded: bool = False) -> Iterator[Lookup]:
        """The evidence at every value of u, some genes at a time."""
        size = max(_CHUNK_CELLS // (len(model.grid) * self.lines), 200)
        for first in range(0, len(pooled.omega), size):
            genes = pooled.of_genes(slice(first, first + size))
            expected = Expectations(model.parameters, genes)
            if bounded:
                expected.log_ratio = _bounded(expected.log_ratio, genes, model.parameters)
            yield Lookup(model, genes, expected, np.ones((len(genes.omega), len(model.grid)), bool))

    def evidence(self, pooled: Pooled, *, bounded: bool = False) -> Iterator[Evidence]:
        for lookup in self.lookups(self.model(), pooled, bounded=bounded):
            yield _without_negligible(lookup.evidence)

    def improve_counts(self, steps: int = _STEPS) -> float:
        """Returns the gain in log likelihood, a gene and line."""
        model, sample = self.model(), self._sample
        parts = [_mattering(lookup.evidence) for lookup in self.lookups(model, sample)]
        active = np.concatenate(parts).reshape(-1, len(model.grid))
        active = maximum_filter1d(active, 1 + 2 * int(np.ceil(_MARGIN / np.diff(model.grid)[0])), axis=1)
        form = FORMS[self.form]
        packing = Packing(self.parameters, self._bounds | SHAPES[self.shape] | form.bounds, alike=form.alike)
        genes, values = len(active), []

        def cost(vector: np.ndarray) -> tuple[float, np.ndarray]:
            parameters = packing.unpack(vector)
            lookup = Lookup(Model(parameters, model.grid), sample, Expectations(parameters, sample), active)
            value, gradient = packing.with_prior(vector, *lookup.log_likelihood(self.prior))
            values.append(value / genes)
            progress("fitting, step %d", self.iterations + len(values))
            return -value / genes, -gradient / genes

        def stop_if_stalled(_: np.ndarray) -> None:
            earlier = values[:-_STALLED_STEPS]
            if earlier and (max(values) - max(earlier)) * genes < _STALLED:
                raise StopIteration

        options = {
            "maxiter": steps,
            "maxfun": 2 * steps,
            "maxcor": _STEPS,
            "ftol": 0,
            "gtol": 0.15 / np.sqrt(genes),
        }
        best = minimize(
            cost,
            packing.pack(self.parameters),
            jac=True,
            method="L-BFGS-B",
            bounds=packing.bounds,
            options=options,
            callback=stop_if_stalled,
        )
        self.parameters, self.log_likelihood = packing.unpack(best.x), -best.fun * genes
        self.iterations += best.nit
        return (-best.fun - values[0]) / self.lines

    def improve_prior(self) -> None:
        prior = with_groups(self.prior, self.parameters)
        self.prior = learn_prior(self.evidence(self.pooled.of_genes(self.fitted)), prior, len(self.fitted))
        self.parameters = self.parameters._replace(log_groups=np.log(self.prior.groups))

    def rescreen(self) -> None:
        has_replicates = len(self.design.line_of) > self.lines
        if has_replicates or (self._chromosome is not None and self.lines > 1):
            prior = with_groups(self.prior, self.parameters)
            parts = [Posterior(part, prior).marked() for part in self.evidence(self.pooled)]
            marked = np.hstack(parts).T
            if self.lines > 1 and self._chromosome is not None:
                copies = screening.copy_numbers(self.parameters, self.design, marked, self._chromosome)
                self.design = dataclasses.replace(self.design, copies=copies)
            self.library_noise = screening.library_noise(
                self.parameters, self.design.of_genes(self.fitted), marked[self.fitted]
            )
        self._screen()

    def _rival(self, shape: str, form: str, steps: int) -> "Fit":
        rival = copy.copy(self)
        rival.shape, rival.form = shape, form
        if shape != self.shape:
            rival.parameters = self.parameters._replace(tail=np.full(2, 0.25), grading=np.full(2, 0.1))
        rival.improve_counts(steps)
        return rival

    def _adopt(self, rival: "Fit") -> None:
        self.shape, self.form = rival.shape, rival.form
        self.parameters, self.iterations = rival.parameters, rival.iterations

    def choose_shape(self) -> None:
        rivals = [self._rival(shape, self.form, _STEPS // 3) for shape in SHAPES if shape != self.shape]
        best = max(rivals, key=lambda rival: rival.log_likelihood)
        if best.log_likelihood > self.log_likelihood + _SHAPE_GAIN:
            self._adopt(best)

    def choose_form(self) -> None:
        # One line cannot tell u from e, so there the shape and the form stand in for each other.
        shapes, steps = ([self.shape], _STEPS // 3) if self.lines > 1 else (list(SHAPES), 2 * _STEPS)
        rivals = (self._rival(shape, form, steps) for shape in shapes for form in FORMS)
        self._adopt(
            max(rivals, key=lambda fit: fit.log_likelihood - FORMS[fit.form].cost - _SHAPE_COSTS[fit.shape])
        )

    def finish(self) -> None:
        self.rescreen()
        self.improve_prior()
        self.improve_counts(_STEPS // 2)
        self.choose_shape()
        self.choose_form()
        self._sample_sizes = (_FEWEST_FITTED, _MOST_GENES)
        self._screen()
        if self.shape != "normal":
            self.improve_counts(_STEPS // 2)
            self.improve_prior()
        for _ in range(_MOST_ROUNDS):
            if self.improve_counts() < _SETTLED:
                self.converged = True
                break
        self.improve_prior()

    def single_line_posteriors(self) -> np.ndarray:
        """G × K, each from that line's counts alone."""
        prior = with_groups(self.prior, self.parameters)
        in_group = np.stack([np.zeros(self.lines), np.ones(self.lines), prior.weights @ prior.pi])
        share = prior.of_groups(self.design.x @ self.parameters.tilt).T @ in_group
        # Alone, a line cannot tell the gene effect from its own noise, so their sum is the noise.
        model = Model(self.parameters, np.zeros(1))
        model.absorb_gene_effect()
        expected = Expectations(self.parameters, self.pooled)
        expected.log_ratio = _bounded(expected.log_ratio, self.pooled, self.parameters, together=False)
        p = Lookup(model, self.pooled, expected, np.ones((len(share), 1), bool)).evidence.p.T
        return share * p / (share * p + (1 - share) * (1 - p))


def _mattering(evidence: Evidence) -> np.ndarray:
    """The atoms with some posterior under a prior that allows every pattern."""
    return Posterior(evidence, PatternPrior.vague(len(evidence.p), mixed=0.3)).atoms.sum(axis=0) > _NEGLIGIBLE


def _without_negligible(evidence: Evidence) -> Evidence:
    kept = _mattering(evidence)
    # However sure an item is, its other uniform pattern keeps its best atoms, and so a posterior to rank by.
    uniform = evidence.weight[:MIXED]
    best = evidence.spread(np.maximum.reduceat(uniform, evidence.offsets[:-1], axis=1))
    return evidence.select(kept | (uniform > 0.01 * best).any(axis=0))


def _bounded(
    log_ratio: np.ndarray, pooled: Pooled, parameters: Parameters, *, together: bool = True
) -> np.ndarray:
    """Far outside both states, the one with the heavier tail would win, even if it is the further one.

    So a gene that is extreme in all lines is moved in as a whole, and then each line that is still extreme.
    """
    counting = np.exp(-np.maximum(log_ratio + pooled.log_count, 0))
    sd, known = np.sqrt(spreads(parameters).T[:, None] ** 2 + counting), pooled.rows.T >= 0
    excess = np.stack([log_ratio[0] - _SHIFTED * sd[0], -log_ratio[1] - (_SHIFTED + 1) * sd[1]])
    too_low, too_high = np.where(known, excess, np.inf).min(axis=2, keepdims=True) if together else excess
    has_reads = pooled.rows.T > 0
    moved = log_ratio - np.maximum(too_low, 0) + np.maximum(too_high, 0) * has_reads
    return (
        moved
        - np.maximum(moved[0] - _CLIPPED * sd[0], 0)
        + np.maximum(-moved[1] - _CLIPPED * sd[1], 0) * has_reads
    )
