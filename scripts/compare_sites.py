from jointchip.io import store
from jointchip.io.sources import load_line
from jointchip.measure.sites import measure
from jointchip.states.sites import compare
from jointchip.units.union import union_of
from jointchip.workflow.job import Job, run


def main(job: Job) -> None:
    union = union_of([store.load(path)["methods"]["sites"] for path in job.input.fits])
    measured = {
        line["name"]: list(measure(union.sites, load_line(line, job.input[f"sources{k}"])))
        for k, line in enumerate(job.settings["lines"])
    }
    store.save(job.output["comparison"], union=union, posteriors=compare(union, measured))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
