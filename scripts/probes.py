from jointchip.steps.probes import probes
from jointchip.workflow.job import run

run(probes, globals()["snakemake"])
