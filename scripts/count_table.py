from jointchip.io.results import write_table
from jointchip.steps.count_table import count_table
from jointchip.workflow.job import run

run(count_table, globals()["snakemake"], tsv=write_table)
