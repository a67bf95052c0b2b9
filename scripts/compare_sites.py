from jointchip.steps.compare_sites import compare_sites
from jointchip.workflow.job import run

run(compare_sites, globals()["snakemake"])
