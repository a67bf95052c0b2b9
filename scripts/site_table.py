from jointchip.calls import Posteriors
from jointchip.io import store
from jointchip.io.results import write_table
from jointchip.states.site_table import calls_table
from jointchip.units.union import Union
from jointchip.workflow.gathering import analysed_genes
from jointchip.workflow.job import Job, run


def main(job: Job) -> None:
    stored, settings = store.load(job.input.comparison), job.settings
    genes = analysed_genes(job.input.annotation[0], settings["types"]) if job.input.annotation else None
    union, posteriors = Union(**stored["union"]), Posteriors(**stored["posteriors"])
    write_table(
        calls_table(union, posteriors, genes, settings["model"], settings["fdr"]), job.output["calls"]
    )


if __name__ == "__main__":
    run(main, globals()["snakemake"])
