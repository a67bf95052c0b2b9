"""Puts the report together."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import jinja2

from jointchip.data.motif import Motif
from jointchip.locations import WORKFLOW
from jointchip.progress import progress
from jointchip.report import drawing, summary
from jointchip.report.blocks import Section
from jointchip.report.genes import gene_blocks
from jointchip.report.libraries import describe, library_blocks
from jointchip.report.meaning import go_blocks, motif_blocks
from jointchip.report.results import Results
from jointchip.report.sites import site_blocks

_PACKAGES = ("jointchip", "snakemake", "numpy", "scipy", "numba", "pysam")


@dataclass(frozen=True)
class Report:
    html: str
    summary: str


def build_report(
    antibodies: Iterable[Results], motifs: Sequence[Motif], settings: Mapping[str, Any]
) -> Report:
    """`settings` has the study's `fdr`, `seed`, `max_distance`, and whether it has a `blacklist`."""
    sections = [Section(title) for title in ("Libraries", "Genes", "Sites", "Motifs", "GO terms")]
    findings, analyses = {}, []
    concerns: list[str] = []
    with drawing.style():
        for results in antibodies:
            libraries = describe(results)
            parts = [library_blocks(results, libraries), gene_blocks(results), site_blocks(results)]
            for section, part in zip(
                sections, [*parts, motif_blocks(results, motifs), go_blocks(results)], strict=True
            ):
                progress("drawing %s of %s", section.title.lower(), results.name)
                if blocks := list(part):
                    section.parts[results.name] = blocks
            findings[results.name] = " ".join(summary.findings(results))
            concerns += summary.concerns(results, libraries.table)
            analyses.append(_analysis(results, "reads" in libraries.table))
    concerns = list(dict.fromkeys(concerns))
    loader = jinja2.FileSystemLoader(WORKFLOW / "resources" / "report")
    templates = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    packages = [*_PACKAGES, *["deeptools"] * any(analysis["has_quality"] for analysis in analyses)]
    html = templates.get_template("report.html").render(
        findings=findings,
        concerns=concerns,
        sections=[section for section in sections if section.parts],
        analyses=analyses,
        settings=settings,
        versions={package: version(package) for package in packages},
    )
    lines = [
        *(f"{name}: {text}" for name, text in findings.items()),
        *(f"Needs attention. {text}" for text in concerns),
    ]
    return Report(html, "".join(f"{line}\n" for line in lines))


def _analysis(results: Results, has_reads: bool) -> dict[str, Any]:
    """What the methods paragraph says of one antibody."""
    return {
        **results.settings,
        "name": results.name,
        "lines": len(results.lines),
        "has_reads": has_reads,
        "has_arrays": (results.samples["assay"] == "array").any(),
        "has_controls": results.samples["is_control"].any(),
        "has_genes": results.genes is not None,
        "has_sites": results.sites is not None,
        "has_motifs": bool(results.motifs) or results.promoters is not None,
        "has_go": results.go is not None,
        "has_quality": bool(results.quality),
    }
