"""One line's sites: learn shapes and the prior on a sample of the genome, then search all of it."""

from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np
import pandas as pd

from jointchip.sites.coupled import tables
from jointchip.sites.coupled.genome import PIECE, Genome
from jointchip.sites.coupled.library import Library, Reads
from jointchip.sites.coupled.prior import Candidates, Prior
from jointchip.sites.coupled.search import Known, Search, joined
from jointchip.sites.coupled.tiling import Tiling
from jointchip.sites.data import LineData, SiteFit

_BIN_READS = 12  # in a bin of the background, for its median to mean something
_BIN_BITS = (9, 13)  # bins are wider than a site, and narrower than an amplified region
_ROUNDS = 2  # of learning shapes; the second starts from summits that the first has sharpened
_LEARNT_FROM = 1_000_000  # reads and probes
_FEWEST_PIECES = 8
_SHAPE_SITES = 500
_CLEAR = 0.9  # posterior of a site to learn shapes from
_NEIGHBOUR = 0.1  # posterior of a candidate whose reads are kept out of another's shape
_SEEN = 4  # log likelihood ratio of a source whose peak a site's reported extent takes in
_SURE = np.log(1000)  # beyond these odds, posteriors differ by less than the error of the model
_NUDGE = 0.01  # to the log odds: above their rounding errors, and too little to matter
_MOST_THREADS = 8


def _reads(data: LineData, genome: Genome, pool: Executor) -> tuple[dict[str, Library], list[Reads]]:
    """The ChIP libraries with their backgrounds, and all of their controls."""
    chip = {sample: reads for sample, reads in data.reads.items() if len(reads.position)}
    if not chip:
        return {}, []
    wanted = _BIN_READS * genome.size / np.mean([len(reads.position) for reads in chip.values()])
    bits = int(np.clip(round(np.log2(wanted)), *_BIN_BITS))
    used = {
        sample: [name for name in data.controls_of.get(sample, []) if len(data.controls[name].position)]
        for sample in chip
    }

    def control(name: str) -> Reads:
        reads = Reads(data.controls[name], genome, bits, data.gc)
        reads.set_background()
        return reads

    def library(sample: str) -> Library:
        reads = Library(chip[sample], genome, bits, data.gc)
        levels = [controls[name].result().level for name in used[sample]]
        reads.set_background(np.sum(levels, axis=0) if levels else None)
        return reads

    controls = {name: pool.submit(control, name) for name in sorted(set().union(*used.values()))}
    libraries = dict(zip(chip, pool.map(library, chip), strict=True))
    return libraries, [future.result() for future in controls.values()]


def _coverage(search: Search) -> tuple[np.ndarray, np.ndarray]:
    """For each source and piece, the bases covered and the number of reads or probes."""
    edges = np.arange(0, search.genome.size + PIECE, PIECE)
    bases, entries = [], []
    for reads in search.libraries:
        first = edges[:-1] >> reads.bits
        bases.append(np.add.reduceat(reads.covered, first, dtype=np.int64) << reads.bits)
        entries.append(np.add.reduceat(reads.counts, first))
    for tiling in search.tilings:
        entries.append(np.diff(tiling.at.searchsorted(edges)))
        bases.append(np.minimum(entries[-1] * tiling.spacing, PIECE))
    return np.array(bases, float), np.sum(entries, axis=0)


def _clear_sites(prior: Prior, found: Candidates) -> tuple[np.ndarray, np.ndarray]:
    """The strongest sites, and how far each has the genome to itself on the left and on the right."""
    verdict = prior.judge(found)
    likely = np.flatnonzero(verdict.posterior > _NEIGHBOUR)
    gaps = abs(np.diff(found.position[likely], prepend=-PIECE, append=1 << 62)) // 2
    clear = np.flatnonzero(verdict.posterior[likely] > _CLEAR)
    best = np.sort(clear[np.argsort(-verdict.log_ratio[likely[clear]], kind="stable")[:_SHAPE_SITES]])
    return found.position[likely[best]], np.array([gaps[best], gaps[best + 1]])


