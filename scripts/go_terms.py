from jointchip.io.results import write_table
from jointchip.steps.go_terms import go_terms
from jointchip.workflow.job import run

run(go_terms, globals()["snakemake"], tsv=write_table)
