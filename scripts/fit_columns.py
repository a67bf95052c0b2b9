from jointchip.steps.fit_columns import fit_columns
from jointchip.workflow.job import run

run(fit_columns, globals()["snakemake"])
