from jointchip.enrichment.gene_sets import near_sites, of_gene_calls
from jointchip.io import store
from jointchip.measure.measurements import JointFit
from jointchip.states.tables import calls_table
from jointchip.workflow.gathering import analysed_genes
from jointchip.workflow.job import Job, run
from jointchip.workflow.stored_sites import called_sites


def main(job: Job) -> None:
    settings, universes = job.settings, []
    if job.input.genes:
        stored = store.load(job.input.genes[0])
        fit, counts = JointFit(**stored["fit"]), stored["counts"]
        calls = calls_table(counts, fit, settings["fdr"])
        universes.append(of_gene_calls(calls, fit.lines, counts["length"].to_numpy(float)))
    if job.input.sites:
        paths = zip(settings["lines"], job.input.sites, strict=True)
        sites = {line: called_sites(path, settings)["sites"] for line, path in paths}
        genes = analysed_genes(job.input.annotation[0], settings["types"])
        universes.append(near_sites(sites, genes, settings["max_distance"]))
    store.save(job.output["sets"], universes=universes)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
