from jointchip.io import store
from jointchip.io.results import write_table
from jointchip.measure.measurements import JointFit
from jointchip.states import tables
from jointchip.workflow.job import Job, run


def main(job: Job) -> None:
    stored = store.load(job.input.fit)
    fit = JointFit(**stored["fit"])
    calls = tables.calls_table(stored["counts"], fit, job.settings["fdr"])
    write_table(calls, job.output["calls"])
    write_table(tables.patterns_table(fit), job.output["patterns"])
    write_table(fit.fits, job.output["fits"])
    write_table(stored["libraries"], job.output["libraries"])
    write_table(
        tables.of_interest_table(calls, fit.lines, job.settings["of_interest"]), job.output["of_interest"]
    )


if __name__ == "__main__":
    run(main, globals()["snakemake"])
