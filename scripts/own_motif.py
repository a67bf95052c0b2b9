from jointchip.io.results import write_table
from jointchip.steps.own_motif import own_motif
from jointchip.workflow.job import run

run(own_motif, globals()["snakemake"], tsv=write_table)
