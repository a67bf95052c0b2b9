import numpy as np
import pandas as pd
import pytest
from simulators.gene_paper import SEPARATION, SIGMA, alike_lines, simulate
from simulators.gene_study import checked_fit, study

from jointchip.limits import MAX_PUBLISHED_LINES


def test_the_papers_error_rates_are_reproduced():
    data, truth = simulate(seed=1)
    result = checked_fit(data)
    assert (result.pattern != truth).any(axis=1).mean() <= 0.016
    assert ((result.single > 0.5) != truth).any(axis=1).mean() == pytest.approx(0.455, abs=0.02)
    assert result.fits["converged"].all()
    assert np.allclose(result.fits["sigma"], SIGMA, rtol=0.06)
    assert np.allclose(result.libraries["separation"], SEPARATION, rtol=0.06)
    assert result.patterns["pattern"][:3].tolist() == ["000000", "111111", "011110"]
    expected = np.where(truth, result.marked_mean, result.unmarked_mean)
    assert (data.values / expected).mean() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(("lines", "error"), [(1, 0.12), (2, 0.05), (MAX_PUBLISHED_LINES, 0.005)])
def test_any_allowed_number_of_lines_works(lines, error):
    data, truth = alike_lines(lines)
    assert (checked_fit(data).pattern != truth).mean() < error


def test_a_control_removes_bias_and_genes_without_reads_stay_unmarked():
    rng = np.random.default_rng(7)
    bias = rng.lognormal(3, 1, (4000, 1)) * (rng.random((4000, 1)) > 0.05)
    truth = (rng.random((4000, 1)) < 0.4) & (bias > 0)
    result = checked_fit(study(rng.poisson(bias * (1 + 7 * truth)), rng.poisson(5 * bias)))
    assert (result.pattern != truth).mean() < 0.03
    assert not result.pattern[bias == 0].any()


@pytest.mark.parametrize("mean", [0.3, 2, 20, 200])
def test_background_alone_gives_no_calls(mean):
    rng = np.random.default_rng(8)
    counts = [rng.poisson(mean, 4000), rng.negative_binomial(5, 5 / (5 + mean), 4000), np.full(4000, 7)]
    result = checked_fit(study(np.column_stack(counts)))
    assert (result.libraries["status"] == "failed").all()
    assert np.isnan(result.marked).all() and np.isnan(result.differential).all()


@pytest.mark.parametrize("share", [0.95, 1])
def test_nearly_every_gene_marked_is_reported_and_not_split(share):
    result = checked_fit(alike_lines(2, share, genes=10000)[0])
    assert result.libraries["note"].str.contains("every gene").all()
    assert np.isnan(result.differential).all()


@pytest.mark.parametrize(
    ("path", "mark", "with_input"),
    [
        *[("tcell_H3K4me2_mm9_chr19/gene_counts.tsv", "H3K4me2", use) for use in (False, True)],
        *[("breast_lines_promoter_counts/counts.tsv.gz", "H3K4me3", use) for use in (False, True)],
        ("breast_lines_promoter_counts/counts.tsv.gz", "H3K4ac", True),
        ("rat_H3K27me3_rn4/gene_counts.tsv", "H3K27me3", False),
    ],
)
def test_no_fit_to_real_counts_collapses(real_data, path, mark, with_input):
    table = pd.read_table(real_data / path)
    controls = table.filter(like="_input").to_numpy() if with_input else None
    covariates = {name: values.to_numpy() for name, values in table.filter(["length"]).items()}
    result = checked_fit(study(table.filter(like=mark).to_numpy(), controls, **covariates))
    assert (result.libraries["status"] == "ok").all()
    assert result.fits["marked_share"].between(0.15, 0.8).all()
    assert result.fits["converged"].all()
