from jointchip.steps.count_library import count_library
from jointchip.workflow.job import run

run(count_library, globals()["snakemake"])
