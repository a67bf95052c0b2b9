"""Time and peak memory of the workflow on one core, at a usual size of each kind of input and at ten times that."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from simulators import binding
from simulators.shared_noise import Scenario, simulate
from speed.running import command, measure

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from studies import BIN, ROOT, write_study


def site_study(
    folder: Path, size: int, sites: int, contigs: int = 10, lines: int = 1, depth: float = 1
) -> str:
    random = np.random.default_rng(1)
    land = binding.landscape(random, size, sites, 80, contigs)
    for line in range(lines):
        binding.write_library(folder / f"{line}.bam", binding.library(land, random, 20 / depth, depth=depth))
    write_study(folder, [(line, line, "TF", f"{line}.bam") for line in range(lines)])
    return "sites"


def reads(folder: Path, number: int) -> str:
    return site_study(folder, 1_600_000_000, 20_000, depth=number / 10_000_000)


def sites(folder: Path, number: int) -> str:
    return site_study(folder, 400_000_000, number, lines=3, depth=0.5)


def contigs(folder: Path, number: int) -> str:
    return site_study(folder, 300_000_000, 10_000, number)


def probes(folder: Path, number: int) -> str:
    random = np.random.default_rng(1)
    land = binding.landscape(random, 55 * number, number // 1000, chromosomes=20)
    binding.write_array(folder / "a.bedGraph", binding.array(land, random, 2.5))
    write_study(folder, [("a", "a", "TF", "a.bedGraph")])
    return "sites"


def genes(folder: Path, number: int) -> str:
    data = simulate(Scenario(genes=number), 1).data
    table = pd.DataFrame(data.values, columns=data.samples).assign(**data.covariates)
    table.astype({"length": int}).to_csv(folder / "counts.tsv", sep="\t", index_label="gene_id")
    write_study(folder, [(name, name, "H3K4me3", "") for name in data.samples], counts="counts.tsv")
    return "genes"


USUAL: dict[Callable[[Path, int], str], int] = {
    reads: 10_000_000,
    genes: 21_000,
    probes: 4_000_000,
    sites: 15_000,
    contigs: 5000,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", help="by default all")
    chosen = parser.parse_args().kinds
    print("input      usual  seconds        megabytes")
    for write, usual in USUAL.items():
        if not chosen or write.__name__ in chosen:
            runs = []
            for number in (usual, 10 * usual):
                with TemporaryDirectory() as folder:
                    target = write(Path(folder), number)
                    run = command(BIN / "snakemake", "-s", ROOT / "Snakefile", "-d", folder, "-c1", target)
                    runs.append(measure(run, Path(folder, "run")))
            (seconds, memory), (more_seconds, more_memory) = runs
            print(
                f"{write.__name__:8}{usual:10,} {seconds:5.1f} → {more_seconds:5.1f} {memory:6.0f} → {more_memory:6.0f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
