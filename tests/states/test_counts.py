import dataclasses
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata
from simulators import gene_paper
from simulators.shared_noise import Scenario, oracle, simulate

from jointchip.calls import qvalues
from jointchip.measure.genes import fit_genes, gene_data
from jointchip.states import counts as correlated
from jointchip.states.counts.bias import design_of
from jointchip.states.counts.fitting import Fit
from jointchip.states.counts.likelihood import Expectations, Lookup, Model
from jointchip.states.counts.parameters import Packing
from jointchip.states.counts.runs import breaks
from jointchip.states.patterns.prior import Evidence, PatternPrior
from jointchip.states.patterns.summary import summarise

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def differential(posterior):
    return qvalues(1 - posterior) <= 0.05


def test_pattern_posteriors_equal_enumeration():
    random, lines, items = np.random.default_rng(0), 4, 20
    evidence = Evidence(
        np.arange(0, 2 * items + 1, 2),
        random.random((3, 2 * items)),
        random.random((lines, 2 * items)),
        random.normal(size=items),
    )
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
    summary = summarise([evidence], np.ones((items, lines), bool), prior)
    np.testing.assert_allclose(summary.marked, joint @ patterns)
    np.testing.assert_allclose(summary.differential, joint[:, 1:-1].sum(axis=1))
    np.testing.assert_array_equal(summary.pattern, patterns[joint.argmax(axis=1)])
    np.testing.assert_allclose(summary.pattern_posterior, joint.max(axis=1))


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


@pytest.mark.parametrize(
    "scenario",
    [
        {},
        {"lines": 2, "replicates": 2, "unequal": 0.4},
        {"lines": 3, "depth": 0.1},
        {"lines": 14, "shared": 0.5, "genes": 2500},
    ],
    ids=str,
)
def test_calls_are_as_true_and_as_many_as_the_oracles(scenario):
    made = simulate(Scenario(**{"genes": 5000, "differential": 0.1, **scenario}), 11)
    fit = correlated.fit(made.data)
    called, best = differential(fit.differential), differential(oracle(made)[1])
    assert (
        ~made.truth[np.column_stack([qvalues(1 - line) for line in fit.marked.T]) <= 0.01]
    ).mean() <= 0.025
    assert (~made.differs[called]).mean() <= 0.09
    assert made.differs[called].sum() >= 0.88 * made.differs[best].sum()


@pytest.mark.parametrize("scenario", [{}, {"heavy_tails": True}, {"gain": 3}, {"unmappable": 0.1}], ids=str)
def test_nothing_is_differential_where_nothing_differs(scenario):
    made = simulate(Scenario(genes=4000, lines=4, differential=0, **scenario), 12)
    fit = correlated.fit(made.data)
    assert differential(fit.differential).sum() <= 5
    assert ((fit.marked > 0.5) == made.truth).mean() > 0.88


def test_the_papers_simulation():
    data, truth = gene_paper.simulate(13, genes=8000)
    assert (correlated.fit(data).pattern != truth).any(axis=1).mean() < 0.019


def test_a_failed_library_is_named_and_makes_nothing_differential():
    made = simulate(Scenario(genes=4000, lines=4, differential=0, controls="shared"), 14)
    counts = np.column_stack([made.data.counts[:, :3], made.data.controls])
    fit = correlated.fit(
        dataclasses.replace(
            made.data, counts=counts, controls=counts[:, :0], controls_of=np.zeros((4, 0), bool)
        )
    )
    assert fit.libraries["status"].tolist() == ["ok", "ok", "ok", "failed"]
    assert differential(fit.differential).sum() <= 5


@pytest.mark.parametrize("lines", [1, 3])
def test_no_signal_gives_no_calls(lines):
    made = simulate(Scenario(genes=3000, lines=lines, controls="own"), 15)
    fit = correlated.fit(
        dataclasses.replace(
            made.data,
            counts=made.data.controls,
            controls=made.data.controls[:, :0],
            controls_of=np.zeros((lines, 0), bool),
        )
    )
    assert set(fit.libraries["status"]) == {"failed"} and not fit.marked.any()


@pytest.mark.parametrize("named", [True, False])
def test_a_missing_chromosome_is_not_differential(named):
    made = simulate(Scenario(genes=3000, lines=3, differential=0), 16)
    made.data.counts[:300, 0] = 0
    fit = correlated.fit(made.data if named else dataclasses.replace(made.data, chromosome=None))
    assert differential(fit.differential).sum() <= 5
    assert (fit.marked[:300, 0] > 0.5).sum() <= (0 if named else 15)


