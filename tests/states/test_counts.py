from itertools import product

import numpy as np
import pytest
from simulators.shared_noise import Scenario, simulate

from jointchip.states.counts.bias import design_of
from jointchip.states.counts.fitting import Fit
from jointchip.states.counts.likelihood import Expectations, Lookup, Model
from jointchip.states.counts.parameters import Packing
from jointchip.states.counts.runs import breaks
from jointchip.states.interface import Emissions
from jointchip.states.patterns.prior import Evidence, PatternPrior
from jointchip.states.patterns.summary import summarise

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("unmeasured", [False, True])
def test_pattern_posteriors_equal_enumeration(unmeasured):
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
        np.array([0.01, 0.02, 0.97]), np.array([0.3, 0.7]), random.uniform(0.1, 0.9, (2, lines)), 1
    )
    patterns = np.array(list(product([False, True], repeat=lines)))
    joint = np.zeros((items, len(patterns)))
    for atom, (index, z) in product(range(2 * items), enumerate(patterns)):
        groups = (
            prior.groups * np.exp(np.array([0, 1, 0.5]) * evidence.tilt[atom // 2]) * evidence.weight[:, atom]
        )
        mixed = prior.weights @ np.where(z, prior.pi, 1 - prior.pi).prod(axis=1)
        mixed *= np.where(z, evidence.p[:, atom], 1 - evidence.p[:, atom]).prod()
        joint[atom // 2, index] += groups @ [not z.any(), z.all(), mixed]
    joint /= joint.sum(axis=1, keepdims=True)
    summary = summarise(Emissions([evidence], prior), np.ones((items, lines), bool))
    np.testing.assert_allclose(summary.marked, joint @ patterns)
    np.testing.assert_allclose(summary.differential, joint[:, 1:-1].sum(axis=1))
    np.testing.assert_array_equal(summary.pattern, patterns[joint.argmax(axis=1)])
    np.testing.assert_allclose(summary.pattern_posterior, joint.max(axis=1))
    if unmeasured:
        others = joint.reshape(items, -1, 2).sum(axis=2)
        summary = summarise(Emissions([evidence], prior), np.tile([True, True, True, False], (items, 1)))
        np.testing.assert_allclose(summary.differential, others[:, 1:-1].sum(axis=1))
        np.testing.assert_array_equal(summary.pattern, patterns[::2][others.argmax(axis=1)])
        np.testing.assert_allclose(summary.pattern_posterior, others.max(axis=1))


@pytest.mark.parametrize("alike", [False, True])
def test_the_gradient_equals_finite_differences(alike):
    data = simulate(Scenario(genes=300, lines=2, replicates=2, controls="own", unequal=0.3), 1).data
    fit = Fit(design_of(data), np.ones(300, bool), None)
    packing, grid = Packing(fit.parameters, {}, alike=alike), fit.model().grid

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


def test_breaks_are_found_where_the_level_changes_and_nowhere_else():
    values = np.random.default_rng(20).normal(size=20_000)
    assert breaks(values) == []
    values[700:900] += 2
    values[15_000:] -= 1
    np.testing.assert_allclose(breaks(values), [700, 900, 15_000], atol=15)
