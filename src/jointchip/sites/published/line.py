"""One line's sites: fit an HMM to each assay, then the master HMM to their posteriors, and call runs."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd

from jointchip.data.track import Runs
from jointchip.sites import peaks
from jointchip.sites.data import LineData, SiteFit
from jointchip.sites.published.gibbs import Fitted, sample_posterior
from jointchip.sites.published.master_hmm import Multinomial
from jointchip.sites.published.sample import Block, candidates, choose
from jointchip.sites.published.sources import Array, Reads
from jointchip.sites.windows import Windows, batches

Source = Reads | Array
Measure = Callable[[Windows], tuple[np.ndarray, np.ndarray, np.ndarray]]

_MOST_IMPORTANCE = 27  # how much likelier a block with a clear site is to be sampled than a quiet one
_QUIET = 3  # standard deviations that the highest window of a quiet block reaches
_MOST_THREADS = 4  # each holds a chromosome in memory


def baseline_scores(q_s: np.ndarray, q_c: np.ndarray) -> dict[str, np.ndarray]:
    """The paper's four simpler methods, as scores to cut at the same threshold."""
    return {"seq": q_s, "array": q_c, "union": np.fmax(q_s, q_c), "intersection": np.minimum(q_s, q_c)}


def _decode(windows: Windows, model: Fitted | None, values: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """The posterior of each window, and NaN where it is not measured."""
    posterior = np.full(len(windows), np.nan)
    if model:
        posterior[measured] = model.posterior(
            values.compress(measured, axis=1), windows.starts(measured)[measured]
        )
    return posterior


def _measure_source(source: Source, windows: Windows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    values, measured = source.measure(windows)
    return values, measured, np.clip((source.height(windows, values) / _QUIET) ** 3, 1, _MOST_IMPORTANCE)


def _measure_master(
    sources: dict[str, Source], models: dict[str, Fitted], windows: Windows
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    q = np.array(
        [_decode(windows, models[name], *source.measure(windows)) for name, source in sources.items()]
    )
    highest = np.fmax(*q)
    return q, ~np.isnan(highest), 1 + (_MOST_IMPORTANCE - 1) * highest


def _blocks(measure: Measure, seed: list[int], windows: Windows) -> list[Block]:
    values, measured, importance = measure(windows)
    random = np.random.default_rng([*seed, 1 + windows.index])
    first = windows.starts(measured)[measured]
    return candidates(values.compress(measured, axis=1), first, importance[measured], random)


def _call(
    sources: dict[str, Source], models: dict[str, Fitted], threshold: float, windows: Windows
) -> tuple[dict[str, pd.DataFrame], dict[str, Runs]]:
    """The runs of each method in one batch, and the track."""
    q, heights = {}, {}
    for name, source in sources.items():
        values, measured = source.measure(windows)
        q[name] = _decode(windows, models.get(name), values, measured)
        heights[name] = np.zeros(len(windows), np.float32)
        if name in models:
            heights[name] += np.maximum(source.height(windows, values, models[name].means[2:]), 0)
    scores = baseline_scores(q["seq"], q["array"]) if len(q) == 2 else {}
    if "master" in models:
        measured = ~np.isnan(scores["union"])
        scores["sites"] = _decode(windows, models["master"], np.array([q["seq"], q["array"]]), measured)
    else:
        scores["sites"] = scores["union"] if scores else next(iter(q.values()))
    height = np.sum(list(heights.values()), axis=0)
    runs = {
        name: peaks.runs(windows, score, score >= threshold, heights.get(name, height))
        for name, score in scores.items()
    }
    return runs, peaks.track(windows, scores["sites"])


def fit(data: LineData, window: int, threshold: float, seed: int, threads: int = 1) -> SiteFit:
    """Sites at a posterior of `threshold`, in windows of `window` bases."""
    if not (data.reads or data.arrays):
        return SiteFit.empty()
    genome = batches(data.chromosomes, window)
    sources: dict[str, Source] = {}
    if data.reads:
        sources["seq"] = Reads(data, window)
    if data.arrays:
        sources["array"] = Array(data)

    with ThreadPoolExecutor(min(threads, _MOST_THREADS)) as pool:

        def learn(name: str, measure: Measure, emissions: Callable) -> dict[str, Fitted]:
            stream = [seed, *name.encode()]
            sample = choose(pool.map(partial(_blocks, measure, stream), genome))
            if sample is None:
                return {}
            return {name: sample_posterior(emissions(sample), sample, window, np.random.default_rng(stream))}

        models: dict[str, Fitted] = {}
        for name, source in sources.items():
            models |= learn(name, partial(_measure_source, source), source.emissions)
        if len(models) == 2:
            models |= learn("master", partial(_measure_master, sources, models), Multinomial)
        called = list(pool.map(partial(_call, sources, models, threshold), genome))

    tables = {name: peaks.site_table(runs[name] for runs, _ in called) for name in called[0][0]}
    rows = [(name, *item) for name, model in models.items() for item in model.summary().items()]
    return SiteFit(
        sites=tables.pop("sites"),
        track={chrom: stretches for _, track in called for chrom, stretches in track.items()},
        baselines=tables,
        fits=pd.DataFrame(rows, columns=["source", "parameter", "value"]),
    )
