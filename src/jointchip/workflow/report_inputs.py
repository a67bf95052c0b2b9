"""Reads a study's results for the report."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from jointchip.io import store
from jointchip.io.results import read_table
from jointchip.io.sources import load_source
from jointchip.io.track_values import read_bigwig
from jointchip.measure.measurements import JointFit
from jointchip.names import folder_name
from jointchip.report.results import GeneResults, Results, SiteResults
from jointchip.states.tables import calls_table
from jointchip.units.genes import counted_regions
from jointchip.workflow.stored_sites import called_sites


def load_results(settings: Mapping[str, Any], out: Path, inputs: Collection[str]) -> Iterator[Results]:
    """One antibody at a time. Only `inputs` are read, so nothing lingers from an earlier config."""
    given = set(map(Path, inputs))
    for antibody in settings["antibodies"]:
        yield _results(antibody, out, settings["fdr"], given)


def _results(antibody: Mapping[str, Any], out: Path, fdr: float, given: set[Path]) -> Results:
    folder, samples = folder_name(antibody["name"]), pd.DataFrame(antibody["samples"])
    settings, paths = (
        antibody["settings"] | {"fdr": fdr},
        dict(zip(samples["sample"], samples["source"], strict=True)),
    )
    lines = {line: folder_name(line) for line in samples["cell_line"][~samples["is_control"]]}

    def table(*parts: str) -> pd.DataFrame | None:
        return read_table(out.joinpath(*parts)) if out.joinpath(*parts) in given else None

    def motif_tables(name: str) -> dict[str, pd.DataFrame]:
        return {
            line: found
            for line, own in lines.items()
            if (found := table("motifs", folder, own, name)) is not None
        }

    return Results(
        name=antibody["name"],
        settings=settings,
        samples=samples,
        source=lambda sample: load_source(paths[sample]) if paths[sample] else None,
        genes=_genes(out, folder, settings, any(paths.values())) if "genes" in antibody["analyses"] else None,
        sites=_sites(out, folder, lines, settings) if "sites" in antibody["analyses"] else None,
        motifs=motif_tables("enrichment.tsv"),
        own_motif=motif_tables("methods.tsv"),
        promoters=table("motifs", folder, "promoters.tsv"),
        go=table("go", folder, "enrichment.tsv"),
        quality={
            path.stem: path.read_text("utf-8") for path in sorted(given) if path.parent == out / "qc" / folder
        },
    )


def _genes(out: Path, folder: str, settings: Mapping[str, Any], has_reads: bool) -> GeneResults:
    stored, regions = store.load(out / "work/genes" / f"{folder}.npz"), None
    counts, fit = stored["counts"], JointFit(**stored["fit"])
    if has_reads and (out / "work/annotation.npz").exists():
        genes = store.load(out / "work/annotation.npz")["genes"]
        start, end = counted_regions(genes, settings["genes"]["region"], settings["genes"]["upstream"])
        regions = (
            genes.assign(start=start, end=end)
            .set_index("gene_id")[["chrom", "start", "end"]]
            .reindex(counts["gene_id"])
        )
    of_interest = read_table(out / "genes" / folder / "of_interest.tsv")
    return GeneResults(counts, fit, calls_table(counts, fit, settings["fdr"]), of_interest, regions)


def _sites(out: Path, folder: str, lines: Mapping[str, str], settings: Mapping[str, Any]) -> SiteResults:
    calling = {"model": settings["sites"]["model"], "fdr": settings["fdr"]}

    def posterior(line: str, chrom: str, start: int, end: int) -> np.ndarray:
        return read_bigwig(out / "sites" / folder / lines[line] / "posterior.bw", chrom, start, end)

    return SiteResults(
        calls=read_table(out / "sites" / folder / "calls.tsv"),
        methods={
            line: called_sites(str(out / "work/sites" / folder / f"{own}.npz"), calling)
            for line, own in lines.items()
        },
        fits={line: read_table(out / "sites" / folder / own / "fits.tsv") for line, own in lines.items()},
        posterior=posterior,
        uncompared=store.load(out / "work/comparisons" / f"{folder}.npz")["posteriors"]["uncompared"],
    )
