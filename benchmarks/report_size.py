"""The report of a very large study: time to build, size, and time until its gene table answers in Chromium."""

import argparse
import shutil
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright
from simulators import binding
from simulators.shared_noise import Scenario, simulate

from jointchip.report.page import build_report
from jointchip.report.part import draw_part
from jointchip.report.results import GeneResults, Results, SiteResults
from jointchip.sites.data import SiteFit
from jointchip.states.states import States
from jointchip.states.tables import call_columns, calls_table
from jointchip.study.load import load_study
from jointchip.study.model import Library

RESULTS = Path(__file__).parent / "results"


def states(truth: np.ndarray, samples: list[str], lines: list[str], random: np.random.Generator) -> States:
    """Noisier than fitted ones, and so harder to compress."""
    marked = abs(truth - random.beta(0.3, 3, truth.shape))
    return States(
        lines=lines,
        usable=np.ones(len(lines), bool),
        marked=marked,
        single=marked,
        log2_enrichment=3 * marked,
        differential=(truth != truth[:, :1]).any(axis=1) * 0.999,
        pattern=truth,
        pattern_posterior=marked[:, 0],
        patterns=pd.DataFrame(),
        fits=pd.DataFrame({"converged": [True]}),
        libraries=pd.DataFrame({"sample": samples, "separation": 2.6, "status": "ok", "note": ""}),
        unmarked_mean=None,
        marked_mean=None,
    )


def antibody(name: str, samples: list[str], lines: list[str]):
    rows = {
        s: Library(s, line, name, (f"{s}.bam",), "seq", (), (), s)
        for s, line in zip(samples, lines, strict=True)
    }
    config = {"samples": "sheet", "genome": {"annotation": "genes.gtf"}}
    return load_study(config, "config", check_files=False, libraries=rows).antibodies[name]


def study(genes: int, lines: int, sites: int) -> list[Results]:
    random, made = np.random.default_rng(1), simulate(Scenario(genes=genes, lines=lines), 1)
    names = [f"ENSG{number:011d}" for number in random.permutation(genes)]
    units = pd.DataFrame(
        {"gene_id": names, "gene_name": [name[-7:] for name in names], **made.data.covariates}
    )
    data = replace(made.data, units=units)
    fit = replace(
        states(made.truth, data.samples, data.lines, random),
        unmarked_mean=np.exp(made.unmarked),
        marked_mean=np.exp(made.unmarked + made.gap),
    )
    of_genes = GeneResults(data, fit, calls_table(data, fit, 0.05), pd.DataFrame(), None)

    land = binding.landscape(random, 2000 * sites, sites)
    reads, at = binding.library(land, random), land.sites
    reads.stats.update(
        records=len(reads.position),
        second_mates=0,
        dropped_duplicate=0,
        dropped_low_mapq=0,
        dropped_blacklist=0,
    )
    places = pd.DataFrame(
        {
            "chrom": "chr1",
            "start": at - 100,
            "end": at + 100,
            "summit": at,
            "nearest_gene": "g",
            "distance": 0,
        }
    )
    bound = made.truth[random.integers(genes, size=sites)]
    fit, nothing = (
        states(bound, data.samples, data.lines, random),
        pd.DataFrame(columns=["parameter", "value"]),
    )
    of_sites = SiteResults(
        states=fit,
        calls=places.join(call_columns(fit, 0.05, "bound_in")),
        methods={line: {"sites": places[own]} for line, own in zip(data.lines, bound.T, strict=True)},
        fits=dict.fromkeys(data.lines, SiteFit(places, {}, {}, nothing)),
    )
    return [
        Results(antibody("H3K4me3", data.samples, data.lines), 0.05, lambda sample: None, genes=of_genes),
        Results(antibody("CTCF", data.samples, data.lines), 0.05, lambda sample: reads, sites=of_sites),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"genes": 60_000, "lines": 48, "sites": 100_000}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    results, path = study(**vars(parser.parse_args())), RESULTS / "large_report.html"
    RESULTS.mkdir(exist_ok=True)
    began = time.perf_counter()
    parts = [draw_part(own, []) for own in results]
    path.write_text(build_report(parts, 0.05, 1, 10_000, False).page, "utf-8")
    print(f"built in {time.perf_counter() - began:.1f} s, {path.stat().st_size / 1e6:.1f} MB")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page, began = browser.new_page(offline=True), time.perf_counter()
        page.goto(path.resolve().as_uri())
        page.locator(".genes tbody tr").first.wait_for()
        page.locator(".genes input").fill("ENSG00000000042")
        page.get_by_text("1–1 of 1").wait_for()
        print(f"opened and searched in {time.perf_counter() - began:.1f} s")


if __name__ == "__main__":
    main()
