from jointchip.io.results import write_table
from jointchip.steps.site_motifs import site_motifs
from jointchip.workflow.job import run

run(site_motifs, globals()["snakemake"], tsv=write_table)
