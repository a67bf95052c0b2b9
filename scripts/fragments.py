from jointchip.steps.fragments import fragments
from jointchip.workflow.job import run

run(fragments, globals()["snakemake"])
