import dataclasses
from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata
from simulators import gene_paper
from simulators.gene_study import fit_genes, study
from simulators.shared_noise import Scenario, oracle, simulate

from jointchip.calls import qvalues
from jointchip.measure.genes import measure_genes
from jointchip.states.driver import fit_states

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def differential(posterior):
    return qvalues(1 - posterior) <= 0.05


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
    fit = fit_genes(made.data)
    called, best = differential(fit.differential), differential(oracle(made)[1])
    assert (
        ~made.truth[np.column_stack([qvalues(1 - line) for line in fit.marked.T]) <= 0.01]
    ).mean() <= 0.025
    assert (~made.differs[called]).mean() <= 0.09
    assert made.differs[called].sum() >= 0.88 * made.differs[best].sum()


@pytest.mark.parametrize("scenario", [{}, {"heavy_tails": True}, {"gain": 3}, {"unmappable": 0.1}], ids=str)
def test_nothing_is_differential_where_nothing_differs(scenario):
    made = simulate(Scenario(genes=4000, lines=4, differential=0, **scenario), 12)
    fit = fit_genes(made.data)
    assert differential(fit.differential).sum() <= 5
    assert ((fit.marked > 0.5) == made.truth).mean() > 0.88


def test_the_papers_simulation():
    data, truth = gene_paper.simulate(13, genes=8000)
    assert (fit_genes(data).pattern != truth).any(axis=1).mean() < 0.019


def test_a_failed_library_is_named_and_makes_nothing_differential():
    made = simulate(Scenario(genes=4000, lines=4, differential=0, controls="shared"), 14)
    counts = np.column_stack([made.data.values[:, :3], made.data.controls])
    fit = fit_genes(study(counts, chrom=made.data.units["chrom"], **made.data.covariates))
    assert fit.libraries["status"].tolist() == ["ok", "ok", "ok", "failed"]
    assert differential(fit.differential).sum() <= 5


@pytest.mark.parametrize("lines", [1, 3])
def test_no_signal_gives_no_calls(lines):
    made = simulate(Scenario(genes=3000, lines=lines, controls="own"), 15)
    fit = fit_genes(study(made.data.controls, chrom=made.data.units["chrom"], **made.data.covariates))
    assert set(fit.libraries["status"]) == {"failed"} and np.isnan(fit.marked).all()


@pytest.mark.parametrize("named", [True, False])
def test_a_missing_chromosome_is_not_differential(named):
    made = simulate(Scenario(genes=3000, lines=3, differential=0), 16)
    made.data.values[:300, 0] = 0
    fit = fit_genes(
        made.data if named else dataclasses.replace(made.data, units=made.data.units.drop(columns="chrom"))
    )
    assert differential(fit.differential).sum() <= 5
    assert (fit.marked[:300, 0] > 0.5).sum() <= (0 if named else 15)


def plain_counts(log_rates, seed):
    """Without covariates, controls or chromosomes."""
    return study(np.random.default_rng(seed).poisson(np.exp(log_rates)))


@pytest.mark.parametrize(("lines", "skew"), [(1, -1), (3, 1)])
def test_a_skewed_gene_effect_gives_true_calls(lines, skew):
    random = np.random.default_rng(17)
    truth = random.random(4000) < 0.5
    level = 3.5 + 2 * truth + skew * (random.gamma(3, 1 / 3, 4000) - 1)
    fit = fit_genes(plain_counts(level[:, None] + random.normal(0, 0.4, (4000, lines)), 1))
    called = qvalues(1 - fit.marked[:, 0]) <= 0.01
    assert called.sum() > 300 and (~truth[called]).mean() <= 0.025


def test_many_genes_without_reads_do_not_become_the_unmarked_state():
    made = simulate(Scenario(genes=3000, lines=3, depth=0.08, unmappable=0.33), 18)
    assert ((fit_genes(made.data).marked > 0.5) == made.truth).mean() > 0.88


def test_a_gain_is_found_from_the_order_of_the_genes():
    made = simulate(Scenario(genes=4000, lines=4, differential=0, gain=4), 19)
    fit = fit_genes(
        dataclasses.replace(made.data, units=made.data.units.assign(chrom=np.repeat(["1", "2"], 2000)))
    )
    assert differential(fit.differential).sum() <= 5
    assert abs(np.median(fit.log2_enrichment[:400, 0] - fit.log2_enrichment[:400, 1])) < 0.4


def test_a_table_sorted_by_fold_change_keeps_its_differences():
    data = simulate(Scenario(genes=4000, lines=3), 22).data
    order = np.argsort((data.values[:, 0] + 1) / (data.values[:, 1] + 1))
    shuffled = data.of_units(order)
    expected = fit_genes(data).differential[order]
    np.testing.assert_allclose(fit_genes(shuffled).differential, expected, atol=0.05)


