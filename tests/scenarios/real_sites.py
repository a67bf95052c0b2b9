"""Real alignments, and simulated reads on a real sequence."""

import shutil

import pysam
from simulators.wet_lab import cells
from simulators.wet_lab.genome import from_sequence
from simulators.wet_lab.study import Study

import jointchip
from scenarios.figures import Figure, none, refusal, sheet_of, with_status
from scenarios.simulated_sites import MB, STRONG, bound_line, chip_and_input, own_sites, site_accuracy

CTCF = "ctcf_hg19_chr22/CTCF_SE_ChIP_chr22_50k.bam"
CTCF_CONTROL = "ctcf_hg19_chr22/CTCF_SE_CTRL_chr22_50k.bam"


def split_in_two(rng, source, folder, share):
    """Two libraries with no molecule in common; the second has this share of them."""
    paths, seen = (folder / "first.bam", folder / "second.bam"), set()
    with (
        pysam.AlignmentFile(source) as reads,
        pysam.AlignmentFile(paths[0], "wb", template=reads) as first,
        pysam.AlignmentFile(paths[1], "wb", template=reads) as second,
    ):
        for read in reads:
            place = (read.reference_id, read.reference_start, read.is_reverse)
            if place not in seen:
                seen.add(place)
                (second if rng.random() < share else first).write(read)
    return [str(path) for path in paths]


def an_input_against_another_and_its_copy(folder, data):
    first, second = (
        str(data / f"tcell_H3K4me2_mm9_chr19/{stage}_input.bam") for stage in ("FLDN1", "FLDN2a")
    )
    rows = [("original", "alpha", "TF", first), ("control", "alpha", "input", second)]
    yield none("sites", len(jointchip.call_sites(sheet_of(rows, "file")).sites["alpha"]))
    rows.append(("second_copy", "alpha", "TF", str(shutil.copy(first, folder / "other.bam"))))
    yield refusal(sheet_of(rows, "file"), "original", "second_copy")


def one_library_split_into_two_lines(rng, folder, data):
    halves = split_in_two(rng, data / CTCF, folder, 0.5)
    rows = [(name, name, "CTCF", file) for name, file in zip(("alpha", "beta"), halves, strict=True)]
    calls = jointchip.call_sites(sheet_of(rows, "file")).calls
    yield Figure("sites", len(calls), least=500)
    yield none("differential sites", calls["differential"].sum())


def replicates_that_share_fragments_by_chance(data):
    files = [data / f"cuttag_mm10_chr1/H3K4me3_C_rep{number}.bam" for number in (1, 2, 3)]
    sites = jointchip.call_sites(
        sheet_of([(file.stem, "alpha", "H3K4me3", str(file)) for file in files], "file")
    )
    yield none("libraries failed", len(with_status(sites.libraries, "failed")))


def a_spike_in(data):
    source = data / "ER_fulvestrant_spikein_hg19_chr22"
    rows = [
        (name, "MCF7", "ER", str(source / f"{name}.bam"), name[:-2])
        for name in ("untreated_1", "fulvestrant_1")
    ]
    sheet = sheet_of([*rows, ("input", "MCF7", "input", str(source / "input.bam"), "")], "file", "condition")
    sites = jointchip.call_sites(sheet, spike_in="dm3_*")
    tables = [sites.calls, *sites.sites.values()]
    yield none("sites on the fly contig", sum((table["chrom"] == "dm3_chr4").sum() for table in tables))
    yield Figure("sites without the drug", len(sites.sites["MCF7 untreated"]), least=50)


def gc_bias_that_the_control_lacks(rng, folder, data):
    with pysam.FastaFile(str(data / "human_hg19_chr20/chr20.fa.gz")) as fasta:
        genome = from_sequence("chr20", fasta.fetch("chr20", 52 * MB, 62 * MB))
    line = bound_line(rng, genome, cells.binding_sites(rng, genome, 500))
    fasta = Study(folder, genome).write_fasta(rng)

    def sites(gc_fold, caught):
        study = Study(folder, genome)
        chip_and_input(rng, study, "alpha", line, caught, gc_fold=gc_fold)
        return own_sites(study, fasta=fasta)

    yield from site_accuracy("twofold", sites(2, STRONG), line, least_found=0.85)
    yield from site_accuracy("threefold", sites(3, STRONG), line, least_found=0.85)
    yield Figure("sites where there are none", len(sites(3, caught=0)), most=2)


SCENARIOS = [
    an_input_against_another_and_its_copy,
    one_library_split_into_two_lines,
    replicates_that_share_fragments_by_chance,
    a_spike_in,
    gc_bias_that_the_control_lacks,
]
