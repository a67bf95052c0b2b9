from functools import partial

from jointchip.io.bigwig import write_bigwig
from jointchip.steps.coverage_track import coverage_track
from jointchip.workflow.job import run

job = globals()["snakemake"]
run(coverage_track, job, bw=partial(write_bigwig, threads=job.threads))
