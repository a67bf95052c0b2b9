"""GO enrichment: false alarms on sets drawn by length.

    python benchmarks/go_null.py go.obo gene2go.tsv genes.tsv

The annotation has the columns symbol and go_id; the gene table has symbol, gene_type and length.
"""

import argparse

import numpy as np
import pandas as pd

from jointchip.enrichment.go.annotation import gene_terms
from jointchip.enrichment.go.enrichment import go_enrichment
from jointchip.io.go_annotations import read_go

SET_SIZES, FDR = (50, 500, 3000), 0.05


def draw(rng: np.random.Generator, length: np.ndarray, count: int) -> np.ndarray:
    in_set = np.zeros(len(length), dtype=bool)
    in_set[rng.choice(len(length), count, replace=False, p=length / length.sum())] = True
    return in_set


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("ontology", "annotations", "genes"):
        parser.add_argument(name)
    parser.add_argument("--trials", type=int, default=100)
    options = parser.parse_args()
    genes = pd.read_csv(options.genes, sep="\t").query("gene_type == 'protein_coding' and length > 0")
    genes = genes.rename(columns={"symbol": "gene_name"})
    rng, length = np.random.default_rng(1), genes["length"].to_numpy(float)
    terms = gene_terms(genes, read_go(options.ontology, options.annotations))
    for size in SET_SIZES:
        sets = {str(trial): draw(rng, length, size) for trial in range(options.trials)}
        for name, exposure in (("corrected", length), ("uncorrected", None)):
            table = go_enrichment(terms, sets, exposure)
            alarms = table["gene_set"][table["qvalue"] <= FDR].nunique()
            print(f"{size} genes, {name}: a significant term in {alarms} of {len(sets)} sets", flush=True)


if __name__ == "__main__":
    main()
