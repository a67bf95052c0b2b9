"""A factor's 500 sites in 10 Mb, with a median of 25 fragments (8 where weak) over 0.007 a base."""

import numpy as np
from simulators.wet_lab import cells
from simulators.wet_lab.genome import invent
from simulators.wet_lab.molecules import Molecules, pull_down
from simulators.wet_lab.readout import copy_linearly, hybridise, sequence_after_pcr
from simulators.wet_lab.study import Study

import jointchip
from scenarios.figures import (
    MOST_FALSE,
    Figure,
    called_in,
    differing,
    holds,
    none,
    note_of,
    refusal,
    with_status,
)

BACKGROUND, STRONG, WEAK = 0.007, 25, 8
NEAR = 200  # a summit this close to a site has found it
MB = 1_000_000


def factor(rng, megabases=10, sites=500, more_chromosomes=None, **openness):
    sizes = {"chr1": megabases * MB // 2, "chr2": megabases * MB // 2} | (more_chromosomes or {})
    genome = invent(rng, sizes, **openness)
    return genome, cells.binding_sites(rng, genome, sites)


def bound_line(rng, genome, targets):
    return cells.grow(rng, genome, targets, marked=True)


def chip_and_input(rng, study, name, line, caught=STRONG, *, depth=1.0, input_depth=1.0, gc_fold=1.0):
    chip = pull_down(rng, line, depth * BACKGROUND, depth * caught, gc_fold)
    study.add_reads(f"{name}_chip", name, "TF", chip)
    if input_depth:
        study.add_reads(f"{name}_input", name, "input", pull_down(rng, line, input_depth * BACKGROUND))


def site_accuracy(name, calls, line, least_found, true=None):
    """`true` picks the line's targets that should be called; by default those that it binds."""
    centres = line.targets.centres[line.marked if true is None else true]
    near = np.abs(line.genome.positions(calls["chrom"], calls["summit"])[:, None] - centres) <= NEAR
    yield Figure(f"{name}: false share", (~near.any(axis=1)).sum() / max(len(calls), 1), most=MOST_FALSE)
    yield Figure(f"{name}: share found", near.any(axis=0).mean(), least=least_found)


def difference_accuracy(calls, lines, least_found):
    differs = differing(line.marked for line in lines.values())
    return site_accuracy(
        "differential", calls[calls["differential"]], next(iter(lines.values())), least_found, differs
    )


def own_sites(study, **options):
    return jointchip.call_sites(study.sheet, **options).sites["alpha"]


def _keeping(rng, folder, share, input_depth):
    genome, targets = factor(rng)
    study, lines = (
        Study(folder, genome),
        {name: bound_line(rng, genome, targets) for name in ("alpha", "beta")},
    )
    cells.keep_share(rng, lines["beta"], share)
    for name, line in lines.items():
        chip_and_input(rng, study, name, line, input_depth=input_depth)
    sites = jointchip.call_sites(study.sheet)
    yield none("libraries failed", len(with_status(sites.libraries, "failed")))
    yield from difference_accuracy(sites.calls, lines, least_found=0.5)


def a_line_keeps_few_sites(rng, folder):
    yield from _keeping(rng, folder, 0.04, input_depth=1)


def a_line_without_controls_keeps_few_sites(rng, folder):
    yield from _keeping(rng, folder, 0.12, input_depth=0)


def _lanes(rng, folder, reads_per_molecule):
    genome, targets = factor(rng)
    line, read_at_all = bound_line(rng, genome, targets), 1 - np.exp(-reads_per_molecule)
    molecules = pull_down(rng, line, BACKGROUND / read_at_all, WEAK / read_at_all)
    lanes = sequence_after_pcr(rng, molecules, reads_per_molecule, lanes=2)
    study, merged = Study(folder / "lanes", genome), Study(folder / "merged", genome)
    for lane in lanes:
        study.add_reads("chip", "alpha", "TF", lane)
    merged.add_reads("chip", "alpha", "TF", Molecules.pooled(lanes))
    sites = own_sites(study)
    yield holds("the same sites as from one merged file", sites.equals(own_sites(merged)))
    yield from site_accuracy("sites", sites, line, least_found=0.4)
    yield refusal(study.sheet.assign(sample=["first_lane", "second_lane"]), "first_lane", "second_lane")


def lanes_with_a_fifth_duplicates(rng, folder):
    yield from _lanes(rng, folder, reads_per_molecule=0.5)


def lanes_with_over_half_duplicates(rng, folder):
    yield from _lanes(rng, folder, reads_per_molecule=2)


def linear_amplification(rng, folder):
    genome, targets = factor(rng, sites=250)
    study, line = Study(folder, genome), bound_line(rng, genome, targets)
    study.add_reads(
        "chip", "alpha", "TF", copy_linearly(rng, pull_down(rng, line, 0.002, 30), 4), paired=True
    )
    study.add_reads("igg", "alpha", "IgG", copy_linearly(rng, pull_down(rng, line, 0.00075), 4), paired=True)
    yield from site_accuracy("sites", own_sites(study), line, least_found=0.9)


def identical_lines_with_pcr_copies_kept(rng, folder):
    genome, targets = factor(rng, megabases=20, sites=1500)
    study, line = Study(folder, genome), bound_line(rng, genome, targets)
    for name in ("alpha", "beta", "gamma"):
        (reads,) = sequence_after_pcr(rng, pull_down(rng, line, BACKGROUND, STRONG / 2), reads_per_molecule=4)
        study.add_reads(name, name, "TF", reads)
    calls = jointchip.call_sites(study.sheet, duplicates="keep").calls
    yield none("differential sites", calls["differential"].sum())
    yield from site_accuracy("bound in alpha", calls[called_in(calls, "alpha")], line, least_found=0.75)


def an_array_with_gc_bias(rng, folder):
    genome, targets = factor(rng, megabases=4, sites=300)
    study, line = Study(folder, genome), bound_line(rng, genome, targets)
    fasta = study.write_fasta(rng)
    study.add_array("array", "alpha", "TF", hybridise(rng, line, enrichment=3, gc_slope=0.3))
    yield from site_accuracy("sites", own_sites(study, fasta=fasta), line, least_found=0.6)
    empty = Study(folder / "empty", genome)
    empty.add_array("array", "alpha", "TF", hybridise(rng, line, enrichment=0, gc_slope=0.3))
    yield Figure("sites where there are none", len(own_sites(empty, fasta=fasta)), most=2)


def _uneven(rng, folder, input_depth):
    genome, targets = factor(rng, megabases=30, sites=1500, open_over=300, open_sd=0.5)
    study, line = Study(folder, genome), bound_line(rng, genome, targets)
    chip_and_input(rng, study, "alpha", line, WEAK, input_depth=input_depth)
    yield from site_accuracy("sites", own_sites(study), line, least_found=0.1)


def uneven_background_with_a_shallow_control(rng, folder):
    yield from _uneven(rng, folder, input_depth=0.1)


def uneven_background_without_a_control(rng, folder):
    yield from _uneven(rng, folder, input_depth=0)


def six_lines_share_an_uneven_background(rng, folder):
    genome, targets = factor(rng, megabases=16, sites=800, open_over=300, open_sd=0.5)
    study, line = Study(folder, genome), bound_line(rng, genome, targets)
    for name in ("alpha", "beta", "gamma", "delta", "epsilon", "zeta"):
        chip_and_input(rng, study, name, bound_line(rng, genome, targets), WEAK, input_depth=0.1)
    calls = jointchip.call_sites(study.sheet).calls
    yield from site_accuracy("bound in alpha", calls[called_in(calls, "alpha")], line, least_found=0.3)


def _sharing_strong_sites(rng, genome, targets):
    """A line that binds nearly all of the strong sites, and few of the weakest."""
    return cells.grow(rng, genome, targets, rng.random(len(targets)) < 1 / (1 + (0.6 / targets.level) ** 4))


def a_shallow_line_that_shares_weak_sites_less(rng, folder):
    genome, targets = factor(rng, megabases=30, sites=1500)
    targets.level **= 1.5  # real sites range from a few reads to hundreds
    study, shallow = Study(folder, genome), _sharing_strong_sites(rng, genome, targets)
    chip_and_input(rng, study, "alpha", bound_line(rng, genome, targets))
    chip_and_input(rng, study, "beta", shallow, depth=1 / 6)
    calls = jointchip.call_sites(study.sheet).calls
    yield from site_accuracy(
        "bound in the shallow line", calls[called_in(calls, "beta")], shallow, least_found=0.6
    )


def a_contig_that_the_fasta_lacks(rng, folder):
    genome, targets = factor(rng, megabases=4, sites=300, more_chromosomes={"fly_2L": MB})
    study, line = Study(folder, genome), bound_line(rng, genome, targets)
    chip_and_input(rng, study, "alpha", line)
    sites = own_sites(study, fasta=study.write_fasta(rng, without=["fly_2L"]))
    yield none("sites on that contig", (sites["chrom"] == "fly_2L").sum())
    in_host = genome.chrom_of(targets.centres) != "fly_2L"
    yield from site_accuracy("sites", sites, line, least_found=0.9, true=in_host)


def broad_signal_under_an_unknown_name(rng, folder):
    genome = invent(rng, {"chr1": 6 * MB})
    bodies = cells.targets_at(rng, genome.promoters + 4000, width=8000)
    study = Study(folder, genome)
    chip_and_input(
        rng, study, "alpha", cells.grow(rng, genome, bodies, rng.random(len(bodies)) < 1 / 3), caught=390
    )
    libraries = jointchip.call_sites(study.sheet).libraries
    yield holds("the note names the setting `analysis`", "analysis" in note_of(libraries, "alpha_chip"))


def unequal_pull_down_of_a_factor(rng, folder):
    genome, targets = factor(rng)
    study, line = Study(folder, genome), bound_line(rng, genome, targets)
    chip_and_input(rng, study, "alpha", line, caught=2 * STRONG)
    chip_and_input(rng, study, "beta", line, caught=STRONG / 2)
    yield Figure("differential sites", jointchip.call_sites(study.sheet).calls["differential"].sum(), most=1)


def amplicons_and_an_organelle(rng, folder):
    genome, targets = factor(rng, more_chromosomes={"chrM": 20_000})
    study, line = Study(folder, genome), bound_line(rng, genome, targets)
    cells.add_amplicons(rng, line, 50_000, 250_000)
    line.set_copies("chrM", 150)
    line.occupancy[genome.chrom_of(targets.centres) == "chrM"] = 0
    chip_and_input(rng, study, "alpha", line)
    sites = own_sites(study)
    yield Figure("sites on the organelle", (sites["chrom"] == "chrM").sum(), most=2)
    yield from site_accuracy("sites", sites, line, least_found=0.9)


def a_control_with_a_hundredth_of_the_reads(rng, folder):
    genome, targets = factor(rng)
    study, line = Study(folder, genome), bound_line(rng, genome, targets)
    chip_and_input(rng, study, "alpha", line, input_depth=0.01)
    yield from site_accuracy("sites", own_sites(study), line, least_found=0.9)


def all_traits_in_sites(rng, folder):
    """Uneven background, aneuploidy, GC bias, lanes with PCR copies, unequal depth, a spike-in and a knockout."""
    genome, targets = factor(rng, sites=800, more_chromosomes={"dm3_chr4": MB}, open_over=300, open_sd=0.3)
    study, in_host = Study(folder, genome), genome.chrom_of(targets.centres) != "dm3_chr4"
    lines = {"alpha": bound_line(rng, genome, targets), "beta": _sharing_strong_sites(rng, genome, targets)}
    lines["knockout"] = cells.grow(rng, genome, targets, ~in_host)
    for (name, line), depth, gc_fold in zip(lines.items(), (1.5, 0.8, 1), (2, 0.7, 1.5), strict=True):
        cells.make_aneuploid(rng, line, MB)
        molecules = pull_down(rng, line, depth * BACKGROUND, depth * STRONG, gc_fold)
        for lane in sequence_after_pcr(rng, molecules, reads_per_molecule=1, lanes=2):
            study.add_reads(f"{name}_chip", name, "TF", lane, depleted="yes" if name == "knockout" else "")
        study.add_reads(f"{name}_input", name, "input", pull_down(rng, line, BACKGROUND))
    calls = jointchip.call_sites(study.sheet, fasta=study.write_fasta(rng), spike_in="dm3_*").calls
    yield none("sites on the spike-in", (calls["chrom"] == "dm3_chr4").sum())
    yield none("sites bound in the knockout", called_in(calls, "knockout").sum())
    for name in ("alpha", "beta"):
        true = lines[name].marked & in_host
        yield from site_accuracy(f"bound in {name}", calls[called_in(calls, name)], lines[name], 0.75, true)
    yield from site_accuracy("differential", calls[calls["differential"]], lines["alpha"], 0.75, in_host)


SCENARIOS = [
    a_line_keeps_few_sites,
    a_line_without_controls_keeps_few_sites,
    lanes_with_a_fifth_duplicates,
    lanes_with_over_half_duplicates,
    linear_amplification,
    identical_lines_with_pcr_copies_kept,
    an_array_with_gc_bias,
    uneven_background_with_a_shallow_control,
    uneven_background_without_a_control,
    six_lines_share_an_uneven_background,
    a_shallow_line_that_shares_weak_sites_less,
    a_contig_that_the_fasta_lacks,
    broad_signal_under_an_unknown_name,
    unequal_pull_down_of_a_factor,
    amplicons_and_an_organelle,
    a_control_with_a_hundredth_of_the_reads,
    all_traits_in_sites,
]
