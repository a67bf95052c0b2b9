"""The report of a very large study: time to build, size, and time until its gene table answers in Chromium."""

import argparse
import shutil
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright
from simulators import binding
from simulators.shared_noise import Scenario, simulate

from jointchip.calls import Posteriors, call_columns
from jointchip.measure.measurements import JointFit
from jointchip.report.page import build_report
from jointchip.report.results import GeneResults, Results, SiteResults
from jointchip.states.tables import calls_table

RESULTS = Path(__file__).parent / "results"
SETTINGS = {"fdr": 0.05, "seed": 1, "max_distance": 10_000, "blacklist": False}
ANALYSIS = {
    "fdr": 0.05,
    "reads": {"min_mapq": 10, "duplicates": "auto"},
    "genes": {"model": "correlated", "region": "body", "upstream": 1000},
    "sites": {"model": "coupled"},
}


def posteriors(truth: np.ndarray, lines: list[str], random: np.random.Generator) -> dict:
    """Noisier than fitted ones, and so harder to compress."""
    marked = abs(truth - random.beta(0.3, 3, truth.shape))
    differential = (truth != truth[:, :1]).any(axis=1) * 0.999
    return vars(Posteriors(lines, marked, marked, 3 * marked, differential, truth, marked[:, 0]))


def study(genes: int, lines: int, sites: int) -> list[Results]:
    random, made = np.random.default_rng(1), simulate(Scenario(genes=genes, lines=lines), 1)
    data = made.data
    samples = pd.DataFrame(
        {"sample": data.libraries, "cell_line": data.lines, "assay": "seq", "is_control": False}
    )
    names = [f"ENSG{number:011d}" for number in random.permutation(genes)]
    counts = pd.DataFrame(data.counts, columns=data.libraries).assign(
        gene_id=names, gene_name=[n[-7:] for n in names], **data.covariates
    )
    fit = JointFit(
        **posteriors(made.truth, data.lines, random),
        patterns=pd.DataFrame(),
        fits=pd.DataFrame({"converged": [True]}),
        libraries=samples.assign(separation=2.6, note=""),
        unmarked_mean=np.exp(made.unmarked),
        marked_mean=np.exp(made.unmarked + made.gap),
    )
    of_genes = GeneResults(counts, fit, calls_table(counts, fit, 0.05), pd.DataFrame(), None)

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
    of_sites = SiteResults(
        calls=places.join(
            call_columns(Posteriors(**posteriors(bound, data.lines, random)), 0.05, "bound_in")
        ),
        methods={line: {"sites": places[own]} for line, own in zip(data.lines, bound.T, strict=True)},
        fits={},
        posterior=lambda line, chrom, start, end: np.zeros(end - start),
    )
    return [
        Results("mark", ANALYSIS, samples, lambda sample: None, genes=of_genes),
        Results("factor", ANALYSIS, samples, lambda sample: reads, sites=of_sites),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"genes": 60_000, "lines": 48, "sites": 100_000}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    results, path = study(**vars(parser.parse_args())), RESULTS / "large_report.html"
    RESULTS.mkdir(exist_ok=True)
    began = time.perf_counter()
    path.write_text(build_report(results, [], SETTINGS).html, "utf-8")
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
