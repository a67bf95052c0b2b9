from jointchip.steps.download import download
from jointchip.workflow.job import run

run(download, globals()["snakemake"])
