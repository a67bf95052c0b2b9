from jointchip.steps.refuse_target import refuse_target
from jointchip.workflow.job import run

run(refuse_target, globals()["snakemake"])
