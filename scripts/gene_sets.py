from jointchip.steps.gene_sets import gene_sets
from jointchip.workflow.job import run

run(gene_sets, globals()["snakemake"])
