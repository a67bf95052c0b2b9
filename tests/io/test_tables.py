import gzip

import numpy as np
import pandas as pd
import pytest

from jointchip.errors import InputError
from jointchip.io.count_table import locate_counts, read_counts
from jointchip.io.results import write_table
from jointchip.measure import count_table as counts

CLEAN = "gene\tgc\ts1\ts2\nnaïve\t0.5\t3\t0\n001\t0.25\t1200\t7\n"
SAVED = {
    "bom and crlf": ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.encode("cp1252"),
    "commas and spaces": CLEAN.replace("\t", " , ").encode(),
    "semicolons and decimal commas": CLEAN.replace("\t", ";").replace(".", ",").encode(),
    "title and empty rows": ("My counts\n\n" + CLEAN.replace("\n", "\n\t\t\t\n\n")).encode(),
    "header case": CLEAN.replace("gc\ts1", "GC \t S1").encode(),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "from R": CLEAN.removeprefix("gene\t").replace("1200", "1.2e+03").encode(),
    "R's default": '"gc" "s1" "s2"\n"naïve" 0.5 3 0\n"001" 0.25 1200 7\n'.encode(),
    "row numbers": ",gene,gc,s1,s2\n0,naïve,0.5,3,0\n1,001,0.25,1200,7\n".encode(),
    "featureCounts": ("# Program\n" + CLEAN.replace("s1", "bam/s1.bam") + "__no_feature\t\t9\t9\n").encode(),
}


def read(tmp_path, content):
    (tmp_path / "c.txt").write_bytes(content)
    return read_counts(locate_counts(tmp_path / "c.txt", ["s1", "s2"]), ["s1", "s2"], [])


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it(tmp_path, form):
    expected = {"gene_id": ["naïve", "001"], "gc": [0.5, 0.25], "s1": [3, 1200], "s2": [0, 7]}
    assert read(tmp_path, SAVED[form]).to_dict("list") == expected


@pytest.mark.parametrize("cell", ["-1", "2.5", "", "NA", "many", "1,200", "1.000"])
def test_a_bad_count_is_pointed_at(tmp_path, cell):
    with pytest.raises(InputError, match=r"c\.txt, line 4, column 's1'"):
        read(tmp_path, CLEAN.replace("\n001", "\n\n001").replace("1200", cell).encode())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("001", "naïve").encode(), "earlier row"),
        (CLEAN.replace("\t7", "\t0").encode(), "every count is zero"),
        (CLEAN.replace("\t7", "\t7\t8").encode(), "more cells"),
        ((CLEAN + "Total\t\t1203\t7\n").encode(), "sum of the others"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "truncated"),
        (CLEAN.replace("001", '"001').encode(), "not closed"),
        (b"", "empty"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)


def test_written_names_are_no_formulas_and_read_back(tmp_path):
    write_table(pd.DataFrame({"gene_id": ["=1+1", "b"], "s1": [1, 2], "s2": [3, 4]}), tmp_path / "out.tsv")
    written = (tmp_path / "out.tsv").read_bytes()
    assert b"\n'=1+1\t" in written
    assert read(tmp_path, written)["gene_id"].tolist() == ["=1+1", "b"]


def test_one_column_never_serves_two_samples(tmp_path):
    (tmp_path / "c.tsv").write_text("id\tA 1\ng\t3\n")
    with pytest.raises(InputError, match="could be sample 'a_1' or 'a-1'"):
        locate_counts(tmp_path / "c.tsv", ["a_1", "a-1"])


def annotated(ids, names):
    return pd.DataFrame(
        {"gene_id": ids, "gene_name": names, "length": 9, "gc": 0.5, "chrom": "1", "start": 0, "end": 9}
    )


def test_a_table_joins_counted_genes_by_exact_id_then_loosely_then_by_symbol():
    genes = annotated(["dl", "Dl", "ENSG1.2", "ENSG2", "x", "y"], ["dl", "Dl", "A", "B", "twice", "twice"])
    given = pd.DataFrame({"gene_id": ["Dl", "B", "twice", "ENSG1", "dl"], "gc": np.nan, "given": range(5)})
    joined = counts.from_table(given, "c.tsv", counts.from_libraries(genes, {"counted": np.arange(6)}))
    assert joined[["given", "counted", "gc"]].to_numpy().tolist() == [
        [0, 1, 0.5],
        [1, 3, 0.5],
        [3, 2, 0.5],
        [4, 0, 0.5],
    ]


def test_a_chromosome_that_one_file_lacks_gives_no_zeros():
    values = {"a": np.array([5, 7]), "b": np.array([0, counts.ABSENT])}
    table = counts.from_libraries(annotated(["g", "h"], ["g", "h"]), values)
    assert table["a"].tolist() == [5, 7] and counts.counted_in_all(table, ["a", "b"])["gene_id"].tolist() == [
        "g"
    ]


@pytest.mark.parametrize(
    "cells",
    [("1,234,567", "1,200"), ("1.234.567", "1.200"), ("1234567", "1\u00a0200"), ("1 234 567", "1200")],
)
def test_thousands_separators_that_can_mean_nothing_else(tmp_path, cells):
    content = CLEAN.replace("\t3\t", f"\t{cells[0]}\t").replace("1200", cells[1])
    assert read(tmp_path, content.encode())["s1"].tolist() == [1_234_567, 1200]


def test_a_name_is_no_track_line(tmp_path):
    assert read(tmp_path, CLEAN.replace("001", "track 1").encode())["gene_id"][1] == "track 1"


def test_a_quotation_mark_inside_a_cell_swallows_no_row(tmp_path):
    content = CLEAN.replace("naïve", '5" end').replace("001", '3" end')
    assert read(tmp_path, content.encode())["gene_id"].tolist() == ['5" end', '3" end']


def test_a_mean_length_and_a_quoted_name_after_a_space(tmp_path):
    (tmp_path / "a.csv").write_text('gene, gene_name, length, s1\ng, "a, b", 1520.37, 4\n')
    row = read_counts(locate_counts(tmp_path / "a.csv", ["s1"]), ["s1"], []).iloc[0]
    assert (row["gene_name"], row["length"], row["s1"]) == ("a, b", 1520, 4)
