"""Differential sites among three simulated lines, one at a quarter of the depth, beside MACS3's overlapped lists."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from simulators import binding
from site_accuracy import MACS3, macs3_calls

from jointchip.measure.sites import measure_sites
from jointchip.sites import coupled
from jointchip.sites.data import LineData
from jointchip.states.driver import fit_states
from jointchip.states.tables import site_table
from jointchip.steps.fragments import fragments
from jointchip.study.settings import ReadSettings
from jointchip.units.union import union_of

DEPTHS = {"a": 1, "b": 1, "c": 0.25}
DIFFERENTIAL = 0.3


def ours(folder: Path, land: binding.Landscape) -> pd.DataFrame:
    def read(name: str) -> dict:
        return {name: fragments([str(folder / f"{name}.bam")], ReadSettings(10, "auto"))}

    lines = {k: LineData(land.chromosomes, read(k), read(f"{k}_input"), {k: [f"{k}_input"]}) for k in DEPTHS}
    union = union_of([coupled.fit(data).sites for data in lines.values()])
    measurements = measure_sites(union, lines.items())
    calls = site_table(measurements, fit_states(measurements, "sites"), None, 0.05, 0.05)
    return calls[calls["differential"]]


def overlapped(folder: Path, land: binding.Landscape, options: list[str]) -> pd.DataFrame:
    lists = [macs3_calls(folder, [f"{k}.bam"], f"{k}_input.bam", land.size, options) for k in DEPTHS]
    union = union_of(
        [calls[calls["qvalue"] <= 0.05].assign(start=0, end=0, strength=1, posterior=1) for calls in lists]
    )
    return union.sites[union.posterior.min(axis=1) == 0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    parser.add_argument(
        "--per-site", type=float, nargs="+", default=[8, 25], help="fragments at a typical site"
    )
    arguments, rows = parser.parse_args(), []
    for per_site, seed in ((per_site, seed) for per_site in arguments.per_site for seed in arguments.seeds):
        random = np.random.default_rng(seed)
        land = binding.landscape(random)
        differs = random.random(len(land.sites)) < DIFFERENTIAL
        pattern = np.where(differs, random.integers(1, 7, len(differs)), 7)
        with TemporaryDirectory() as name:
            folder = Path(name)
            for bit, (k, depth) in enumerate(DEPTHS.items()):
                binding.write_library(
                    folder / f"{k}.bam",
                    binding.library(land, random, per_site * (pattern >> bit & 1), depth=depth),
                )
                binding.write_library(
                    folder / f"{k}_input.bam", binding.library(land, random, 0, depth=depth)
                )
            methods = {"jointchip": ours(folder, land)}
            methods |= {method: overlapped(folder, land, MACS3[method]) for method in list(MACS3)[:2]}
        changing = binding.Landscape(
            land.chromosomes, land.sites[differs], land.strength[differs], land.region_bias, land.hot_spots
        )
        for method, calls in methods.items():
            right = binding.true_calls(changing, calls).sum()
            rows.append((per_site, method, differs.sum(), right, len(calls) - right))
    table = pd.DataFrame(rows, columns=["per site", "method", "differential", "right", "false"])
    table = table.groupby(["per site", "method"], sort=False).mean()
    print(table.assign(false_share=table["false"] / (table["right"] + table["false"])).round(3).to_string())


if __name__ == "__main__":
    main()
