from functools import partial

from jointchip.io.bigwig import write_bigwig
from jointchip.io.results import write_table
from jointchip.steps.fit_sites import fit_sites
from jointchip.workflow.job import run

job = globals()["snakemake"]
run(fit_sites, job, tsv=write_table, bw=partial(write_bigwig, threads=job.threads))
