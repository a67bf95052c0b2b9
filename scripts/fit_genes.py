from jointchip.steps.fit_genes import fit_genes
from jointchip.workflow.job import run

run(fit_genes, globals()["snakemake"])
