from jointchip.io import store
from jointchip.io.fragments import load_fragments
from jointchip.measure.gene_counts import count_genes
from jointchip.workflow.job import Job, run


def main(job: Job) -> None:
    fragments = load_fragments(job.input.fragments)
    counts = count_genes(fragments, store.load(job.input.annotation[0]), job.settings)
    store.save(job.output["counts"], counts=counts, stats=fragments.stats)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
