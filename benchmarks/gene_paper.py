"""The gene paper's simulation study: error rates and the ROC curve, from single libraries and jointly."""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats
from simulators.gene_paper import simulate
from simulators.gene_study import fit_genes

RESULTS = Path(__file__).parent / "results"
FALSE_POSITIVE_RATES = np.geomspace(1e-4, 1, 81)
PAPER_ERROR = {"single": 0.456, "joint": 0.0133}


def sensitivity(score: np.ndarray, differential: np.ndarray) -> np.ndarray:
    thresholds = np.quantile(score[~differential], 1 - FALSE_POSITIVE_RATES)
    return (score[differential, None] >= thresholds).mean(axis=0)


def mean_with_bounds(runs: list) -> dict[str, np.ndarray]:
    """The mean over runs and its 95% confidence bounds."""
    mean, margin = np.mean(runs, axis=0), stats.t.ppf(0.975, len(runs) - 1) * stats.sem(runs)
    return {"mean": mean, "lower": mean - margin, "upper": mean + margin}


def draw_roc(curves: dict[str, list], path: Path) -> None:
    figure = Figure(figsize=(6, 4.5), layout="constrained")
    axes = figure.subplots()
    for method, runs in curves.items():
        curve = mean_with_bounds(runs)
        axes.plot(FALSE_POSITIVE_RATES, curve["mean"], label=method)
        axes.fill_between(FALSE_POSITIVE_RATES, curve["lower"], curve["upper"], alpha=0.3)
    axes.set(xlabel="1 − specificity", ylabel="sensitivity", title="Finding differential genes, 95% bounds")
    axes.legend()
    figure.savefig(path, dpi=150)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help="simulated studies (default: 100)")
    parser.add_argument("--model", choices=["published", "correlated"], default="published")
    arguments = parser.parse_args()
    runs = arguments.runs
    if runs < 2:
        parser.error("confidence bounds need at least 2 runs")

    errors: dict[str, list] = {method: [] for method in PAPER_ERROR}
    curves: dict[str, list] = {method: [] for method in PAPER_ERROR}
    seconds, converged = [], 0
    for seed in range(runs):
        data, truth = simulate(seed)
        start = time.perf_counter()
        result = fit_genes(data, arguments.model)
        seconds.append(time.perf_counter() - start)
        converged += result.fits["converged"].all()
        alone = 1 - result.single.prod(axis=1) - (1 - result.single).prod(axis=1)
        calls = {"single": (result.single > 0.5, alone), "joint": (result.pattern, result.differential)}
        for method, (pattern, score) in calls.items():
            errors[method].append((pattern != truth).any(axis=1).mean())
            curves[method].append(sensitivity(score, np.ptp(truth * 1, axis=1) > 0))

    table = pd.DataFrame(
        {"method": method, **mean_with_bounds(rates), "worst": max(rates), "paper": PAPER_ERROR[method]}
        for method, rates in errors.items()
    )
    RESULTS.mkdir(exist_ok=True)
    table.to_csv(RESULTS / "gene_paper_errors.tsv", sep="\t", index=False)
    draw_roc(curves, RESULTS / "gene_paper_roc.png")
    print("Share of genes whose most probable pattern is wrong, with 95% bounds")
    print(table.round(4).to_string(index=False))
    print(f"{converged} of {runs} fits converged; median {np.median(seconds):.1f} s a fit. See {RESULTS}.")


if __name__ == "__main__":
    main()