def _call(search: Search, pool: Executor, learn_shapes: bool) -> tuple[tables.Sites, Prior]:
    prior = Prior.first(len(search.sources), len(search.libraries))
    if not search.sources:
        return tables.Sites(*np.empty((2, 0), np.int64), *np.empty((2, 0))), prior
    bases, entries = _coverage(search)
    pieces = np.flatnonzero(entries)
    stride = max(min(int(entries.sum()) // _LEARNT_FROM, len(pieces) // _FEWEST_PIECES), 1)
    sample = pieces[stride // 2 :: stride]

    def look(where: np.ndarray, before: Candidates | None) -> Candidates:
        search.prepare(
            prior, sample.tolist(), before and Known(before.position, prior.judge(before).log_odds)
        )
        found = joined(list(pool.map(search.run, where.tolist())))
        searched, covered = bases[:, where].max(axis=0).sum() + 1, bases[:, where].sum(axis=1) + 1
        prior.learn(found, searched, covered, search.detection(covered / searched))
        return found

    found = None
    for _ in range(_ROUNDS if learn_shapes else 1):
        found = look(sample, found)
        clear, room = _clear_sites(prior, found)
        if learn_shapes and len(clear):
            for source in search.sources:
                source.learn_shape(clear, room)
    found = look(pieces, found)
    verdict = prior.judge(found)
    listed = np.flatnonzero(verdict.posterior >= tables.LEAST_POSTERIOR)
    listed = listed[np.unique(found.position[listed], return_index=True)[1]]
    found, log_odds = found.take(listed), verdict.log_odds[listed]
    extents = np.array([[source.extent] for source in search.sources])
    reach = np.where([own.highest > _SEEN for own in found.sources], extents, extents.min()).max(axis=0)
    strength = _strength(search, prior, found)
    return tables.Sites(found.position, reach, strength, _by_strength(log_odds, strength)), prior


def _by_strength(log_odds: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """Breaks ties by strength, and deals out the odds of sure sites in its order, so as many are expected to be false.

    Their own odds tell only how unlike the nearest kind of artefact they are, which ranks real sites worse.
    """
    order = np.lexsort((log_odds, strength))
    ranked = log_odds[order] + np.linspace(0, _NUDGE, len(order))
    ranked[ranked > _SURE] = np.sort(ranked[ranked > _SURE])
    return ranked[np.argsort(order)]


def _information(search: Search, prior: Prior) -> np.ndarray:
    median = np.exp(prior.response[:, 0])
    return np.array([source.information(own) for source, own in zip(search.sources, median, strict=True)])


def _strength(search: Search, prior: Prior, found: Candidates) -> np.ndarray:
    """Height over that of the median site, averaged over the sources by their information."""
    median = np.exp(prior.response[:, 0])
    relative = np.array([own.height for own in found.sources]) / median[:, None]
    weight = _information(search, prior)[:, None] * ~np.isnan(relative)
    return np.maximum(np.nansum(weight * relative, axis=0) / (weight.sum(axis=0) + 1e-9), 0)


def _fits(samples: list[str], search: Search, prior: Prior) -> pd.DataFrame:
    learnt = [("all sources", {"sites_per_mb": 1e6 * prior.site_rate, "converged": prior.converged})]
    if search.libraries:
        factors = search.unevenness.common
        learnt[0][1].update(background_spread=factors.spread, hot_spot_share=factors.hot_share)
    for index, (sample, source) in enumerate(zip(samples, search.sources, strict=True)):
        mean, slope, scatter = prior.response[index]
        response = {
            "median_site": np.exp(mean) * source.unit,
            "information": source.information(np.exp(mean)),
            "strength_slope": slope,
            "strength_scatter": scatter,
            "artefacts_per_mb": 1e6 * prior.artefact_rates[index].sum(),
        }
        learnt.append((sample, source.summary() | response))
    rows = [(name, key, float(value)) for name, values in learnt for key, value in values.items()]
    return pd.DataFrame(rows, columns=["source", "parameter", "value"])


def fit(data: LineData, threads: int = 1) -> SiteFit:
    """Needs neither a window nor a seed: the grid follows the peaks' width, and nothing is drawn at random."""
    if not (data.reads or data.arrays):
        return SiteFit.empty()
    genome = Genome(data.chromosomes)
    with ThreadPoolExecutor(min(threads, _MOST_THREADS)) as pool:
        libraries, controls = _reads(data, genome, pool)
        tilings = {
            sample: Tiling(probes, genome) for sample, probes in data.arrays.items() if len(probes.value)
        }
        search = Search(genome, list(libraries.values()), controls, list(tilings.values()))
        sites, prior = _call(search, pool, learn_shapes=True)
        fits, baselines = _fits([*libraries, *tilings], search, prior), {}
        if data.reads and data.arrays:
            seq, _ = _call(Search(genome, search.libraries, controls, []), pool, learn_shapes=False)
            array, _ = _call(Search(genome, [], [], search.tilings), pool, learn_shapes=False)
            union, both = tables.union_and_intersection(seq, array)
            baselines = {"seq": seq, "array": array, "union": union, "intersection": both}
    table = tables.site_table(genome, sites)
    return SiteFit(
        sites=table,
        track=tables.track(table),
        baselines={name: tables.site_table(genome, own) for name, own in baselines.items()},
        fits=fits,
    )
