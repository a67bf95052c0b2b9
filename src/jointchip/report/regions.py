"""The section on regions."""

from collections.abc import Iterator

from jointchip.report.blocks import Block, Text
from jointchip.report.patterns import pattern_picture
from jointchip.report.results import Results
from jointchip.report.wording import table_of

_LISTED = 20


def region_blocks(results: Results) -> Iterator[Block]:
    if not (regions := results.regions):
        return
    calls, lines = regions.calls, regions.states.lines
    if regions.measurements.are_peaks:
        yield Text("The table's rows were read as peaks, each of which is marked in at least one line.")
    else:
        yield Text("The table's rows were read as bins.")
    if not calls["differential"].any():
        return
    yield pattern_picture(calls["pattern"], lines, "region", "marked")
    enrichment = calls[[f"log2_enrichment.{line}" for line in lines]]
    rows = calls.assign(contrast=enrichment.max(axis=1) - enrichment.min(axis=1))[calls["differential"]]
    rows = rows.nlargest(_LISTED, "contrast")
    rows["place"] = [f"{row.chrom}:{row.start + 1:,}-{row.end:,}" for row in rows.itertuples()]
    columns = {
        "place": "region",
        "nearest_gene": "nearest gene",
        "marked_in": "marked in",
        "contrast": "log2 difference",
    }
    yield table_of("The most differential regions", rows, columns, "calls.tsv has all regions.")
