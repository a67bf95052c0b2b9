import gzip
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from jointchip.enrichment.go.annotation import gene_terms
from jointchip.errors import InputError
from jointchip.io.go_annotations import check_annotations, check_id_map, read_go
from jointchip.io.ontology import check_ontology, read_ontology

OBO = r"""format-version: 1.2
default-namespace: process

[Term]
id: GO:0000001
name: root\! of all {source="x"} ! remark

[Term]
id: GO:0000002
name: cell growth
alt_id: GO:0000012
is_a: GO:0000001 {source="x"} ! root

[Term]
id: GO:0000003
name: wall
namespace: component
relationship: part_of GO:0000002 ! cell growth
relationship: regulates GO:0000004

[Term]
id: GO:0000004
name: death

[Term]
id: GO:0000005
is_obsolete: true
replaced_by: GO:0000006

[Term]
id: GO:0000006
is_obsolete: true
replaced_by: GO:0000004

[Typedef]
id: part_of
is_a: overlaps
"""
GENES = pd.DataFrame({"gene_id": [f"ENSG0{i}.7" for i in range(1, 5)], "gene_name": ["Aa", "Bb", "Cc", None]})
ROWS = [(1, "AA", "GO:0000003"), (2, "BB", "GO:0000012"), (3, "CC", "GO:0000005")]
EXPECTED = [[1, 1, 0, 0], [1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0]]
ID_MAP = "My ids\nensembl,entrez\nENSG01,1\nENSG02,2\nENSG03,3\n"


def lines(template, rows=ROWS):
    return "".join(template.format(n=n, name=name, term=term) + "\n" for n, name, term in rows)


def gaf(symbol="{name}", synonyms="", relation="enables"):
    cells = ["DB", "P{n}", symbol, relation, "{term}", "R:1", "IDA", "", "P", '"5', synonyms, "protein"]
    return "\t".join([*cells, "taxon:9606|taxon:5", "2020", "DB", "", ""])


DENIED = [(1, "AA", "GO:0000004")]
GENE2GO_ROWS = (
    lines("9606\t{n}\t{term}\tIEA\tenables\tname\t-\tProcess")
    + lines("9606\t{n}\t{term}\tIEA\tNOT enables\tname\t-\tProcess", DENIED)
    + lines("10090\t{n}\t{term}\tIEA\tenables\tname\t-\tProcess", DENIED)
)
GENE2GO = "#tax_id\tGeneID\tGO_ID\tEvidence\tQualifier\tGO_term\tPubMed\tCategory\n" + GENE2GO_ROWS
FILES = {
    "symbols.gaf": "!gaf-version: 2.2\n!see, GO:0000001\n"
    + lines(gaf())
    + lines(gaf(relation="NOT|enables"), DENIED),
    "synonyms.gaf": lines(gaf("S{n}", "ENSG04|{name}")),
    "saved_gaf.csv": (lines(gaf()) + lines(gaf(relation="NOT"), DENIED)).replace("\t", ",").replace('"', ""),
    "commented.gaf": lines(gaf()) + lines("!" + gaf(), DENIED),
    "sets.txt": "GO:0000003\twall\tAA\nGO:0000002\tgrowth\tAA\tBB\nGO:0000004\tdeath\tCC\n",
    "sets.gmt": "wall (GO:0000003)\t\tAA\nGOBP_CELL_GROWTH\turl\tAA\tBB\ndeath\tGO:0000004\tCC\t\n",
    "bare.tsv": lines("ENSG0{n}.2\t{term}"),
    "term_first.txt": lines("{term} {name}"),
    "titled.csv": "\ufeffMy terms\nGene;GO ID\n" + lines("{name};{term}"),
    "both.tsv": "entrez_id\tsymbol\tgo_id\n" + lines("{n}\t{name}\t{term}"),
    "mart.tsv": "Gene stable ID\tGO term name\tGO term accession\nENSG04\t\t\n"
    + lines("ENSG0{n}\tx\t{term}"),
    "lists.tsv": lines("{name}\t{term};GO:0999999"),
    "unknown_header.tsv": "who\twhat\n" + lines("{name}\t{term}"),
}


def load_go(genes, *files, **options):
    return gene_terms(genes, read_go(*files, **options))


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        return tmp_path / name

    return write


