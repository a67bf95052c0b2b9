"""Site calls from simulated BAM and bedGraph files, beside MACS3: recall, and stated against actual FDR."""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from simulators import binding

from jointchip.io.probes import read_probes
from jointchip.sites import coupled
from jointchip.sites.sources import line_data
from jointchip.steps.fragments import fragments
from jointchip.study.settings import ReadSettings

RESULTS = Path(__file__).parent / "results"
STATED = [0.01, 0.02, 0.05, 0.1, 0.15, 0.2]
ACTUAL = np.linspace(0.01, 0.2, 20)
DESIGNS = {
    "one library": ["a.bam"],
    "library and noise array": ["a.bam", "noise.bedGraph"],
    "array": ["array.bedGraph"],
    "library and array": ["a.bam", "array.bedGraph"],
    "two libraries": ["a.bam", "b.bam"],
    "two libraries and array": ["a.bam", "b.bam", "array.bedGraph"],
    "a second control": ["input2.bam"],
}
# Told the fragment length, and given a loose cut-off so that its ranking can be judged.
TOLD = ["--nomodel", "--extsize", "200", "--keep-dup", "all"]
MACS3 = {
    "MACS3, default": [],
    "MACS3, tuned": [*TOLD, "-p", "0.01"],
    "MACS3, tuned, short peaks": [*TOLD, "-p", "0.01", "--min-length", "50", "--max-gap", "100"],
}


def simulate(folder: Path, seed: int) -> binding.Landscape:
    random = np.random.default_rng(seed)
    land = binding.landscape(random)
    for name, per_site in {"a": 8, "b": 8, "input": 0, "input2": 0}.items():
        binding.write_library(folder / f"{name}.bam", binding.library(land, random, per_site))
    for name, height in {"array": 1.5, "noise": 0}.items():
        binding.write_array(folder / f"{name}.bedGraph", binding.array(land, random, height))
    return land


def macs3_calls(folder: Path, bams: list[str], control: str, size: int, options: list[str]) -> pd.DataFrame:
    peaks = folder / "macs_peaks.narrowPeak"
    peaks.unlink(missing_ok=True)
    program = [str(Path(sys.executable).with_name("macs3")), "callpeak", "-f", "BAM", "-n", "macs"]
    command = [*program, "-g", str(size), "-t", *bams, "-c", control, *options]
    # It gives up where it finds too few peaks for its model, which counts as no calls.
    subprocess.run(command, cwd=folder, capture_output=True, check="--nomodel" in options)
    rows = (
        pd.read_csv(peaks, sep="\t", names=range(10)) if peaks.exists() else pd.DataFrame(columns=range(10))
    )
    rows = rows.sort_values(7, ascending=False)
    return pd.DataFrame({"chrom": rows[0], "summit": rows[1] + rows[9], "qvalue": 10.0 ** -rows[8]})


def ranked_calls(folder: Path, files: list[str], size: int) -> Iterator[tuple[str, pd.DataFrame]]:
    bams = [name for name in files if name.endswith(".bam")]
    sources = {name: read_probes(folder / name) for name in files if name not in bams} | {
        name: fragments([str(folder / name)], ReadSettings(10, "auto"))
        for name in (bams and [*bams, "input.bam"])
    }
    controls = {name: ["input.bam"] if name in bams else [] for name in files}
    sites = coupled.fit(line_data(sources, controls, {name: name for name in sources})).sites
    yield "jointchip", sites.sort_values(["qvalue", "strength"], ascending=[True, False])
    for method, options in MACS3.items() if bams == files else ():
        yield method, macs3_calls(folder, bams, "input.bam", size, options)


def measures(land: binding.Landscape, calls: pd.DataFrame) -> Iterator[tuple[str, float, float]]:
    true = binding.true_calls(land, calls)
    for level in ACTUAL.round(2):
        yield "recall at actual FDR", level, binding.recall_at(land, calls, level)
    for level in STATED:
        listed = true[calls["qvalue"].to_numpy() <= level]
        yield "calls at stated FDR", level, len(listed)
        yield "recall at stated FDR", level, listed.sum() / len(land.sites)
        yield "actual FDR at stated FDR", level, (~listed).sum() / max(len(listed), 1)


def draw(table: pd.DataFrame) -> Figure:
    figure, designs = Figure(figsize=(18, 6), layout="constrained"), list(DESIGNS)[:-1]
    grid = figure.subplots(2, len(designs), sharex=True, sharey="row")
    for column, design in zip(grid.T, designs, strict=True):
        for axes, measure in zip(column, ["recall at actual FDR", "actual FDR at stated FDR"], strict=True):
            own = table[(table["design"] == design) & (table["measure"] == measure)]
            for method, rows in own.groupby("method", sort=False):
                axes.plot(rows.groupby("level")["value"].mean(), label=method)
            axes.set(ylabel=measure.split(" at ")[0], xlabel=measure.split(" at ")[1])
        column[0].set(title=design, ylim=(0, 1))
        column[1].axline((0, 0), slope=1, color="grey", linestyle=":")
    grid[0, 0].legend()
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    rows = []
    for seed in parser.parse_args().seeds:
        with TemporaryDirectory() as folder:
            land = simulate(Path(folder), seed)
            for design, files in DESIGNS.items():
                for method, calls in ranked_calls(Path(folder), files, land.size):
                    rows += [(design, method, *row) for row in measures(land, calls)]
    table = pd.DataFrame(rows, columns=["design", "method", "measure", "level", "value"])
    summary = table[table["level"] == 0.05].pivot_table("value", ["design", "method"], "measure", sort=False)
    summary = summary.rename(columns=lambda name: f"{name} 0.05").round(3)
    RESULTS.mkdir(exist_ok=True)
    summary.to_csv(RESULTS / "site_accuracy.tsv", sep="\t")
    draw(table).savefig(RESULTS / "site_accuracy.png", dpi=80)
    print(summary.to_string())


if __name__ == "__main__":
    main()
