from jointchip.steps.check_replicates import check_replicates
from jointchip.workflow.job import run

run(check_replicates, globals()["snakemake"])