def plain_counts(log_rates, seed):
    """Without covariates, controls or chromosomes."""
    names = [str(line) for line in range(log_rates.shape[1])]
    table = pd.DataFrame(np.random.default_rng(seed).poisson(np.exp(log_rates)), columns=names)
    design = [{"sample": name, "cell_line": name, "controls": []} for name in names]
    return gene_data(table, design, {"covariates": [], "region": "body"})


@pytest.mark.parametrize(("lines", "skew"), [(1, -1), (3, 1)])
def test_a_skewed_gene_effect_gives_true_calls(lines, skew):
    random = np.random.default_rng(17)
    truth = random.random(4000) < 0.5
    level = 3.5 + 2 * truth + skew * (random.gamma(3, 1 / 3, 4000) - 1)
    fit = correlated.fit(plain_counts(level[:, None] + random.normal(0, 0.4, (4000, lines)), 1))
    called = qvalues(1 - fit.marked[:, 0]) <= 0.01
    assert called.sum() > 300 and (~truth[called]).mean() <= 0.025


def test_many_genes_without_reads_do_not_become_the_unmarked_state():
    made = simulate(Scenario(genes=3000, lines=3, depth=0.08, unmappable=0.33), 18)
    assert ((correlated.fit(made.data).marked > 0.5) == made.truth).mean() > 0.88


def test_a_gain_is_found_from_the_order_of_the_genes():
    made = simulate(Scenario(genes=4000, lines=4, differential=0, gain=4), 19)
    fit = correlated.fit(dataclasses.replace(made.data, chromosome=np.repeat(["1", "2"], 2000)))
    assert differential(fit.differential).sum() <= 5
    assert abs(np.median(fit.log2_enrichment[:400, 0] - fit.log2_enrichment[:400, 1])) < 0.4


def test_a_table_sorted_by_fold_change_keeps_its_differences():
    data = simulate(Scenario(genes=4000, lines=3), 22).data
    order = np.argsort((data.counts[:, 0] + 1) / (data.counts[:, 1] + 1))
    shuffled = dataclasses.replace(
        data,
        counts=data.counts[order],
        controls=data.controls[order],
        covariates={name: values[order] for name, values in data.covariates.items()},
        chromosome=data.chromosome[order],
    )
    expected = correlated.fit(data).differential[order]
    np.testing.assert_allclose(correlated.fit(shuffled).differential, expected, atol=0.05)


def test_breaks_are_found_where_the_level_changes_and_nowhere_else():
    values = np.random.default_rng(20).normal(size=20_000)
    assert breaks(values) == []
    values[700:900] += 2
    values[15_000:] -= 1
    np.testing.assert_allclose(breaks(values), [700, 900, 15_000], atol=15)


def test_one_good_library_among_failed_ones():
    random = np.random.default_rng(21)
    log_rates = 3.5 + random.normal(0, 0.6, (3000, 1)) + random.normal(0, 0.45, (3000, 4))
    log_rates[::2, 3] += 2
    assert correlated.fit(plain_counts(log_rates, 2)).libraries["status"].tolist() == [*["failed"] * 3, "ok"]


@pytest.mark.parametrize("model", ["correlated", "published"])
def test_inputs_passed_off_as_chip_have_failed(real_data, model):
    table = pd.read_csv(real_data / "tcell_H3K4me2_mm9_chr19/gene_counts.tsv", sep="\t")
    samples = ["FLDN1_input", "FLDN2a_input", "FLDN2b_input", "ThyDN3_H3K4me2", "ThyDP_H3K4me2"]
    design = [{"sample": sample, "cell_line": sample, "controls": []} for sample in samples]
    fit = fit_genes(gene_data(table, design, {"covariates": None, "region": "body"}), model)
    assert fit.libraries["status"].tolist() == [*["failed"] * 3, "ok", "ok"]


def test_breast_lines_agree_with_their_replicates_and_with_expression(real_data):
    names = ("counts", "genes", "expression")
    counts, genes, expression = (
        pd.read_csv(real_data / f"breast_lines_promoter_counts/{n}.tsv.gz", sep="\t") for n in names
    )
    table = counts.merge(genes[genes["gene_type"] == "protein_coding"]).merge(expression, how="left")
    libraries = list(product(["MCF7", "MDA231"], ["R1", "R2"]))
    design = [
        {"sample": f"{a}_H3K4me3_{r}", "cell_line": a + r, "controls": [f"{a}_input_{r}"]}
        for a, r in libraries
    ]
    marked = correlated.fit(gene_data(table, design, {"covariates": [], "region": "promoter"})).marked
    assert ((marked[:, ::2] > 0.5) != (marked[:, 1::2] > 0.5)).mean(axis=0).max() <= 0.01
    for column, (line, _) in zip(marked.T, libraries, strict=True):
        expressed = table[line] > 10
        assert (rankdata(column)[expressed].mean() - (expressed.sum() + 1) / 2) / (~expressed).sum() > 0.79
