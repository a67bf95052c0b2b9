"""A user's table of counts: a row's id or place, then samples, covariates and `gene_name` in any order."""

import dataclasses
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
import polars as pl

from jointchip.errors import InputError
from jointchip.io import cells
from jointchip.io.intervals import coordinates
from jointchip.io.results import unguarded
from jointchip.io.tables import LINE, Source, Table, key, locate
from jointchip.limits import MAX_GENES, MAX_REGIONS

# HTSeq and STAR list the reads outside genes as if they were genes.
_SUMMARY_ROW = r"^(__|N_(unmapped|multimapping|noFeature|ambiguous)$)"
_TEXT_COLUMNS = {"gene_name": ("gene_name", "symbol"), "chrom": ("chrom", "chr", "chromosome", "seqnames")}
_EDGES = {"start": ("start", "chromstart"), "end": ("end", "chromend", "stop")}


def _as_sample(cell: str) -> str:
    # featureCounts names a column by its alignment file's path.
    return PurePosixPath(cell).stem if re.search(r"\.(bam|sam|cram)$", cell) else cell


def locate_counts(source: Source, samples: Sequence[str]) -> Table:
    """The table whose header names at least one of `samples`. Their columns get their exact names."""

    def names(row: Sequence[str]) -> list[str]:
        return [cell if cell in samples else _as_sample(cell) for cell in unguarded(pl.Series(row))]

    wanted = {key(sample) for sample in samples}
    table = locate(
        source,
        f"a header with the sheet's sample names, such as '{samples[0]}'",
        is_header=lambda row: (
            len(row) > 1 and not row[0].startswith("# ") and not wanted.isdisjoint(map(key, names(row)))
        ),
    )
    header = names(table.header)
    if len(table.first_row) == len(header) + 1 and table.separator != ",":  # R gives its row names no header
        header.insert(0, "")
    table = dataclasses.replace(table, header=header)
    owners: dict[int, str] = {}
    for sample in samples:
        # A column that bears one sample's very name is never taken for another's, spelt nearly alike.
        at = table.column(sample)
        if at is None or (header[at] != sample and header[at] in samples):
            continue
        if (other := owners.setdefault(at, sample)) != sample:
            raise InputError(
                f"{table.place()}: column '{header[at]}' could be sample '{other}' or '{sample}'. "
                "Spell it as in the sheet."
            )
    return dataclasses.replace(table, header=[owners.get(at, cell) for at, cell in enumerate(header)])


def place_columns(table: Table) -> dict[str, int] | None:
    """Where `chrom`, `start` and `end` are, if the table has all three."""
    aliases = {"chrom": _TEXT_COLUMNS["chrom"], **_EDGES}
    found = {name: at for name, names in aliases.items() if (at := table.column(*names)) is not None}
    return found if len(found) == len(aliases) else None


def names_rows_by_place(table: Table) -> bool:
    """Whether the table has places and no column of ids."""
    places, first = place_columns(table), int(_is_numbered(table))
    return bool(places and first in places.values() and table.column("gene_id", "geneid") is None)


def read_counts(
    table: Table, samples: Sequence[str], covariates: Sequence[str], *, places: bool = False
) -> pd.DataFrame:
    """`gene_id`, the samples, and those of `gene_name`, `chrom`, `length`, `gc` and `covariates` that it has.

    With `places`, or if the table has no ids, a row's id is its place. Beside ids, `start` and `end` only put
    the genes in order, and may be missing.
    """
    aliases = _TEXT_COLUMNS | {name: (name,) for name in ["length", "gc", *covariates]}
    about = dataclasses.replace(table, header=["" if cell in samples else cell for cell in table.header])
    columns = {name: at for name, names in aliases.items() if (at := about.column(*names)) is not None}
    columns |= {sample: table.header.index(sample) for sample in samples}
    edges = place_columns(table) if places or names_rows_by_place(table) else None
    if edges:
        rows = coordinates(table.read(columns | edges), table)
        rows = rows.with_columns(gene_id=pl.format("{}:{}-{}", "chrom", "start", "end"))
    else:
        order = {name: at for name, at in (place_columns(about) or {}).items() if name not in columns}
        rows = table.read({"gene_id": _id_column(table, samples), **columns, **order})
        # featureCounts gives those of every exon.
        rows = (
            rows.with_columns(pl.col(*order).str.replace(";.*", "").cast(pl.Float64, strict=False))
            if order
            else rows
        )
        rows = rows.filter(~cells.filled(rows, "gene_id", table).str.contains(_SUMMARY_ROW))
    noun, most = ("region", MAX_REGIONS) if edges else ("gene", MAX_GENES)
    if rows.height > most:
        raise InputError(f"{table.path}: {rows.height:,} {noun}s, above the limit of {most:,}. Give fewer.")
    if (repeated := ~rows["gene_id"].is_first_distinct()).any():
        rows = rows.with_columns(start="gene_id")
        column = "start" if edges else "gene_id"
        cells.refuse(rows, repeated, column, table, f"stands in an earlier row too. Give each {noun} once.")
    values = {"gene_id": unguarded(rows["gene_id"]).to_numpy()}
    values |= {name: rows[name].to_numpy() for name in _EDGES if name in rows and name not in columns}
    for name in columns:
        if name in samples:
            values[name] = _sample_counts(rows, name, table)
        elif name == "length":
            # A mean over transcripts, as RSEM writes it, has decimals; three of them might be thousands.
            whole = rows.with_columns(pl.col(name).str.replace(r"[.,](\d{1,2}|\d{4,})$", ""))
            length = cells.whole_numbers(whole, name, table, missing=0)
            values[name] = np.where(length > 0, length, np.nan)
        elif name in _TEXT_COLUMNS:
            text = unguarded(rows[name]).fill_null("")
            # featureCounts repeats the chromosome for every exon.
            values[name] = (text.str.replace(";.*", "") if name == "chrom" else text).to_numpy()
        else:
            values[name] = cells.numbers(rows, name, table)
    return pd.DataFrame(values)


def _is_numbered(table: Table) -> bool:
    """pandas and R write row numbers, under no name, in front of the columns."""
    return not table.header[0] and table.first_row[:1] in (["0"], ["1"])


def _id_column(table: Table, samples: Sequence[str]) -> int:
    at = table.column("gene_id", "geneid")
    if at is None:
        at = int(_is_numbered(table) and bool(re.fullmatch(r"genes?|(\w+_)?id", key(table.header[1]))))
    if table.header[at] in samples:
        raise InputError(f"{table.place()}: the first column holds a sample. Put the gene ids first.")
    return at


def _sample_counts(rows: pl.DataFrame, sample: str, table: Table) -> np.ndarray:
    counts = cells.whole_numbers(rows, sample, table)
    if not counts.any():
        raise InputError(
            f"{table.path}, column '{sample}': every count is zero. Count it again or remove the sample."
        )
    if 2 * counts[-1] == counts.sum() and re.search("total|sum", rows["gene_id"][-1], re.IGNORECASE):
        raise InputError(f"{table.place(rows[LINE][-1])}: this row is the sum of the others. Remove it.")
    return counts
