"""Makes the genome's sequence quick to look up."""

from pathlib import Path

from jointchip.io import fasta as fasta_files


def index_fasta(fasta: str, output: dict[str, Path]) -> None:
    fasta_files.index_fasta(fasta, output["folder"])
