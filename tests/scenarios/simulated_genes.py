"""Tables of promoter counts in three lines: 30 reads where unmarked, and ten times as many more where marked."""

import numpy as np
from simulators.wet_lab import cells
from simulators.wet_lab.genome import invent
from simulators.wet_lab.molecules import pull_down
from simulators.wet_lab.study import Study

import jointchip
from scenarios.figures import Figure, accuracy, called_in, differing, none, with_status

LINES = ("alpha", "beta", "gamma")
WINDOW, BACKGROUND, CAUGHT = 2000, 0.015, 300
SPACING = 3000
UNEQUAL = {"alpha": 1, "beta": 0.5, "gamma": 2}


def promoters(rng, genes_a_chromosome=1000, spacing=SPACING, more_chromosomes=None, **shares):
    sizes = {f"chr{number}": genes_a_chromosome * spacing for number in range(1, 7)}
    sizes |= {chrom: genes * spacing for chrom, genes in (more_chromosomes or {"chrY": 100}).items()}
    genome = invent(rng, sizes, spacing, open_sd=0.25)
    targets = cells.targets_at(rng, genome.promoters, width=1500)
    return genome, cells.related_lines(rng, genome, targets, LINES, **shares)


def make_cancerous(rng, lines, spacing=SPACING):
    for line in lines.values():
        cells.make_aneuploid(rng, line, 120 * spacing)
        cells.add_amplicons(rng, line, 5 * spacing, 25 * spacing)


def counted(rng, folder, genome, lines, *, inputs=False, efficiency=None):
    study = Study(folder, genome)
    for name, line in lines.items():
        caught = CAUGHT * (efficiency[name] if efficiency else 1)
        study.add_counts(f"{name}_chip", name, "H3K4me3", pull_down(rng, line, BACKGROUND, caught), WINDOW)
        if inputs:
            study.add_counts(f"{name}_input", name, "input", pull_down(rng, line, BACKGROUND), WINDOW)
    return study


def called(study):
    genes = jointchip.call_genes(study.table, study.sheet, region="promoter")
    return genes.calls.set_index("gene_id").loc[study.gene_ids], genes.libraries


def gene_accuracy(calls, lines, least_found, comparable=slice(None)):
    """`comparable` picks the genes whose DNA all lines have: whether the others differ is a matter of words."""
    for name, line in lines.items():
        yield from accuracy(f"marked in {name}", called_in(calls, name), line.marked, least_found=0.9)
    differs = differing(line.marked for line in lines.values())
    yield from accuracy("differential", calls["differential"][comparable], differs[comparable], least_found)


def judged(study, lines, least_found):
    calls, libraries = called(study)
    yield none("libraries failed or mismatched", len(with_status(libraries, "failed", "mismatched")))
    yield from gene_accuracy(calls, lines, least_found)


def a_line_keeps_a_fifth_of_its_marks(rng, folder):
    genome, lines = promoters(rng)
    cells.keep_share(rng, lines["gamma"], 0.2)
    yield from judged(counted(rng, folder, genome, lines), lines, least_found=0.9)


def aneuploid_lines_without_inputs(rng, folder):
    genome, lines = promoters(rng)
    make_cancerous(rng, lines)
    yield from judged(counted(rng, folder, genome, lines), lines, least_found=0.7)


def aneuploid_lines_with_the_same_marks(rng, folder):
    genome, lines = promoters(rng, genes_a_chromosome=600, share_differing=0)
    make_cancerous(rng, lines)
    calls, _ = called(counted(rng, folder, genome, lines))
    yield Figure("differential genes", calls["differential"].sum(), most=3)


def unequal_pull_down_of_marks(rng, folder):
    genome, lines = promoters(rng, genes_a_chromosome=500, share_differing=0.1)
    yield from judged(counted(rng, folder, genome, lines, efficiency=UNEQUAL), lines, least_found=0.8)


def _marks_on(rng, folder, share):
    genome, lines = promoters(rng, genes_a_chromosome=600, share_marked=share, share_differing=0.01)
    calls, libraries = called(counted(rng, folder, genome, lines))
    yield none("libraries failed", len(with_status(libraries, "failed")))
    marked = np.concatenate([line.marked for line in lines.values()])
    yield from accuracy("marked", np.concatenate([called_in(calls, name) for name in lines]), marked, 0.9)
    unmarked = np.concatenate([calls[f"posterior.{name}"] < 0.5 for name in lines])
    yield Figure("unmarked: share found", unmarked[~marked].mean(), least=0.8)


def marks_on_few_genes(rng, folder):
    yield from _marks_on(rng, folder, 0.03)


def marks_on_nearly_all_genes(rng, folder):
    yield from _marks_on(rng, folder, 0.97)


def all_traits_in_a_table(rng, folder):
    """Aneuploidy, unequal pull-down, a female line, and a line that keeps a third of its marks."""
    genome, lines = promoters(rng, genes_a_chromosome=600)
    make_cancerous(rng, lines)
    lines["beta"].set_copies("chrY", 0)
    cells.keep_share(rng, lines["gamma"], 1 / 3)
    calls, libraries = called(counted(rng, folder, genome, lines, inputs=True, efficiency=UNEQUAL))
    on_y = genome.chrom_of(genome.promoters) == "chrY"
    yield none("libraries failed or mismatched", len(with_status(libraries, "failed", "mismatched")))
    yield from gene_accuracy(calls, lines, least_found=0.85, comparable=~on_y)
    yield Figure(
        "chrY marks of alpha found",
        called_in(calls, "alpha")[on_y & lines["alpha"].marked].mean(),
        least=0.85,
    )


SCENARIOS = [
    a_line_keeps_a_fifth_of_its_marks,
    aneuploid_lines_without_inputs,
    aneuploid_lines_with_the_same_marks,
    unequal_pull_down_of_marks,
    marks_on_few_genes,
    marks_on_nearly_all_genes,
    all_traits_in_a_table,
]
