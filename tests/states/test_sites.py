import numpy as np
import pandas as pd
from simulators import binding

from jointchip.measure.sites import measure_sites
from jointchip.sites.data import SITE_COLUMNS, LineData
from jointchip.states.driver import fit_states
from jointchip.states.tables import site_table
from jointchip.units.nearest import nearest_genes
from jointchip.units.union import union_of


def sites(*rows):
    table = pd.DataFrame(
        [(chrom, at - 5, at + 5, at, strength, 0.9, 0.01, 2.0) for chrom, at, strength in rows],
        columns=SITE_COLUMNS,
    )
    return table.astype({"summit": int, "strength": float, "posterior": float, "qvalue": float})


def test_the_union_joins_lines_and_keeps_a_lines_neighbours_apart():
    union = union_of(
        [sites(("chr1", 100, 1), ("chr1", 900, 3), ("chr1", 990, 2)), sites(("1", 130, 9), ("2", 130, 1))]
    )
    assert union.sites[["chrom", "summit"]].to_numpy().tolist() == [
        ["chr1", 130],
        ["chr1", 900],
        ["chr1", 990],
        ["2", 130],
    ]
    assert (union.posterior > 0).tolist() == [[True, True], [True, False], [True, False], [False, True]]


def test_the_nearest_gene_is_by_its_start():
    genes = pd.DataFrame(
        {
            "gene_id": ["a", "b"],
            "gene_name": ["A", "B"],
            "chrom": "1",
            "start": [0, 450],
            "end": [90, 2001],
            "strand": ["+", "-"],
        }
    )
    nearest = nearest_genes(sites(("chr1", 500, 1), ("chr1", 1900, 1), ("chr2", 5, 1)), genes)
    assert nearest["nearest_gene"].tolist() == ["A", "B", ""]
    assert nearest["distance"].tolist() == [500, 100, pd.NA]


def test_no_sites_is_an_empty_table():
    union = union_of([sites(), sites()])
    random = np.random.default_rng(0)
    land = binding.landscape(random, 200_000, 5, 0)
    lines = {
        name: LineData(land.chromosomes, {name: binding.library(land, random)}, {}, {name: []})
        for name in "ab"
    }
    measurements = measure_sites(union, lines.items())
    table = site_table(measurements, fit_states(measurements, "sites"), None, 0.05, 0.05)
    assert table.empty and "posterior.b" in table
