from jointchip.io.results import write_table
from jointchip.steps.library_table import library_table
from jointchip.workflow.job import run

run(library_table, globals()["snakemake"], tsv=write_table)
