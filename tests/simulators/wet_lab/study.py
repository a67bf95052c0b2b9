"""What a user would bring: a folder of files with a sheet and a config, or a bare table of counts."""

import numpy as np
import pandas as pd
import yaml

from simulators.bam import write_bam
from simulators.wet_lab.readout import count_around

READ_LENGTH = 36
FASTA_LINE = 50


class Study:
    def __init__(self, folder, genome):
        self.folder, self.genome, self.rows, self.counts = folder, genome, [], {}
        (folder / "config").mkdir(parents=True, exist_ok=True)

    @property
    def sheet(self):
        return pd.DataFrame(self.rows).fillna("")

    @property
    def table(self):
        promoters = self.genome.promoters
        genes = {"gene_id": self.gene_ids, "chrom": self.genome.chrom_of(promoters)}
        return pd.DataFrame(genes | self.counts)

    @property
    def gene_ids(self):
        return [f"gene{number}" for number in range(len(self.genome.promoters))]

    def _add(self, sample, line, antibody, file, **columns):
        self.rows.append(
            {"sample": sample, "cell_line": line, "antibody": antibody, "file": str(file), **columns}
        )

    def add_reads(self, sample, line, antibody, reads, *, paired=False, **columns):
        path = self.folder / f"{len(self.rows)}.bam"
        chrom, start = self.genome.locate(reads.start)
        length = reads.end - reads.start
        if not paired:
            start, length = np.where(reads.reverse, start + length - READ_LENGTH, start), None
        write_bam(
            path,
            self.genome.sizes,
            chrom,
            start,
            reads.reverse,
            read_length=READ_LENGTH,
            template_length=length,
        )
        self._add(sample, line, antibody, path, **columns)

    def add_array(self, sample, line, antibody, probes):
        path = self.folder / f"{len(self.rows)}.bedGraph"
        probes.to_csv(path, sep="\t", header=False, index=False)
        self._add(sample, line, antibody, path)

    def add_counts(self, sample, line, antibody, reads, width, **columns):
        self.counts[sample] = count_around(reads, self.genome.promoters, width)
        self._add(sample, line, antibody, "", **columns)

    def write_fasta(self, rng, without=()):
        path, bases = self.folder / "genome.fa", self.genome.sequence(rng)
        with path.open("wb") as file:
            for chrom, letters in zip(
                self.genome.sizes, np.split(bases, self.genome.offsets[1:-1]), strict=True
            ):
                if chrom not in without:
                    lines = np.insert(letters.reshape(-1, FASTA_LINE), FASTA_LINE, ord("\n"), axis=1)
                    file.write(f">{chrom}\n".encode() + lines.tobytes())
        return str(path)

    def write_annotation(self, gene_length, without=()):
        path, promoters = self.folder / "genes.bed", self.genome.promoters
        start = self.genome.locate(promoters)[1]
        genes = {"chrom": self.genome.chrom_of(promoters), "start": start, "end": start + gene_length}
        genes |= {"name": self.gene_ids, "score": 0, "strand": "+"}
        genes = pd.DataFrame(genes)
        genes[~genes["chrom"].isin(without)].to_csv(path, sep="\t", header=False, index=False)
        return str(path)

    def write_config(self, **config):
        self.sheet.to_csv(self.folder / "config/samples.tsv", sep="\t", index=False)
        if self.counts:
            self.table.to_csv(self.folder / "counts.tsv", sep="\t", index=False)
            config["counts"] = "counts.tsv"
        config = {"samples": "config/samples.tsv", "qc": False, **config}
        (self.folder / "config/config.yaml").write_text(yaml.safe_dump(config))
