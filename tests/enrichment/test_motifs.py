import itertools

import numpy as np
import pandas as pd
import pytest
from alignment_files import read_fragments
from scipy import stats

from jointchip.data.motif import Motif
from jointchip.enrichment.motifs.comparison import log_fisher
from jointchip.enrichment.motifs.enrichment import promoter_enrichment, site_enrichment
from jointchip.enrichment.motifs.methods import against_permuted, methods_table
from jointchip.enrichment.motifs.scan import MATCH_PVALUE, scan, threshold
from jointchip.enrichment.motifs.sequences import UNKNOWN, encode
from jointchip.io.fasta import Genome, index_fasta
from jointchip.io.motifs import read_motifs
from jointchip.io.probes import read_probes
from jointchip.sites import coupled, published
from jointchip.sites.sources import line_data

WORD = "GATTCCGAGTCA"
PLANTED = Motif("planted", "planted", 50 * np.eye(4)[encode([WORD]).codes[:-1]])


def random_motifs(widths):
    rng = np.random.default_rng(0)
    return [Motif(f"m{i}", f"m{i}", 50 * rng.dirichlet([0.3] * 4, width)) for i, width in enumerate(widths)]


def opened(fasta, folder):
    index_fasta(fasta, folder / "index")
    return Genome(folder / "index")


def around(chrom, summits, reach):
    return pd.DataFrame(
        {"chrom": chrom, "start": summits - reach, "end": summits + reach, "summit": summits, "strength": 1.0}
    )


def found(motifs, codes, pvalue=MATCH_PVALUE):
    return scan(motifs, codes, lambda _, matches: set(zip(*map(list, matches), strict=True)), pvalue)


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    """400 regions, the first 100 of which hold the word at their centre."""
    folder = tmp_path_factory.mktemp("toy")
    letters = np.random.default_rng(1).choice(list("acgt"), 802_000)
    regions = around("1", 2000 * np.arange(1, 401), 100)
    for summit in regions["summit"][:100]:
        letters[summit - 6 : summit + 6] = list(WORD)
    (folder / "toy.fa").write_text(">chr1\n" + "".join(letters) + "\n")
    return opened(folder / "toy.fa", folder), regions, [*random_motifs([6, 8, 10, 14] * 17), PLANTED]


@pytest.fixture(scope="module")
def human(real_data, tmp_path_factory):
    genome = opened(real_data / "human_hg19_chr20/chr20.fa.gz", tmp_path_factory.mktemp("human"))
    return genome, read_motifs(real_data / "motifs/JASPAR2024_CORE_vertebrates.jaspar")


@pytest.mark.parametrize("pvalue", [1e-2, 1e-3, 1e-4])
def test_threshold_against_every_word(pvalue):
    for motif in random_motifs([5, 7, 8]):
        scores = motif.scores()
        words = np.array([sum(word) for word in itertools.product(*scores.tolist())])
        least = threshold(scores, pvalue)
        assert (words >= least).mean() <= pvalue or least == words.max()
        assert (words >= least - 1).mean() > pvalue


def test_matches_equal_brute_force():
    rng = np.random.default_rng(2)
    codes = rng.choice(5, 5000, p=[0.248] * 4 + [0.008]).astype(np.uint8)
    motifs = random_motifs([1, 3, 8, 15, 16, 17, 24, 40] * 9)
    for motif, matches in zip(motifs, found(motifs, codes, 0.01), strict=True):
        scores, expected = motif.scores(), set()
        windows = np.lib.stride_tricks.sliding_window_view(codes, len(scores))
        for reverse, strand in enumerate([scores, scores[::-1, ::-1]]):
            score = strand[np.arange(len(strand)), windows % 4].sum(axis=1)
            hits = (score >= threshold(scores, 0.01)) & (windows != UNKNOWN).all(axis=1)
            expected |= {(start, reverse, score[start]) for start in np.flatnonzero(hits)}
        assert matches == expected
        assert expected


def test_matches_equal_those_of_moods(human):
    moods = pytest.importorskip("MOODS.scan")
    genome, motifs = human
    (text,) = genome.fetch(["chr20"], np.array([59_000]), np.array([160_000]))
    text = text[:50_000] + "NN" + text[50_000:].lower()
    matrices = [strand.T.tolist() for m in motifs for strand in (m.scores(), m.scores()[::-1, ::-1])]
    least = [threshold(motif.scores(), MATCH_PVALUE) - 0.5 for motif in motifs for _ in "+-"]
    hits = moods.scan_dna(text, matrices, [0.25] * 4, least, 7)
    assert found(motifs, encode([text]).codes) == [
        {(hit.pos, reverse, hit.score) for reverse in (0, 1) for hit in hits[2 * index + reverse]}
        for index in range(len(motifs))
    ]


