import pandas as pd

from jointchip.enrichment.go.annotation import load_go
from jointchip.enrichment.go.enrichment import go_enrichment
from jointchip.io import store
from jointchip.io.results import write_table
from jointchip.workflow.job import Job, run


def main(job: Job) -> None:
    files, tables = job.input, []
    for universe in store.load(files.sets)["universes"]:
        genes = universe["genes"]
        terms = load_go(genes, files.ontology[0], files.annotations[0], job.settings["taxon"], *files.id_map)
        tables.append(go_enrichment(terms, universe["sets"], genes["length"].to_numpy(float)))
    write_table(pd.concat(tables).sort_values("pvalue", kind="stable"), job.output["table"])


if __name__ == "__main__":
    run(main, globals()["snakemake"])
