from jointchip.io.results import write_table
from jointchip.steps.promoter_motifs import promoter_motifs
from jointchip.workflow.job import run

run(promoter_motifs, globals()["snakemake"], tsv=write_table)
