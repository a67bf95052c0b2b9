"""The site paper's five simulation cases: ROC curves of the master HMM and four simpler methods."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats
from simulators.site_paper import CASES, simulate

from jointchip.sites.published.line import baseline_scores
from jointchip.sites.published.master_hmm import combine

RESULTS = Path(__file__).parent / "results"
RATES = np.geomspace(1e-4, 1, 81)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="chromosomes for each case (default: 5)")
    runs = parser.parse_args().runs
    figure, rows = Figure(figsize=(16, 3.6), layout="constrained"), []
    for axes, case in zip(figure.subplots(1, len(CASES), sharey=True), CASES, strict=True):
        curves: dict[str, list] = {}
        for run in range(runs):
            random = np.random.default_rng(run)
            truth, q = simulate(case, random)
            for method, score in ({"master": combine(q, 25, random)} | baseline_scores(*q)).items():
                bound, free = score[truth], score[~truth]
                area = stats.mannwhitneyu(bound, free).statistic / len(bound) / len(free)
                rows.append({"case": case, "method": method, "area": area})
                curves.setdefault(method, []).append((bound[:, None] >= np.quantile(free, 1 - RATES)).mean(0))
        for method, curve in curves.items():
            axes.plot(RATES, np.mean(curve, axis=0), label=method)
        axes.set(xscale="log", xlabel="1 − specificity", ylabel="sensitivity", title=f"Case {case}")
    axes.legend()
    table = pd.DataFrame(rows).pivot_table("area", "case", "method").round(4)
    RESULTS.mkdir(exist_ok=True)
    table.to_csv(RESULTS / "site_paper.tsv", sep="\t")
    figure.savefig(RESULTS / "site_paper_roc.png", dpi=120)
    print(table)


if __name__ == "__main__":
    main()
