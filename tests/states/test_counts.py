from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from simulators.shared_noise import Scenario, simulate

from jointchip.states.counts.averaging import averaged
from jointchip.states.counts.bias import design_of
from jointchip.states.counts.copies import forward_backward
from jointchip.states.counts.fitting import Fit
from jointchip.states.counts.likelihood import Expectations, Lookup, Model
from jointchip.states.counts.parameters import Packing
from jointchip.states.counts.start import starts
from jointchip.states.interface import Emissions
from jointchip.states.patterns.prior import Evidence, PatternPrior, Posterior
from jointchip.states.patterns.summary import summarise

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("somewhere", [False, True])
@pytest.mark.parametrize("unmeasured", [False, True])
def test_pattern_posteriors_equal_enumeration(unmeasured, somewhere):
    random, lines, items = np.random.default_rng(0), 4, 20
    evidence = Evidence(
        np.arange(0, 2 * items + 1, 2),
        random.random((3, 2 * items)),
        random.random((lines, 2 * items)),
        random.normal(size=items),
    )
    if unmeasured:
        evidence.p[-1] = 0.5
    prior = PatternPrior(
        np.array([0.01, 0.02, 0.97]), np.array([0.3, 0.7]), random.uniform(0.1, 0.9, (2, lines)), 1, somewhere
    )
    patterns = np.array(list(product([False, True], repeat=lines)))
    joint = np.zeros((items, len(patterns)))
    for atom, (index, z) in product(range(2 * items), enumerate(patterns)):
        groups = (
            prior.groups * np.exp(np.array([0, 1, 0.5]) * evidence.tilt[atom // 2]) * evidence.weight[:, atom]
        )
        in_class = np.where(z, prior.pi, 1 - prior.pi).prod(axis=1)
        mixed = prior.weights @ (in_class / (1 - somewhere * (1 - prior.pi).prod(axis=1)))
        mixed *= np.where(z, evidence.p[:, atom], 1 - evidence.p[:, atom]).prod()
        joint[atom // 2, index] += groups @ [not z.any(), z.all(), mixed] * (z.any() or not somewhere)
    joint /= joint.sum(axis=1, keepdims=True)
    summary = summarise(Emissions([evidence], prior), np.ones((items, lines), bool))
    np.testing.assert_allclose(summary.marked, joint @ patterns)
    np.testing.assert_allclose(summary.anywhere, 1 - joint[:, 0])
    np.testing.assert_allclose(summary.differential, joint[:, 1:-1].sum(axis=1))
    np.testing.assert_array_equal(summary.pattern, patterns[joint.argmax(axis=1)])
    np.testing.assert_allclose(summary.pattern_posterior, joint.max(axis=1))
    if unmeasured:
        others = joint.reshape(items, -1, 2).sum(axis=2)
        summary = summarise(Emissions([evidence], prior), np.tile([True, True, True, False], (items, 1)))
        np.testing.assert_allclose(summary.differential, others[:, 1:-1].sum(axis=1))
        np.testing.assert_array_equal(summary.pattern, patterns[::2][others.argmax(axis=1)])
        np.testing.assert_allclose(summary.pattern_posterior, others.max(axis=1))


@pytest.mark.parametrize("are_peaks", [False, True])
def test_the_gradient_equals_finite_differences(are_peaks):
    data = simulate(Scenario(genes=300, lines=2, replicates=2, controls="own", unequal=0.3), 1).data
    design = design_of(replace(data, are_peaks=are_peaks))
    fit = Fit(design, starts(design, design.x)[0], np.ones(300, bool), None)
    fit.improve_library_noise()
    packing, grid = Packing(fit.parameters, design), fit.model().grid

    def value_and_gradient(vector):
        parameters = packing.unpack(vector)
        lookup = Lookup(
            Model(parameters, grid),
            fit.pooled,
            Expectations(parameters, fit.pooled),
            np.ones((300, len(grid)), bool),
        )
        return packing.with_prior(vector, *lookup.log_likelihood(fit.prior))

    start = packing.pack(fit.parameters) + 0.05
    value, gradient = value_and_gradient(start)
    differences = [(value_and_gradient(start + step)[0] - value) / 1e-6 for step in 1e-6 * np.eye(len(start))]
    np.testing.assert_allclose(gradient, differences, rtol=0.01, atol=0.05)


def test_the_chain_over_copy_numbers_equals_enumeration():
    random, is_first = np.random.default_rng(2), np.array([True, False, False, True, False])
    likelihood, leaving, entering = random.random((5, 3)), random.random(3), random.dirichlet(np.ones(3))
    posterior, entered = np.zeros((5, 3)), np.zeros(3)
    for path, begins in product(product(range(3), repeat=5), product([False, True], repeat=5)):
        chance = likelihood[range(5), path].prod()
        for t, state in enumerate(path):
            ends = 1 if is_first[t] else leaving[path[t - 1]]
            chance *= ends * entering[state] if begins[t] else (1 - ends) * (state == path[t - 1])
        posterior[range(5), path] += chance
        entered += chance * np.bincount(path, begins, 3)
    found = forward_backward(likelihood, is_first, leaving, entering)
    np.testing.assert_allclose(found[0], posterior / posterior[0].sum())
    np.testing.assert_allclose(found[1], entered / posterior[0].sum())


def test_averaged_evidence_gives_the_mean_of_the_posteriors():
    random = np.random.default_rng(3)
    parts = [
        Posterior(
            Evidence(
                np.arange(7) * n, random.random((3, 6 * n)), random.random((2, 6 * n)), random.normal(size=6)
            ),
            PatternPrior.vague(2, marked=0.2 * n),
        )
        for n in (2, 3)
    ]
    found = Posterior(averaged(parts), parts[0].prior).marked()
    np.testing.assert_allclose(found, np.mean([part.marked() for part in parts], axis=0))