def test_obo_syntax(write):
    assert read_ontology(write("go.obo.gz", OBO.replace("\n", "\r\n"))).terms == [
        ("GO:0000001", "root! of all", "process"),
        ("GO:0000002", "cell growth", "process"),
        ("GO:0000003", "wall", "component"),
        ("GO:0000004", "death", "process"),
    ]


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_terms(write, name):
    found = load_go(GENES, write("go.obo", OBO), write(name, FILES[name]))
    np.testing.assert_array_equal(found.members.toarray(), EXPECTED)
    assert found.members.sum(axis=0).astype(bool).mean() == 0.75


@pytest.mark.parametrize("text", [GENE2GO, GENE2GO_ROWS], ids=["header", "bare"])
def test_gene2go_needs_a_taxon_and_a_map(write, text):
    files = GENES, write("go.obo", OBO), write("gene2go.gz", text)
    with pytest.raises(InputError, match=r"several species \(9606, 10090\)"):
        load_go(*files)
    with pytest.raises(InputError, match="no rows of taxon 7"):
        load_go(*files, taxon=7)
    with pytest.raises(InputError, match=r"'ENSG01.7' or 'Aa'.*'1'.*go.id_map"):
        load_go(*files, taxon=9606)
    found = load_go(*files, taxon=9606, id_map=write("ids.csv", ID_MAP))
    np.testing.assert_array_equal(found.members.toarray(), EXPECTED)


def test_an_id_map_from_pandas(write):
    id_map = write("ids.csv", "ensembl,entrez\nENSG01,1.0\nENSG02,2.0\nENSG03,3.0\nENSG04,NaN\n")
    found = load_go(GENES, write("go.obo", OBO), write("gene2go", GENE2GO), 9606, id_map)
    np.testing.assert_array_equal(found.members.toarray(), EXPECTED)


def test_stanzas_of_one_id_are_one_term(write):
    ontology = read_ontology(write("go.obo", OBO + "[Term]\nid: GO:0000004\nis_a: GO:0000001\n"))
    assert ontology.terms[3] == ("GO:0000004", "death", "process") and (0, 3) in ontology.edges


def test_numbers_of_another_database_do_not_match(write):
    id_map = write("ids.csv", "ensembl,other,entrez\nENSG01,7,1\nENSG02,8,2\nENSG03,9,3\nENSG04,1,4\n")
    found = load_go(GENES, write("go.obo", OBO), write("gene2go", GENE2GO), 9606, id_map)
    np.testing.assert_array_equal(found.members.toarray(), EXPECTED)


@pytest.mark.parametrize("check", [check_ontology, check_annotations, check_id_map])
@pytest.mark.parametrize("text", ["", "<html>\n"])
def test_other_files_are_refused(write, check, text):
    with pytest.raises(InputError, match="wrong"):
        check(write("wrong", text))


def test_checks_import_nothing_heavy(write):
    code = (
        "import sys; from jointchip.io import go_annotations as a, ontology as o;"
        "o.check_ontology(sys.argv[1]); a.check_annotations(sys.argv[2]); a.check_id_map(sys.argv[3]);"
        "assert not {'pandas', 'scipy', 'numba'} & set(sys.modules)"
    )
    files = write("go.obo", OBO), write("gene2go", GENE2GO), write("ids.csv", ID_MAP)
    subprocess.run([sys.executable, "-c", code, *files], check=True)


@pytest.mark.parametrize(
    "name", ["goa_yeast.excerpt.gaf", "gene_association.goa_yeast.1.excerpt.gaf", "yeast_go.gmt.gz"]
)
def test_real_yeast_files_match_by_locus_name(real_data, name):
    folder = real_data / "gene_ontology"
    with gzip.open(folder / "yeast_go.gmt.gz", "rt") as text:
        loci = sorted({gene for line in text for gene in line.rstrip().split("\t")[2:]})
    found = load_go(pd.DataFrame({"gene_id": loci, "gene_name": loci}), folder / "go.obo.gz", folder / name)
    assert found.members.nnz > 0


def test_names_that_differ_only_in_case_keep_their_own_terms(write):
    genes = pd.DataFrame({"gene_id": ["dl", "Dl"], "gene_name": ""})
    found = load_go(genes, write("go.obo", OBO), write("a.tsv", "dl\tGO:0000004\nDl\tGO:0000003\n"))
    assert found.members.toarray()[2:].tolist() == [[False, True], [True, False]]
