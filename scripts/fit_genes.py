from jointchip.io import store
from jointchip.measure.genes import fit_genes, gene_data
from jointchip.states.tables import libraries_table
from jointchip.workflow.gathering import gather_counts
from jointchip.workflow.job import Job, run


def main(job: Job) -> None:
    settings = job.settings
    counts, stats = gather_counts(job.input, settings)
    fit = fit_genes(gene_data(counts, settings["design"], settings), settings["model"])
    rows = [
        {"sample": sample, "cell_line": line, **stats.get(sample, {})}
        for sample, line in zip(settings["samples"], settings["cell_lines"], strict=True)
    ]
    store.save(job.output["fit"], counts=counts, fit=fit, libraries=libraries_table(counts, fit, rows))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
