import gzip

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from scipy.special import expit

from jointchip.enrichment.go.annotation import gene_terms
from jointchip.enrichment.go.enrichment import COLUMNS, go_enrichment
from jointchip.enrichment.go.tails import fisher, weighted_tail
from jointchip.enrichment.go.terms import GeneTerms
from jointchip.io.go_annotations import read_go


def toy(members):
    ids = [f"GO:{i}" for i in range(len(members))]
    terms = pd.DataFrame({"term_id": ids, "term_name": ids, "namespace": "process"})
    names = np.array([f"g{i}" for i in range(members.shape[1])], dtype=object)
    return GeneTerms(names, terms, sparse.csr_array(members))


def draw(rng, weight, count):
    return np.isin(
        np.arange(len(weight)), rng.choice(len(weight), count, replace=False, p=weight / weight.sum())
    )


@pytest.fixture(scope="module")
def human(real_data):
    genes = pd.read_csv(real_data / "breast_lines_promoter_counts/genes.tsv.gz", sep="\t")
    genes = (
        genes[genes.gene_type == "protein_coding"]
        .rename(columns={"symbol": "gene_name"})
        .dropna(subset="length")
    )
    folder = real_data / "gene_ontology"
    return genes, gene_terms(genes, read_go(folder / "go.obo.gz", folder / "human_gene2go.tsv.gz"))


def test_fisher_equals_scipy():
    rng = np.random.default_rng(1)
    for drawn in (2, 30, 55):
        sizes = rng.integers(1, 60, 40)
        hits = rng.integers(np.maximum(0, sizes + drawn - 60), np.minimum(sizes, drawn) + 1)
        tables = [[[k, m - k], [drawn - k, 60 - m - drawn + k]] for k, m in zip(hits, sizes, strict=True)]
        for ours, side in zip(fisher(hits, sizes, drawn, 60), ["greater", "two-sided"], strict=True):
            np.testing.assert_allclose(ours, [stats.fisher_exact(table, side)[1] for table in tables])


@pytest.mark.parametrize("size", [3, 10, 60])
@pytest.mark.parametrize("level", [-6, -3, 1])
def test_weighted_tail_is_close_to_exact_all_the_way_out(size, level):
    rng = np.random.default_rng(size)
    everyone, log_odds = np.full(8, 150), level + np.linspace(-2, 2, 8)
    inside = rng.multinomial(size, rng.dirichlet(np.ones(8)))
    drawn = round(everyone @ expit(log_odds))

    def distribution(counts):
        mass = np.ones(1)
        for chance in np.repeat(expit(log_odds), counts):
            mass = np.convolve(mass, [1 - chance, chance])
        return mass

    hits = np.arange(min(size, drawn) + 1)
    joint = distribution(inside)[hits] * distribution(everyone - inside)[drawn - hits]
    exact = np.cumsum(joint[::-1])[::-1] / joint.sum()
    ours = weighted_tail(hits, np.tile(inside, (len(hits), 1)), everyone, log_odds, drawn)
    np.testing.assert_allclose(ours, exact, rtol=0.15)


def test_repeats_and_the_universe():
    members = np.zeros((4, 320), dtype=bool)
    members[0, :20] = members[1, :26] = members[2, 50:60] = members[3, :300] = True
    in_set = members[0] | members[2] | (np.arange(320) >= 310)
    table = go_enrichment(toy(members), {"a": in_set}, None)
    assert table.term_id.tolist() == ["GO:0", "GO:1", "GO:2"]
    assert table.repeats.tolist() == ["", "GO:0", ""]
    assert (table.universe[0], table.set_genes[0]) == (300, 30)
    assert table.genes[2] == ",".join(f"g{i}" for i in range(50, 60))


def test_qvalues_count_the_terms_without_a_row():
    members = np.random.default_rng(5).random((200, 300)) < np.where(np.arange(300) < 60, 0.3, 0.2)
    table = go_enrichment(toy(members), {"a": np.arange(300) < 60}, None)
    pvalues = stats.hypergeom.sf(members[:, :60].sum(axis=1) - 1, 300, members.sum(axis=1), 60)
    assert 10 < len(table) < 200
    np.testing.assert_allclose(table.qvalue, stats.false_discovery_control(np.sort(pvalues))[: len(table)])


@pytest.mark.filterwarnings("error")
def test_odd_sets_and_lengths():
    rng = np.random.default_rng(2)
    terms = toy(rng.random((40, 200)) < 0.3)
    index = np.arange(200)
    length = np.exp(index / 20)
    empty = go_enrichment(terms, {"none": index < 0, "one": index == 3, "all": index >= 0}, length)
    assert empty.empty
    assert list(empty) == list(COLUMNS)
    sets = {"longest": index > 150, "two": index < 2, "most": index > 0, "term": terms.members.toarray()[7]}
    for lengths in (length, np.where(index % 3, length, np.nan), length * (index % 2), length * np.nan):
        table = go_enrichment(terms, sets, lengths)
        assert table.term_id[0] == "GO:7"
        assert table.qvalue.between(0, 1).all()


def test_sets_drawn_by_length_are_rarely_significant(human):
    genes, terms = human
    rng, length = np.random.default_rng(3), genes.length.to_numpy(float)
    sets = {str(i): draw(rng, length, count) for i, count in enumerate([100, 500, 2000] * 12)}
    assert go_enrichment(terms, sets, length).query("qvalue <= 0.05").gene_set.nunique() <= 4
    assert go_enrichment(terms, {"biased": sets["2"]}, None).qvalue.min() < 1e-6


def test_a_planted_term_comes_first(human):
    genes, terms = human
    rng, length = np.random.default_rng(4), genes.length.to_numpy(float)
    planted = terms.members[np.flatnonzero(terms.terms.term_id == "GO:0006096")].toarray()[0]
    in_set = draw(rng, length, 1000) | draw(rng, planted, planted.sum() * 2 // 3)
    assert go_enrichment(terms, {"a": in_set}, length).term_id[0] == "GO:0006096"


def test_uncorrected_test_equals_goatools(real_data, tmp_path):
    study = pytest.importorskip("goatools.go_enrichment")
    parser = pytest.importorskip("goatools.obo_parser")
    folder, obo = real_data / "gene_ontology", tmp_path / "go.obo"
    obo.write_bytes(gzip.decompress((folder / "go.obo.gz").read_bytes()))
    rows = pd.read_csv(folder / "human_gene2go.tsv.gz", sep="\t").query("entrez_id < 500")
    direct = rows.groupby("symbol").go_id.agg(set).to_dict()
    names = np.array(list(direct))
    in_set = np.arange(len(names)) < 60
    terms = gene_terms(
        pd.DataFrame({"gene_id": names, "gene_name": names}), read_go(obo, folder / "human_gene2go.tsv.gz")
    )
    ours = go_enrichment(terms, {"a": in_set}, None).set_index("term_id")
    graph = parser.GODag(str(obo), optional_attrs={"relationship"}, prt=None)
    peer = study.GOEnrichmentStudy(
        list(direct), direct, graph, relationships={"part_of"}, methods=["bonferroni"], log=None
    )
    theirs = {
        row.GO: (row.study_count, row.pop_count, row.p_uncorrected)
        for row in peer.run_study(set(names[in_set]), prt=None)
    }
    assert len(ours) > 50
    columns = ["set_genes_in_term", "genes_in_term", "pvalue_uncorrected"]
    np.testing.assert_allclose(ours[columns], [theirs[term] for term in ours.index], rtol=1e-8)
