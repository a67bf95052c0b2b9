from jointchip.steps.annotate import annotate
from jointchip.workflow.job import run

run(annotate, globals()["snakemake"])
