"""The site paper's Table 2 on simulated reads and probes: sites, overlap, time and memory by window size.

A human-sized run: --megabases 3100 --sites 30000 --depth 1 --spacing 70 --windows 25
"""

import argparse
import resource
import time
from pathlib import Path

import numpy as np
import pandas as pd
from simulators import binding

from jointchip.sites.data import LineData
from jointchip.sites.published import fit

RESULTS = Path(__file__).parent / "results"
TRUE_WITHIN = 200


def overlapping(start: np.ndarray, end: np.ndarray, other_start: np.ndarray, other_end: np.ndarray) -> float:
    """The share of intervals that touch one of the other, sorted ones."""
    return float(np.mean(np.searchsorted(other_start, end) > np.searchsorted(other_end, start, side="right")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"megabases": 25, "sites": 1500, "depth": 1, "spacing": 50, "threads": 2}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--windows", type=int, nargs="+", default=[10, 25, 50])
    args, random = parser.parse_args(), np.random.default_rng(1)
    chromosomes = 1 + args.megabases // 250
    land = binding.landscape(random, args.megabases * 10**6, args.sites, args.sites // 20, chromosomes)
    arrays = {"array": binding.array(land, random, spacing=args.spacing)}
    chip, control = (binding.library(land, random, per_site, depth=args.depth) for per_site in (8, 0))
    data = LineData(land.chromosomes, {"chip": chip}, {"input": control}, {"chip": ["input"]}, arrays)
    offset = {name: index * land.size // chromosomes for index, name in enumerate(land.chromosomes)}
    truth, spans, rows = (land.sites - TRUE_WITHIN, land.sites + TRUE_WITHIN), {}, {}
    for window in args.windows:
        began = time.perf_counter()
        sites = fit(data, window, 0.9, 1, args.threads).sites
        start, end = (
            sites[edge].to_numpy() + sites["chrom"].map(offset).to_numpy() for edge in ("start", "end")
        )
        spans[window] = start, end
        rows[window] = {
            "sites": len(sites),
            "kb": (end - start).sum() / 1000,
            "recall": overlapping(*truth, start, end),
            "precision": overlapping(start, end, *truth),
            "seconds": time.perf_counter() - began,
            "peak_gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20,  # the simulation's too
        }
    for window, row in rows.items():
        row.update({f"overlap_{other}": overlapping(*spans[window], *spans[other]) for other in spans})
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("window").round(3)
    RESULTS.mkdir(exist_ok=True)
    table.to_csv(RESULTS / f"site_windows_{args.megabases}mb.tsv", sep="\t")
    print(table.to_string())


if __name__ == "__main__":
    main()
