"""GO enrichment in the user's own lists of genes."""

import os
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from jointchip.api.inputs import FilePath, checked_options, workspace
from jointchip.enrichment.gene_sets import GeneSets
from jointchip.errors import InputError
from jointchip.steps.go_terms import go_terms


def _names(genes: Iterable[str], what: str) -> pd.Series:
    if isinstance(genes, str | os.PathLike | pd.DataFrame):
        raise InputError(f"{what} is a {type(genes).__name__}. Give a list of gene ids or names.")
    names = pd.Series(list(genes)).convert_dtypes()  # Entrez ids stay whole
    if names.hasnans:
        raise InputError(f"{what} has a missing value. Remove it.")
    return names.astype(str).str.strip()


def _universe_table(universe: Iterable[str] | pd.DataFrame) -> pd.DataFrame:
    if not isinstance(universe, pd.DataFrame):
        universe = pd.DataFrame({"gene_id": _names(universe, "universe")})
    if "gene_id" not in universe:
        universe = universe.reset_index(allow_duplicates=True)
    if "gene_id" not in universe or universe.empty:
        raise InputError(
            "universe has no genes in 'gene_id'. Give all the genes that could have been chosen."
        )
    table = universe.assign(gene_id=_names(universe["gene_id"], "universe").to_numpy())
    if "length" in table and table["length"].dtype.kind not in "iuf":
        raise InputError("universe: 'length' is not a column of numbers. Convert or remove it.")
    return table.assign(gene_name=table.get("gene_name", table["gene_id"])).drop_duplicates("gene_id")


def _members(genes: Iterable[str], what: str, universe: pd.DataFrame) -> np.ndarray:
    names = _names(genes, what)
    symbols = names[~names.isin(universe["gene_id"])]
    if len(unknown := symbols[~symbols.isin(universe["gene_name"])]):
        raise InputError(
            f"{what}: {len(unknown)} of {len(names)}, such as '{unknown.iloc[0]}', are not in the universe. "
            "Add them there or remove them."
        )
    return (universe["gene_id"].isin(names) | universe["gene_name"].isin(symbols)).to_numpy()


def go_enrichment(
    genes: Iterable[str] | Mapping[str, Iterable[str]],
    universe: Iterable[str] | pd.DataFrame,
    ontology: FilePath,
    annotations: FilePath,
    *,
    taxon: int | None = None,
    id_map: FilePath | None = None,
) -> pd.DataFrame:
    """The GO terms that are enriched among `genes`, best first, as in the workflow's `enrichment.tsv`.

    `genes` is a list of ids or names, or a dict of such lists. `universe` lists every gene that could have
    been chosen. As a frame it has `gene_id`, and may have `gene_name` and `length`; with `length`, the test
    allows for longer genes being chosen more often. The other arguments are the config's `go` keys.
    """
    files = {"ontology": ontology, "annotations": annotations, "taxon": taxon, "id_map": id_map}
    go, table = checked_options(go=files).go, _universe_table(universe)
    assert go
    lists = genes if isinstance(genes, Mapping) else {"genes": genes}
    sets = {str(name): _members(own, str(name), table) for name, own in lists.items()}
    length = table["length"].to_numpy(float, na_value=np.nan) if "length" in table else np.ones(len(table))
    with workspace():
        return go_terms([GeneSets(table.assign(length=length), sets)], *go)
