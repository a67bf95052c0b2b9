"""The gene models on simulations: stated against actual FDR, and power against an oracle.

python benchmarks/gene_accuracy.py --seed 1 --runs 3
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from simulators.gene_study import fit_genes
from simulators.shared_noise import Scenario, Simulated, oracle, simulate

from jointchip.calls import qvalues

WITH_ORACLE = {
    "80% shared": Scenario(),
    "30% shared": Scenario(shared=0.3),
    "2 lines": Scenario(lines=2),
    "2 lines, 30% shared": Scenario(lines=2, shared=0.3),
    "48 lines": Scenario(lines=48),
    "48 lines, 30% shared": Scenario(lines=48, shared=0.3),
    "replicates": Scenario(lines=3, replicates=2, shared=0.5),
    "shallow": Scenario(depth=0.05),
    "unequal enrichment": Scenario(unequal=0.5),
}
WITHOUT_ORACLE = {
    "none differential": Scenario(differential=0),
    "100 lines": Scenario(lines=100),
    "negative binomial": Scenario(negative_binomial=True, shared=0.5),
    "heavy tails": Scenario(heavy_tails=True),
    "graded marking": Scenario(graded=0.3),
    "threefold gain": Scenario(gain=3),
    "gain, with inputs": Scenario(gain=3, controls="own"),
}
STATED = np.array([0.005, 0.01, 0.02, 0.05, 0.1, 0.2])
RESULTS = Path(__file__).parent / "results"


def scores(made: Simulated, marked: np.ndarray, differential: np.ndarray) -> pd.DataFrame:
    """True and false calls at each stated FDR."""
    kinds = {
        "marked": (np.concatenate([qvalues(1 - line) for line in marked.T]), made.truth.T.ravel()),
        "differential": (qvalues(1 - differential), made.differs),
    }
    rows = [
        (kind, stated, (truth & (q <= stated)).sum(), (~truth & (q <= stated)).sum())
        for kind, (q, truth) in kinds.items()
        for stated in STATED
    ]
    return pd.DataFrame(rows, columns=["kind", "stated", "true", "false"])


def run(name: str, scenario: Scenario, seed: int) -> pd.DataFrame:
    made, parts = simulate(scenario, seed), []
    for model in ["correlated", *["published"] * (scenario.lines <= 6)]:
        began = time.process_time()
        fit = fit_genes(made.data, model)
        parts.append(
            scores(made, fit.marked, fit.differential).assign(
                method=model, seconds=time.process_time() - began
            )
        )
    if name in WITH_ORACLE:
        parts.append(scores(made, *oracle(made)).assign(method="oracle"))
    return pd.concat(parts).assign(scenario=name)


def draw(table: pd.DataFrame, path: Path) -> None:
    names = table["scenario"].unique()
    figure = Figure(figsize=(3 * len(names), 9), layout="constrained")
    for name, (marked, differential, power) in zip(
        names, figure.subplots(3, len(names), squeeze=False).T, strict=True
    ):
        for (method, kind), rows in table[table["scenario"] == name].groupby(["method", "kind"]):
            (marked if kind == "marked" else differential).plot(
                rows["stated"], rows["actual"], "o-", label=method
            )
            if kind == "differential":
                power.plot(rows["stated"], rows["true"], "o-")
        for axes, kind in ((marked, "marked"), (differential, "differential")):
            axes.axline((0, 0), slope=1, color="grey", linestyle=":")
            axes.set(xlabel="stated FDR", ylabel=f"actual FDR, {kind}")
        marked.set_title(name)
        marked.legend()
        power.set(xlabel="stated FDR", ylabel="differential genes found")
    figure.savefig(path)


def main() -> None:
    scenarios = WITH_ORACLE | WITHOUT_ORACLE
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "scenarios", nargs="*", help=f"by default all of: {', '.join(scenarios)}".replace("%", "%%")
    )
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.runs)
    runs = pd.concat(
        run(name, scenarios[name], seed) for name in arguments.scenarios or scenarios for seed in seeds
    )
    table = runs.groupby(["scenario", "method", "kind", "stated"], sort=False).mean().reset_index()
    table["actual"] = table["false"] / (table["true"] + table["false"]).clip(lower=1)
    RESULTS.mkdir(exist_ok=True)
    table.to_csv(RESULTS / "gene_accuracy.tsv", sep="\t", index=False)
    draw(table, RESULTS / "gene_accuracy.png")
    headline = table[table["stated"] == np.where(table["kind"] == "marked", 0.01, 0.05)]
    print(
        headline.set_index(["scenario", "method", "kind"])[["actual", "true", "seconds"]]
        .unstack(sort=False)
        .round(3)
        .to_string()
    )


if __name__ == "__main__":
    main()
