"""What the study found, in a few plain sentences."""

from collections.abc import Iterator, Mapping

import pandas as pd

from jointchip.report.results import Results
from jointchip.report.wording import counted


def _range(numbers: list[int], noun: str) -> str:
    low, high = min(numbers), max(numbers)
    return counted(high, noun) if low == high else f"{low:,} to {counted(high, noun)}"


def _sentence(called: Mapping[str, int], noun: str, verb: str, calls: pd.DataFrame, fdr: float) -> str:
    lines, numbers = list(called), list(called.values())
    if not any(numbers):
        return f"No {noun} is called {verb} at an FDR of {100 * fdr:g}%."
    if len(lines) == 1:
        return f"{counted(numbers[0], f'{noun} is', f'{noun}s are')} {verb} in {lines[0]}."
    differing = counted(int(calls["differential"].sum()), f"{noun} differs", f"{noun}s differ")
    each = f"{_range(numbers, noun)} {'are' if max(numbers) > 1 else 'is'} {verb} in each of {len(lines)} cell lines."
    return f"{each} {differing} between lines at an FDR of {100 * fdr:g}%."


def _best(tables: Mapping[str, pd.DataFrame | None], fdr: float) -> tuple[str, pd.Series] | None:
    tops = [(name, table.iloc[0]) for name, table in tables.items() if table is not None and len(table)]
    return min(
        (top for top in tops if top[1]["qvalue"] <= fdr), key=lambda top: top[1]["pvalue"], default=None
    )


def findings(results: Results) -> Iterator[str]:
    fdr = results.fdr
    if genes := results.genes:
        marked = {
            line: int((genes.calls[f"qvalue.{line}"] <= fdr).sum()) for line in genes.states.usable_lines
        }
        yield f"{counted(len(genes.calls), 'gene')} were analysed."
        yield _sentence(marked, "gene", "marked", genes.calls, fdr)
    if sites := results.sites:
        bound = {line: len(sites.methods[line]["sites"]) for line in sites.states.usable_lines}
        yield _sentence(bound, "site", "bound", sites.calls, fdr)
    if motif := _best(results.motifs, fdr):
        yield f"The best motif is {motif[1]['motif_name']}, in the sites of {motif[0]}."
    if term := _best({"": results.go}, fdr):
        yield f"The best GO term is “{term[1]['term_name']}” (genes: {term[1]['gene_set']})."


def concerns(results: Results, libraries: pd.DataFrame) -> Iterator[str]:
    for row in libraries[libraries["note"] != ""].itertuples():
        yield f"{row.sample}: {row.note}"
    name, genes = results.antibody.name, results.genes
    if genes and genes.states.usable.any() and not genes.states.fits["converged"].all():
        yield f"{name}: the gene model had not fully converged; see fits.tsv."
    for line, fit in results.sites.fits.items() if results.sites else ():
        if (fit.fits["value"][fit.fits["parameter"] == "converged"] == 0).any():
            yield f"{name} in {line}: the site model had not fully converged; see fits.tsv."
