from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from simulators import binding
from simulators.gene_paper import alike_lines
from simulators.gene_study import fit_genes, study

from jointchip.data.verdict import Verdict
from jointchip.errors import InputError
from jointchip.measure.genes import measure_genes
from jointchip.measure.sites import measure_sites
from jointchip.sites.data import LineData
from jointchip.states import tables
from jointchip.states.driver import fit_states
from jointchip.states.library import LibraryFit, fit_library
from jointchip.units.union import Union

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def assert_middle_line_is_empty(calls, called_in):
    assert calls.filter(like=".line1").shape[1] == 4 and calls.filter(like=".line1").isna().all(axis=None)
    assert calls.drop(columns=calls.filter(like=".line1").columns).notna().all(axis=None)
    assert calls["pattern"].str.fullmatch("[01]-[01]").all()
    assert "line0,line2" in set(calls[called_in]) and not calls[called_in].str.contains("line1").any()
    assert calls["differential"].sum() <= 3


@pytest.mark.parametrize("model", ["correlated", "published"])
def test_a_failed_line_is_empty_at_every_gene(model):
    random = np.random.default_rng(1)
    counts = random.poisson(20 + 100 * (random.random((1500, 1)) < 0.4) * [1, 0, 1])
    data = study(counts)
    states = fit_genes(data, model)
    assert states.usable.tolist() == [True, False, True]
    assert_middle_line_is_empty(tables.calls_table(data, states, 0.05), "marked_in")
    assert tables.patterns_table(states)["pattern"][:2].tolist() == ["0-0", "1-1"]


@pytest.mark.parametrize("model", ["correlated", "published"])
def test_without_a_usable_line_everything_is_empty(model):
    data = study(np.random.default_rng(2).poisson(20, (500, 2)))
    states = fit_genes(data, model)
    calls = tables.calls_table(data, states, 0.05)
    assert calls.select_dtypes(float).isna().all(axis=None)
    assert set(calls["pattern"]) == {"--"} and set(calls["marked_in"]) == {""}
    assert not calls["differential"].any()
    assert tables.patterns_table(states)["pattern"].tolist() == ["--"]


@pytest.fixture(scope="module")
def sites():
    random = np.random.default_rng(3)
    land = binding.landscape(random, 2_000_000, 100, 0)
    places = land.site_table().rename(columns={"position": "summit"})[["chrom", "summit"]]
    union = Union(places, np.full((100, 3), 0.99), np.full(100, 0.01), np.tile(land.sites[:, None], 3))
    lines = [LineData(land.chromosomes, {k: binding.library(land, random, 30)}, {}, {k: []}) for k in "abc"]
    return measure_sites(union, ((f"line{k}", data) for k, data in enumerate(lines)))


def test_a_failed_line_is_empty_at_every_site(sites):
    states = fit_states(sites, "sites", [LibraryFit("b", Verdict("failed", "It shows no signal.", {}))])
    assert states.libraries["status"].tolist() == ["ok", "failed", "ok"]
    assert_middle_line_is_empty(tables.call_columns(states, 0.05, "bound_in"), "bound_in")
    assert states.patterns["pattern"].is_unique and states.patterns["pattern"][0] == "1-1"


def test_a_line_is_empty_where_it_has_no_coverage(sites):
    measured = sites.measured.copy()
    measured[:40, 1] = False
    calls = tables.call_columns(fit_states(replace(sites, measured=measured), "sites"), 0.05, "bound_in")
    assert_middle_line_is_empty(calls[:40], "bound_in")
    assert calls[40:].notna().all(axis=None)


def test_a_library_may_have_been_fitted_on_more_genes_in_another_order():
    data = alike_lines(2)[0]
    rows = np.random.default_rng(4).permutation(3000)[:2000]
    states = fit_states(data.of_units(rows), "published", [fit_library(data, 1), fit_library(data, 0)])
    np.testing.assert_allclose(states.single, fit_genes(data, "published").single[rows])


@pytest.mark.parametrize(
    ("genes", "chip", "control", "message"),
    [(10, 1, 1, "Only 10 genes"), (100, 0, 1, "Sample a has no reads"), (100, 1, 0, "control of a")],
)
def test_unusable_counts_are_refused(genes, chip, control, message):
    counts = pd.DataFrame({"a": chip, "input": control}, index=range(genes))
    with pytest.raises(InputError, match=message):
        measure_genes(counts, [SimpleNamespace(sample="a", cell_line="x", controls=["input"])], None, "body")
