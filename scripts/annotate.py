import numpy as np

from jointchip.assembly import check_positions
from jointchip.io import store
from jointchip.io.annotation import read_genes
from jointchip.io.fasta import Genome
from jointchip.units.genes import gc_fraction, promoters
from jointchip.workflow.job import Job, run


def main(job: Job) -> None:
    path = job.input.annotation[0]
    genes = read_genes(path)
    genes = genes.assign(length=np.maximum(genes["end"] - genes["start"], 1), gc=np.nan)
    lengths = {}
    if job.input.genome:
        genome, chroms = Genome(job.input.genome[0]), genes["chrom"].tolist()
        lengths = genome.lengths
        check_positions(chroms, genes["start"].to_numpy(), path, lengths, job.settings["fasta"])
        genes["gc"] = gc_fraction(genome.fetch(chroms, *promoters(genes)))
    store.save(job.output["genes"], genes=genes, path=path, fasta=job.settings["fasta"], lengths=lengths)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
