import gzip

import numpy as np
import pytest

from jointchip.data.motif import Motif, find_motif
from jointchip.errors import InputError
from jointchip.io.motifs import read_motifs

COUNTS = np.array([[10, 0, 0, 0], [1, 2, 3, 4], [0, 0, 10, 0], [0, 5, 0, 5], [2, 0, 0, 8]])


def rows(matrix, labels=None):
    labels = labels or [""] * len(matrix)
    return "".join(f"{label} {' '.join(map(str, row))}\n" for label, row in zip(labels, matrix, strict=True))


MEME = "MEME version 4\n\nMOTIF M1 Abc\nletter-probability matrix: alength= 4 w= 5 nsites= 10\n"
DIALECTS = {
    "jaspar": (">M1 Abc\n" + rows(COUNTS.T, ["A [", "C [", "G [", "T ["]).replace("\n", " ]\n"), "M1", 1),
    "reordered": (">M1 Abc\n" + rows(COUNTS.T[::-1], "TGCA"), "M1", 1),
    "meme": (MEME + rows(COUNTS / 10) + "URL none\n", "M1", 1),
    "transfac": ("AC M1\nXX\nID Abc\nP0 A C G T\n" + rows(COUNTS, "12345") + "XX\n//\n", "M1", 1),
    "homer": (">ANGYT\tAbc/Cells/Homer\t6.05\t-100\n" + rows(COUNTS / 10), "Abc/Cells/Homer", 10),
    "bare": (rows(COUNTS.T), "Abc", 1),
}


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("untidy", [False, True])
def test_dialects_give_the_same_matrix(tmp_path, dialect, untidy):
    text, motif_id, scale = DIALECTS[dialect]
    path = tmp_path / ("Abc.txt.gz" if untidy else "Abc.txt")
    path.write_bytes(
        gzip.compress(text.replace("\n", " \r\n ").encode("utf-8-sig")) if untidy else text.encode()
    )
    (motif,) = read_motifs(path)
    assert (motif.id, motif.name) == (motif_id, "Abc")
    np.testing.assert_allclose(motif.counts, COUNTS * scale)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no motif"),
        (">chr1\nACGTACGT\n", "line 2: 'ACGTACGT' is not a row of numbers"),
        (">M1\n" + rows(COUNTS.T[:3], "ACG"), "A, C, G and T once each"),
        (">M1\n" + rows(COUNTS.T - 1), "not counts or probabilities"),
        (">M1\n>M2\n" + rows(COUNTS.T), "'M1' has no matrix"),
        (MEME + rows(COUNTS[:3] / 10), "3 positions but states 5"),
        (rows(np.ones((4, 101))), "wider than 100"),
    ],
)
def test_faults_are_named(tmp_path, text, cause):
    (tmp_path / "motifs").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_motifs(tmp_path / "motifs")


@pytest.mark.parametrize(
    ("name", "dialect"),
    [
        ("JASPAR2024_CORE_vertebrates.jaspar", "jaspar"),
        ("JASPAR2024_CORE_fungi.jaspar", "jaspar"),
        ("JASPAR_CORE_2016_vertebrates.meme", "minimal"),
        ("MA0056.1.transfac", "transfac"),
        ("transfac.dat", "transfac"),
        ("REB1.pfm", "pfm"),
        ("SRF.pfm", "pfm"),
    ],
)
def test_real_files_agree_with_biopython(real_data, name, dialect):
    peer = pytest.importorskip("Bio.motifs")
    with (real_data / "motifs" / name).open() as file:
        expected = peer.parse(file, dialect, strict=False)
    for ours, theirs in zip(read_motifs(real_data / "motifs" / name), expected, strict=True):
        counts = np.array([theirs.counts[base] for base in "ACGT"]).T
        np.testing.assert_allclose(ours.counts, counts, atol=0.501 if dialect == "minimal" else 0)


def test_meme_with_log_odds_or_without_sizes(real_data):
    factorbook = read_motifs(real_data / "motifs/FACTORBOOK.meme")
    assert len(factorbook) == 79
    np.testing.assert_allclose(factorbook[0].counts[0], [16, 22, 2, 76], atol=0.001)
    assert [len(motif.counts) for motif in read_motifs(real_data / "motifs/minimal_test.meme")] == [
        19,
        18,
        18,
    ]


@pytest.mark.parametrize("name", ["fourcolumns.pfm", "fourrows.pfm"])
def test_mixtures_of_dialects_are_refused(real_data, name):
    with pytest.raises(InputError, match="one format a file"):
        read_motifs(real_data / "motifs" / name)


def test_finding_a_motif():
    motifs = [Motif(*names, COUNTS) for names in [("MA0139.2", "CTCF"), ("MA1.1", "Abc"), ("MA2.1", "Abc")]]
    for wanted in ["MA0139.2", "ma0139", "ctcf"]:
        assert find_motif(motifs, wanted, "file") is motifs[0]
    for wanted, message in [
        ("MA0139.1", "mean 'MA0139.2'"),
        ("CTFC", "mean 'CTCF'"),
        ("Abc", "MA1.1, MA2.1"),
    ]:
        with pytest.raises(InputError, match=message):
            find_motif(motifs, wanted, "file")


def test_cis_bp_with_a_factor_that_has_no_matrix(tmp_path):
    head = "TF\tT1\nTF Name\tAbc\nGene\tG1\nMotif\tM1\nFamily\tbZIP\nSpecies\tMus_musculus\nPos\tA\tC\tG\tT\n"
    (tmp_path / "PWM.txt").write_text(head.replace("M1", "M0") + "\n" + head + rows(COUNTS / 10, "12345"))
    (motif,) = read_motifs(tmp_path / "PWM.txt")
    assert (motif.id, motif.name) == ("M1", "Abc")
    np.testing.assert_allclose(motif.counts, COUNTS * 10)


@pytest.mark.parametrize(("stated", "sites"), [("", 20), ("nsites= 1e+03", 1000), ("nsites = 12.5", 12.5)])
def test_the_sites_behind_a_meme_matrix(tmp_path, stated, sites):
    (tmp_path / "m").write_text(MEME.replace("nsites= 10", stated) + rows(COUNTS / 10))
    np.testing.assert_allclose(read_motifs(tmp_path / "m")[0].counts, COUNTS / 10 * sites)