@pytest.mark.parametrize("cells", [(5, 5, 1, 30), (1, 400, 90, 900), (3, 0, 0, 3), (4000, 100, 50, 9000)])
def test_fisher_equals_scipy(cells):
    a, b, c, d = cells
    expected = stats.hypergeom.logsf(a - 1, a + b + c + d, a + c, a + b)
    assert log_fisher(*map(float, cells)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ((46, 11, 424, 179.2), (4.57, 21.74, 0.195)),
        ((67, 24, 860, 293.0), (2.94, 20.47, 0.147)),
        ((25, 4, 61, 26.5), (9.90, 18.09, 0.792)),
        ((10, 1, 25, 6.6), (16.00, 7.46, 1.364)),
        ((23_772, 4_815, 65_808, 30_310), (7.16, 16_057.36, 0.625)),
    ],
)
def test_rows_of_the_site_paper(row, expected):
    assert against_permuted(*row) == pytest.approx(expected, abs=0.0051)


def test_planted_motif_is_first_and_central_on_any_threads(toy):
    genome, regions, motifs = toy
    table = site_enrichment(motifs, genome, regions[:200], 1)
    pd.testing.assert_frame_equal(table, site_enrichment(motifs, genome, regions[:200], 1, threads=3))
    best = table.iloc[0]
    assert (best["motif_id"], best["sites"], best["window"]) == ("planted", 200, 200)
    assert int(best["positions"].split(",")[10]) >= 100
    assert best["centrality_pvalue"] < 1e-30
    twice = site_enrichment(motifs, genome, pd.concat([regions[:200]] * 2), 1)
    pd.testing.assert_frame_equal(table, twice)


def test_planted_motif_is_found_only_in_its_gene_set(toy):
    genome, regions, motifs = toy
    gene = np.arange(400)
    sets = {"with": gene < 120, "without": gene >= 300, "empty": gene < 0}
    table = promoter_enrichment(motifs, genome, around("chr1", regions["summit"], 1000), sets)
    best = table.groupby("gene_set").first()
    assert list(best.index) == ["with", "without"]
    assert best.loc["with", "motif_id"] == "planted"
    assert best.loc["with", "qvalue"] < 1e-20 < 0.05 < best.loc["without", "qvalue"]


def test_methods_table_tells_good_calls_from_bad(toy):
    genome, regions, _ = toy
    methods = {"good": regions[:100], "bad": regions[100:], "none": regions[:0]}
    table = methods_table(PLANTED, genome, methods, 1).set_index("method")
    assert table.loc["good", ["peaks", "kb", "matches"]].tolist() == [100, 20, 100]
    assert table.loc["good", ["match_rate", "background_rate"]].between(4.5, 5).all()
    assert table.loc["bad", ["match_rate", "background_rate"]].abs().max() < 0.2
    assert table.loc["none", "peaks"] == 0


def test_nothing_in_gives_the_columns(toy):
    genome, regions, _ = toy
    for analyse in (
        lambda some: site_enrichment([PLANTED], genome, some, 1),
        lambda some: promoter_enrichment([PLANTED], genome, some, {"set": some.index < 50}),
        lambda some: methods_table(PLANTED, genome, {"seq": some}, 1),
    ):
        assert analyse(regions[:0]).empty
        assert list(analyse(regions[:0])) == list(analyse(regions))


def test_ctcf_explains_its_peaks(real_data, human):
    genome, motifs = human
    peaks = pd.read_table(
        real_data / "human_hg19_chr20/wgEncodeBroadHistoneH1hescCtcfStdPk.chr20.broadPeak",
        usecols=[0, 1, 2, 6],
        names=["chrom", "start", "end", "strength"],
    )
    peaks["summit"] = (peaks["start"] + peaks["end"]) // 2
    assert "MA0139.2" in site_enrichment(motifs, genome, peaks, 1)["motif_id"][:3].tolist()


@pytest.mark.parametrize("model", ["coupled", "published"])
@pytest.mark.parametrize(
    ("file", "motif_id", "top"),
    [("Reb1_chipexo.bam", "MA0363.3", 3), ("Gcn4_chipchip_probes.tsv.gz", "MA0303.3", 10)],
)
def test_yeast_factors_explain_their_sites(real_data, tmp_path, model, file, motif_id, top):
    path = real_data / "yeast_sacCer3" / file
    source = read_fragments(path, min_mapq=10, duplicates="auto") if "bam" in file else read_probes(path)
    data = line_data({"chip": source}, {"chip": []}, {"chip": file})
    sites = (
        coupled.fit(data).sites.query("qvalue <= 0.05")
        if model == "coupled"
        else published.fit(data, 25, 0.9, 1).sites
    )
    motifs = read_motifs(real_data / "motifs/JASPAR2024_CORE_fungi.jaspar")
    table = site_enrichment(motifs, opened(path.parent / "sacCer3.fa.gz", tmp_path), sites, 1)
    assert motif_id in table["motif_id"][:top].tolist()


def test_gene_sets_chosen_for_gc_give_no_result(real_data, human):
    genome, motifs = human
    genes = pd.read_table(real_data / "human_hg19_chr20/genes.tsv")
    promoters = around("chr20", genes["start"].where(genes["strand"] == "+", genes["end"]), 1000)
    rng = np.random.default_rng(3)
    sets = {
        f"set{trial}": rng.random(len(genes)) < genes["promoter_gc"].rank(pct=True) ** 2
        for trial in range(40)
    }
    table = promoter_enrichment(motifs, genome, promoters, sets)
    assert (table.groupby("gene_set")["qvalue"].min() <= 0.05).sum() <= 3
