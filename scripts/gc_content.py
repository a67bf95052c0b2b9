from jointchip.steps.gc_content import gc_content
from jointchip.workflow.job import run

run(gc_content, globals()["snakemake"])
