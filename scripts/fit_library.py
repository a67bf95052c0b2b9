from jointchip.steps.fit_library import fit_library
from jointchip.workflow.job import run

run(fit_library, globals()["snakemake"])
