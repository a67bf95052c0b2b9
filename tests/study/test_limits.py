"""Each input is just past a limit of docs/limits.md. The record, fragment and motif limits are with their readers."""

import pytest
from studies import ROOT, write_study

from jointchip import limits
from jointchip.errors import InputError
from jointchip.io.alignments import read_header
from jointchip.io.annotation import read_genes
from jointchip.io.count_table import locate_counts, read_counts
from jointchip.io.intervals import read_blacklist
from jointchip.study.load import load_study


def test_the_manual_states_every_limit():
    manual = (ROOT / "docs/limits.md").read_text()
    assert [
        name for name, value in vars(limits).items() if name.isupper() and f"| {value:,} " not in manual
    ] == []


@pytest.mark.parametrize(
    ("lines", "name", "config", "cause"),
    [
        (limits.MAX_LINES + 1, "x", {}, "more than 500 cell lines"),
        (limits.MAX_SHEET_ROWS + 1, "x", {}, "limit of 10,000"),
        (1, "é" * 75, {}, "longer than 150 bytes"),
        (1, "x", {"genes": {"upstream": 1_000_001}}, "at most 1000000"),
        (1, "x", {"sites": {"window": 1001}}, "at most 1000"),
    ],
)
def test_a_study_past_a_limit(tmp_path, monkeypatch, lines, name, config, cause):
    monkeypatch.chdir(tmp_path)
    rows = [(line, f"{name}{line}", "CTCF", f"{line}.bam") for line in range(lines)]
    with pytest.raises(InputError, match=cause):
        load_study(write_study(tmp_path, rows, **config), "c.yaml", check_files=False)


def test_too_many_contigs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.sam").write_text("".join(f"@SQ\tSN:{n}\tLN:9\n" for n in range(limits.MAX_CONTIGS + 1)))
    with pytest.raises(InputError, match="1,000,001 contigs"):
        load_study(write_study(tmp_path, [("a", "x", "CTCF", "a.sam")]), "c.yaml")


@pytest.mark.parametrize("lengths", [[2**31], [2**31 - 1] * 8193])
def test_too_long_a_chromosome_or_genome(tmp_path, lengths):
    (tmp_path / "a.sam").write_text("".join(f"@SQ\tSN:{n}\tLN:{size}\n" for n, size in enumerate(lengths)))
    with pytest.raises(InputError, match="a chromosome may have"):
        read_header(tmp_path / "a.sam")


def test_too_many_genes(tmp_path):
    path = tmp_path / "genes"
    path.write_text(
        "chrom\tstart\ts\tgene_id\n" + "".join(f"1\t0\t9\t{n}\n" for n in range(limits.MAX_GENES + 1))
    )
    with pytest.raises(InputError, match="1,000,001 genes"):
        read_genes(path)
    with pytest.raises(InputError, match="1,000,001 genes"):
        read_counts(locate_counts(path, ["s"]), ["s"], [])


@pytest.mark.parametrize(
    ("end", "width", "cause"), [(2**31, 1, "to 2,147,483,647"), (9, limits.MAX_TEXT_LINE, "line is longer")]
)
def test_too_large_a_coordinate_or_line(tmp_path, end, width, cause):
    (tmp_path / "b.bed").write_text(f"1\t0\t5\n1\t0\t{end}\t{'x' * width}\n")
    with pytest.raises(InputError, match=cause):
        read_blacklist(tmp_path / "b.bed")
