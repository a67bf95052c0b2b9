from jointchip.steps.quality_plot import quality_plot
from jointchip.workflow.job import run, write_text

run(quality_plot, globals()["snakemake"], svg=write_text)
