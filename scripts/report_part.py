from jointchip.steps.report_part import report_part
from jointchip.workflow.job import run

run(report_part, globals()["snakemake"])
