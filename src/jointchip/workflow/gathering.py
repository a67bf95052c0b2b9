"""Reads the counts and genes that a job was given."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from jointchip.io import store
from jointchip.io.count_table import locate_counts, read_counts
from jointchip.measure import count_table as counts
from jointchip.units import genes as regions


def gather_counts(inputs: Any, settings: Mapping[str, Any]) -> tuple[pd.DataFrame, dict[str, dict[str, Any]]]:
    """The table of genes and samples, and the read statistics of the samples that were counted here."""
    counted = [sample for sample in settings["samples"] if sample not in settings["from_table"]]
    libraries = {sample: store.load(path) for sample, path in zip(counted, inputs.libraries, strict=True)}
    table = None
    if inputs.annotation:
        annotation = store.load(inputs.annotation[0])
        genes = regions.of_types(
            annotation["genes"], settings["types"] if counted else "all", annotation["path"]
        )
        table = counts.from_libraries(
            genes, {sample: library["counts"] for sample, library in libraries.items()}
        )
    if inputs.table:
        given = locate_counts(inputs.table[0], settings["from_table"])
        table = counts.from_table(
            read_counts(given, settings["from_table"], settings["covariates"] or []), given.path, table
        )
    assert table is not None
    order = [*table.columns.drop(settings["samples"]), *settings["samples"]]
    return table[order], {sample: library["stats"] for sample, library in libraries.items()}


def analysed_genes(path: str, types: list[str]) -> pd.DataFrame:
    annotation = store.load(path)
    return regions.of_types(annotation["genes"], types, annotation["path"])
