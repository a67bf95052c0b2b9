from jointchip.steps.index_fasta import index_fasta
from jointchip.workflow.job import run

run(index_fasta, globals()["snakemake"])