def promoters(seed, copies=1, kept=1.0, enrichment=10):
    """Counts and the true marks of three lines. The last has its own share of marks `kept`, and `enrichment`."""
    random, genes = np.random.default_rng(seed), 3000
    truth = (
        np.where(random.random((genes, 1)) < 0.05, random.random((genes, 3)), random.random((genes, 1))) < 0.5
    )
    truth[:, 2] &= random.random(genes) < kept
    signal = truth * [10, 10, enrichment] * random.lognormal(0, 0.5, (genes, 1))
    noise = random.lognormal(0, 0.25, (genes, 1)) * random.lognormal(0, 0.15, truth.shape)
    return study(random.poisson(30 * copies * (1 + signal) * noise)), truth


def assert_true_differences(data, truth, least_found, comparable=slice(None)):
    fit = fit_states(data, "correlated")
    called, differs = differential(fit.differential)[comparable], np.ptp(1 * truth, axis=1)[comparable] > 0
    assert (~differs[called]).mean() <= 0.08 and called[differs].mean() >= least_found
    return fit


def test_a_line_may_keep_very_few_marks():
    data, truth = promoters(23, kept=0.03)
    fit = assert_true_differences(data, truth, 0.9)
    assert (fit.marked[truth[:, 2], 2] > 0.5).mean() > 0.9


def test_a_very_weak_library_makes_no_differences():
    data, truth = promoters(24, enrichment=0.3)
    assert_true_differences(data, truth, 0.5)


def test_deleted_genes_leave_the_other_lines_alone():
    copies = np.ones((3000, 3))
    copies[::40, 0], copies[1000:1030, 0], copies[2000:2200, 1] = 0, 0.01, 0.03
    data, truth = promoters(25, copies)
    fit = assert_true_differences(data, truth, 0.9, (copies == 1).all(axis=1))
    lacking = copies < 1
    beside = lacking.any(axis=1, keepdims=True) & ~lacking
    assert ((fit.marked > 0.5) == truth)[beside].mean() > 0.98
    assert (fit.marked[lacking] < 0.5).all() and (fit.log2_enrichment[lacking] < 0).mean() > 0.98


def test_a_measured_background_explains_gains_in_any_order():
    random = np.random.default_rng(26)
    copies = random.choice([0.5, 1, 1, 3, 8], (3000, 3))
    data, truth = promoters(27, copies)
    background = 30 * copies * random.lognormal(0, 0.15, copies.shape)
    measured = np.arange(3000)[:, None] >= [200, 0, 0]
    data = dataclasses.replace(
        data,
        background=np.where(measured, background, np.nan),
        measured=measured,
        values=data.values * measured,
    )
    fit = assert_true_differences(data, truth, 0.85, slice(200, None))
    assert np.isnan(fit.marked[:200, 0]).all()
    assert ((fit.marked > 0.5) == truth)[:200, 1:].mean() > 0.97


def test_one_good_library_among_failed_ones():
    random = np.random.default_rng(21)
    log_rates = 3.5 + random.normal(0, 0.6, (3000, 1)) + random.normal(0, 0.45, (3000, 4))
    log_rates[::2, 3] += 2
    assert fit_genes(plain_counts(log_rates, 2)).libraries["status"].tolist() == [*["failed"] * 3, "ok"]


@pytest.mark.parametrize("model", ["correlated", "published"])
def test_inputs_passed_off_as_chip_have_failed(real_data, model):
    table = pd.read_csv(real_data / "tcell_H3K4me2_mm9_chr19/gene_counts.tsv", sep="\t")
    samples = ["FLDN1_input", "FLDN2a_input", "FLDN2b_input", "ThyDN3_H3K4me2", "ThyDP_H3K4me2"]
    design = [SimpleNamespace(sample=sample, cell_line=sample, controls=[]) for sample in samples]
    fit = fit_genes(measure_genes(table.assign(gene_id=table.index), design, None, "body"), model)
    assert fit.libraries["status"].tolist() == [*["failed"] * 3, "ok", "ok"]


def test_breast_lines_agree_with_their_replicates_and_with_expression(real_data):
    names = ("counts", "genes", "expression")
    counts, genes, expression = (
        pd.read_csv(real_data / f"breast_lines_promoter_counts/{n}.tsv.gz", sep="\t") for n in names
    )
    table = counts.merge(genes[genes["gene_type"] == "protein_coding"]).merge(expression, how="left")
    libraries = list(product(["MCF7", "MDA231"], ["R1", "R2"]))
    design = [
        SimpleNamespace(sample=f"{a}_H3K4me3_{r}", cell_line=a + r, controls=[f"{a}_input_{r}"])
        for a, r in libraries
    ]
    marked = fit_genes(measure_genes(table, design, [], "promoter")).marked
    assert ((marked[:, ::2] > 0.5) != (marked[:, 1::2] > 0.5)).mean(axis=0).max() <= 0.01
    for column, (line, _) in zip(marked.T, libraries, strict=True):
        expressed = table[line] > 10
        assert (rankdata(column)[expressed].mean() - (expressed.sum() + 1) / 2) / (~expressed).sum() > 0.79
