"""Joins the ontology, the annotations and an id map into the terms of the analysed genes."""

import logging
from pathlib import Path

import pandas as pd
import polars as pl

from jointchip.enrichment.go.matching import match_genes
from jointchip.enrichment.go.terms import GeneTerms, links, propagate
from jointchip.errors import InputError
from jointchip.io.go_annotations import read_annotations, read_id_map
from jointchip.io.ontology import read_ontology
from jointchip.units.gene_ids import LEAST_MATCHED

log = logging.getLogger(__name__)


def load_go(
    genes: pd.DataFrame,
    ontology: str | Path,
    annotations: str | Path,
    taxon: int | str | None = None,
    id_map: str | Path | None = None,
) -> GeneTerms:
    """The terms of the analysed `genes`, a table with gene_id and gene_name."""
    graph = read_ontology(ontology)
    entries = read_annotations(annotations, graph, taxon)
    ids = [str(gene) for gene in genes["gene_id"]]
    names = [
        gene if pd.isna(name) or name == "" else str(name)
        for gene, name in zip(ids, genes["gene_name"], strict=True)
    ]
    pairs = match_genes(
        [ids, names],
        [entries["id"].to_list(), entries["symbol"].to_list()],
        entries["synonyms"].to_list(),
        read_id_map(id_map) if id_map else [],
    )
    matched = len({gene for _, gene in pairs})
    # A short annotation is sound if its own genes are found.
    if ids and matched < LEAST_MATCHED * min(len(ids), entries.height):
        ours, theirs = (
            " or ".join(repr(name) for name in dict.fromkeys(example) if name)
            for example in ((ids[0], names[0]), entries.row(0)[:2])
        )
        remedy = f"Check that {id_map} has" if id_map else "Set go.id_map to a table that has"
        raise InputError(
            f"{annotations}: only {matched:,} of {len(ids):,} analysed genes are in it. They have ids like {ours}, "
            f"and it has ids like {theirs}. {remedy} both kinds, and check the species."
        )
    share = matched / max(len(ids), 1)
    log.info(f"{annotations}: {matched:,} of {len(ids):,} analysed genes ({share:.1%}) have a GO term.")

    count = len(graph.terms)
    positions = pl.DataFrame(
        [(term, at) for term, current in graph.positions.items() for at in current],
        ["term", "at"],
        orient="row",
    )
    stated = (
        entries.select("term")
        .with_row_index()
        .explode("term")
        .join(positions, on="term")
        .select("at", "index")
        .to_numpy()
    )
    direct = links(stated, (count, entries.height)) @ links(pairs, (entries.height, len(ids)))
    return GeneTerms(
        pd.Series(names, dtype=object).to_numpy(),
        pd.DataFrame(graph.terms, columns=["term_id", "term_name", "namespace"]),
        propagate(direct, links(graph.edges, (count, count))),
    )
