from jointchip.data.motif import find_motif
from jointchip.enrichment.motifs.methods import methods_table
from jointchip.io.fasta import Genome
from jointchip.io.motifs import read_motifs
from jointchip.io.results import write_table
from jointchip.workflow.job import Job, run
from jointchip.workflow.stored_sites import called_sites


def main(job: Job) -> None:
    settings, path = job.settings, job.input.motifs[0]
    motif = find_motif(read_motifs(path), settings["motif"], path)
    methods = called_sites(job.input.fit, settings)
    methods = {settings["model"]: methods.pop("sites"), **methods}
    write_table(
        methods_table(motif, Genome(job.input.genome[0]), methods, settings["seed"]), job.output["table"]
    )


if __name__ == "__main__":
    run(main, globals()["snakemake"])
