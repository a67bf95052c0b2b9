from jointchip.io.tracks import write_narrow_peak
from jointchip.steps.call_sites import call_sites
from jointchip.workflow.job import run

run(call_sites, globals()["snakemake"], narrowPeak=write_narrow_peak)
