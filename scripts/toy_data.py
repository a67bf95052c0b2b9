from jointchip.steps.toy_data import toy_data
from jointchip.workflow.job import run

run(toy_data, globals()["snakemake"])
