"""Lanes, copies from linear amplification and other genomes: each molecule of the host counts once."""

import numpy as np
import pytest
from alignment_files import as_tuples, read
from simulators.bam import write_bam

from jointchip.chromosomes import is_foreign, is_spike_in
from jointchip.errors import InputError
from jointchip.io.alignments import read_alignments
from jointchip.reads.filtering import filter_fragments, pooled

SIZES = {"chr1": 900_000, "chr2": 500_000, "chrM": 16_000, "fly_2L": 200_000}


def molecules(random, chrom, count, copies=1):
    """Rows of chromosome, start and strand, each molecule read `copies` times on average."""
    size = SIZES[chrom] - 400
    drawn = zip(random.integers(size, size=count), random.integers(2, size=count), strict=True)
    return [(chrom, start, strand) for start, strand in drawn for _ in range(random.geometric(1 / copies))]


def written(path, rows, header=tuple(SIZES), spell=str, **options):
    chrom, start, strand = ([row[field] for row in rows] for field in range(3))
    sizes = {spell(name): SIZES[name] for name in header}
    write_bam(path, sizes, [header.index(name) for name in chrom], start, strand, **options)
    return read_alignments(path, 0)


def assert_adds_up(stats):
    dropped = sum(value for name, value in stats.items() if name.startswith("dropped_"))
    counted = stats["fragments"] + stats.get("spike_in_reads", 0)
    assert dropped + stats["second_mates"] + counted == stats["records"]


@pytest.mark.parametrize("template_length", [None, 150])
def test_lanes_give_the_fragments_of_a_merged_file(tmp_path, template_length):
    random, options = np.random.default_rng(1), {"template_length": template_length}
    one, two, small = (molecules(random, chrom, 3000, copies=3) for chrom in ("chr1", "chr2", "chrM"))
    lanes = [
        written(tmp_path / "a.bam", one[::2], ("chr1",), **options),
        written(tmp_path / "b.bam", two[::2], ("chr2",), **options),
        written(tmp_path / "c.bam", [], ("chr2", "chrM"), **options),
        written(
            tmp_path / "d.bam",
            one[1::2] + two[1::2] + small,
            ("chrM", "chr2", "chr1"),
            spell=lambda name: name[3:].replace("M", "MT"),
            **options,
        ),
    ]
    merged = written(tmp_path / "all.bam", one + two + small, ("chr1", "chr2", "chrM"), **options)
    assert pooled([merged]) is merged
    found, expected = (filter_fragments(library, None, "auto") for library in (pooled(lanes), merged))
    assert as_tuples(found) == as_tuples(expected)
    assert found.stats == expected.stats


def test_lanes_of_two_assemblies_or_without_reads_are_refused(tmp_path):
    empty = written(tmp_path / "a.bam", [])
    write_bam(tmp_path / "b.bam", {"1": 1000}, 0, [5], False)
    with pytest.raises(InputError, match=r"b\.bam.*a\.bam: these are different assemblies"):
        pooled([empty, read_alignments(tmp_path / "b.bam", 0)])
    with pytest.raises(InputError, match="no records"):
        filter_fragments(pooled([empty, empty]), None, "auto")


def write_pairs(path, random, anchor, copies, anchored_read=1):
    """Each molecule has one read at `anchor`, on either strand. Its copies end anywhere."""
    is_right = random.random(len(anchor)) < 0.5
    anchor, is_right = (np.repeat(column.astype(int), copies) for column in (anchor + 1000, is_right))
    length = random.integers(60, 400, len(anchor))
    left, reverse = anchor - (length - 1) * is_right, is_right ^ (anchored_read == 2)
    write_bam(path, {"chr1": 11_000_000}, 0, left, reverse, template_length=length)


@pytest.mark.parametrize("setting", ["auto", "drop"])
@pytest.mark.parametrize(("copies", "anchored_read"), [(1.15, 1), (5, 1), (2, 2)])
def test_linear_copies_go(tmp_path, monkeypatch, setting, copies, anchored_read):
    monkeypatch.setattr("jointchip.data.keys.PIECE", 3001)
    random, path = np.random.default_rng(2), tmp_path / "reads.bam"
    peaks = random.choice(random.integers(1e7, size=100), 2000) + random.normal(0, 80, 2000)
    anchor = np.r_[peaks, random.integers(1e7, size=8000)]
    write_pairs(path, random, anchor, random.geometric(1 / copies, len(anchor)), anchored_read)
    fragments = read(path, duplicates=setting, threads=2)
    assert f"linear amplification: copies share read {anchored_read}" in fragments.stats["duplicates"]
    assert fragments.stats["fragments"] == pytest.approx(len(anchor), rel=0.015)
    assert set(as_tuples(fragments)) < set(as_tuples(read(path)))
    assert_adds_up(fragments.stats)


