"""What only the workflow shows: genes from reads, the analysis that a name selects, and the summary."""

import re

import pandas as pd
from simulators.wet_lab import cells
from simulators.wet_lab.molecules import pull_down
from simulators.wet_lab.readout import sequence_after_pcr
from simulators.wet_lab.study import Study
from studies import snakemake, table, write_study

from scenarios.figures import Figure, accuracy, called_in, holds, none, with_status
from scenarios.real_sites import CTCF, CTCF_CONTROL, split_in_two
from scenarios.simulated_genes import (
    BACKGROUND,
    CAUGHT,
    UNEQUAL,
    WINDOW,
    gene_accuracy,
    make_cancerous,
    promoters,
)

SPACING, GENE_LENGTH = 12_000, 4000
BROAD_TARGETS = ("Pol II S2P", "macroH2A1", "CENP-A")


def _summary(folder):
    """Runs the workflow, and returns what it prints after its last job."""
    return snakemake(folder, "report", "results/libraries.tsv", cores=1).rpartition("(100%) done")[2].strip()


def _gene_calls(study, antibody):
    return table(study.folder / f"results/genes/{antibody}/calls.tsv").set_index("gene_id")


def all_traits_in_genes_from_reads(rng, folder):
    """Aneuploidy without inputs, GC bias, lanes, unequal pull-down, a female line, a line that keeps a third of its
    marks, and a contig that the FASTA lacks. Broad targets in the same study have no `analysis` set."""
    genome, lines = promoters(rng, 150, SPACING, {"chrY": 60, "fly_2L": 60})
    make_cancerous(rng, lines, SPACING)
    lines["beta"].set_copies("chrY", 0)
    cells.keep_share(rng, lines["gamma"], 1 / 3)
    study = Study(folder, genome)
    for (name, line), gc_fold in zip(lines.items(), (2, 1, 0.6), strict=True):
        molecules = pull_down(rng, line, BACKGROUND, CAUGHT * UNEQUAL[name], gc_fold)
        for lane in sequence_after_pcr(rng, molecules, reads_per_molecule=1.5, lanes=2):
            study.add_reads(f"{name}_chip", name, "H3K4me3", lane)
    bodies = cells.targets_at(rng, genome.promoters + GENE_LENGTH // 2, GENE_LENGTH)
    broad = cells.grow(rng, genome, bodies, rng.random(len(bodies)) < 1 / 3)
    for number, antibody in enumerate(BROAD_TARGETS):
        study.add_reads(f"broad_{number}", "alpha", antibody, pull_down(rng, broad, 0.005, caught=140))
    fasta = study.write_fasta(rng, without=["fly_2L"])
    study.write_config(
        genome={"fasta": fasta, "annotation": study.write_annotation(GENE_LENGTH, without=["fly_2L"])},
        antibodies={"H3K4me3": {"genes": {"region": "promoter"}}},
    )
    summary, libraries = _summary(folder), table(folder / "results/libraries.tsv")
    yield holds("the contig is named", "fly_2L" in summary)
    yield none("libraries failed or mismatched", len(with_status(libraries, "failed", "mismatched")))

    chrom = genome.chrom_of(genome.promoters)
    in_host = chrom != "fly_2L"
    for line in (*lines.values(), broad):
        line.set_copies("fly_2L", 0)  # it has no genes to find
    calls = _gene_calls(study, "H3K4me3").reindex(study.gene_ids)
    yield from gene_accuracy(calls, lines, least_found=0.8, comparable=in_host & (chrom != "chrY"))
    on_y = (chrom == "chrY") & lines["alpha"].marked
    yield Figure("chrY marks of alpha found", called_in(calls, "alpha")[on_y].mean(), least=0.85)
    for antibody in BROAD_TARGETS:
        calls = _gene_calls(study, antibody).reindex(study.gene_ids)
        yield from accuracy(antibody, called_in(calls, "alpha"), broad.marked, least_found=0.9)


def the_summary_names_what_needs_attention(rng, folder):
    """One mark has two replicates swapped; of another, no library shows any signal."""
    genome, lines = promoters(rng, genes_a_chromosome=300, share_differing=0.2)
    study = Study(folder, genome)
    for sample, label, source in (
        ("first", "alpha", "alpha"),
        ("second", "alpha", "alpha"),
        ("swapped_one", "alpha", "beta"),
        ("third", "beta", "beta"),
        ("fourth", "beta", "beta"),
        ("swapped_two", "beta", "alpha"),
    ):
        study.add_counts(sample, label, "H3K4me3", pull_down(rng, lines[source], BACKGROUND, CAUGHT), WINDOW)
    study.add_counts("no_signal", "gamma", "H3K27ac", pull_down(rng, lines["gamma"], BACKGROUND), WINDOW)
    study.write_config(genes={"region": "promoter"})
    summary, libraries = _summary(folder), table(folder / "results/libraries.tsv")
    mismatched = sorted(with_status(libraries, "mismatched")["sample"])
    yield holds("the swapped two are mismatched", mismatched == ["swapped_one", "swapped_two"])
    opening = summary.partition("genes were analysed")[0]
    yield holds("the summary opens with them", "swapped_one" in opening and "swapped_two" in opening)
    yield holds(
        "the library without signal fails", list(with_status(libraries, "failed")["sample"]) == ["no_signal"]
    )
    yield holds("the summary names it, and `depleted`", "no_signal" in summary and "depleted" in summary)
    yield none("posteriors of the empty line", _gene_calls(study, "H3K27ac")["posterior.gamma"].notna().sum())


def the_summary_and_the_tables_agree(rng, folder, data):
    deep, shallow = split_in_two(rng, data / CTCF, folder, 1 / 7)
    rows = [("deep", "deep", "CTCF", deep, "control"), ("shallow", "shallow", "CTCF", shallow, "control")]
    write_study(folder, [*rows, ("control", "", "input", data / CTCF_CONTROL)])
    summary, calls = _summary(folder), table(folder / "results/sites/CTCF/calls.tsv")
    stated = {int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", summary)}
    bound = {called_in(calls, line).sum() for line in ("deep", "shallow")}
    yield holds("the summary gives the numbers of calls.tsv", bound <= stated)
    peaks = pd.read_csv(folder / "results/sites/CTCF/deep/sites.narrowPeak", sep="\t", header=None)
    strongest = peaks[8].nlargest(len(peaks) // 2)
    yield Figure("most of the strong sites with one q-value", strongest.value_counts().max(), most=2)


SCENARIOS = [
    all_traits_in_genes_from_reads,
    the_summary_names_what_needs_attention,
    the_summary_and_the_tables_agree,
]