@pytest.mark.parametrize("kind", ["deep", "deep, read 1 always left", "hot spots", "exonuclease"])
def test_distinct_pairs_that_share_an_end_stay(tmp_path, kind):
    random, path = np.random.default_rng(3), tmp_path / "reads.bam"
    if kind == "exonuclease":
        stops = np.repeat(random.integers(1e7, size=200), 100) + random.normal(0, 2, 20_000)
        write_pairs(path, random, np.r_[stops, random.integers(1e7, size=20_000)], 1)
    else:
        cuts = np.flatnonzero(random.random(20_000) < 0.05) if kind == "hot spots" else np.arange(20_000)
        first = random.integers(len(cuts) - 300, size=60_000)
        length = cuts[first + random.integers(40, 300, len(first))] - cuts[first]
        reverse = (random.random(len(first)) < 0.5) & ("left" not in kind)
        write_bam(path, {"chr1": 20_000}, 0, cuts[first], reverse, template_length=length)
    assert as_tuples(read(path, duplicates="drop")) == sorted(set(as_tuples(read(path))))


def test_real_pairs_are_not_linear(real_data):
    paths = [*real_data.glob("cuttag_mm10_chr1/*_rep1.bam"), *real_data.glob("k562_marks_hg19_chr1/*.bam")]
    assert [read(path, duplicates="auto").stats["duplicates"] for path in paths] == ["auto"] * 9


@pytest.mark.parametrize("place", [0, 1, 3])
def test_a_spike_in_is_counted_and_leaves_no_trace(tmp_path, monkeypatch, place):
    monkeypatch.setattr("jointchip.reads.other_genomes.PIECE", 501)
    random, header = np.random.default_rng(4), ["chr1", "chr2", "chrM"]
    host = molecules(random, "chr1", 3000, copies=2) + molecules(random, "chr2", 2000, copies=2)
    alone = filter_fragments(written(tmp_path / "host.bam", host, header), None, "auto")
    header.insert(place, "fly_2L")
    both = written(tmp_path / "both.bam", host + molecules(random, "fly_2L", 4000, copies=4), header)
    found = filter_fragments(both, None, "auto", spike_in=["fly_*"])
    assert (found.chroms, as_tuples(found)) == (alone.chroms, as_tuples(alone))
    assert alone.stats.items() - found.stats.items() == {("records", len(host))}
    assert found.stats["spike_in_reads"] == pytest.approx(4000, rel=0.02)
    assert_adds_up(found.stats)


def test_a_library_of_only_spike_in_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"1 are on the contigs of genome\.spike_in"):
        filter_fragments(written(tmp_path / "a.bam", [("chr1", 5, 0)]), None, "auto", spike_in=["chr*"])


def test_a_partial_fasta_loses_only_the_other_genome(tmp_path, caplog):
    random = np.random.default_rng(5)
    rows = [row for chrom in SIZES for row in molecules(random, chrom, 500)]
    reference = ("part.fa", {"2": SIZES["chr2"]})
    found = filter_fragments(written(tmp_path / "a.bam", rows), None, "keep", reference=reference)
    assert found.chroms == ["chr1", "chr2", "chrM"]
    assert (found.stats["dropped_not_in_fasta"], found.stats["foreign_contigs"]) == (500, "fly_2L")
    assert "500 reads on fly_2L" in caplog.text and "genome.spike_in" in caplog.text
    assert_adds_up(found.stats)


@pytest.mark.parametrize(
    ("held", "own", "foreign"),
    [
        (
            "chr20",
            "chr1 chr2A chrX chrM chrUn_gl000220 chr1_KI270706v1_random",
            "dm3_chr4 chr2L chrIV 4 chrEBV",
        ),
        ("1 X", "22 MT GL000192.1", "2L 2L_spikein NC_000913.3 chr1_mm10"),
        ("chr2L", "chr3R chr4 chrY", "mm10_chr1"),
        ("chrI", "chrXVI chrX chrM", "pombe_I chr1"),
        ("chrX", "chr1", ""),
    ],
)
def test_which_names_are_of_another_genome(held, own, foreign):
    names = np.array(f"{held} {own} {foreign}".split())
    assert names[is_foreign(names.tolist(), np.isin(names, held.split()))].tolist() == foreign.split()


def test_spike_in_patterns_mind_the_spelling():
    names = ["dm3_chr4", "X", "chrX", "phage[1]", "DM3_chr4"]
    assert is_spike_in(names, ["dm3_*", "X", "phage[1]"]).tolist() == [True, True, False, True, False]
