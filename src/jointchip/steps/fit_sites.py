"""One line's sites, from all its libraries and arrays."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from jointchip.data.gc import GcContent
from jointchip.data.track import Track
from jointchip.sites.data import SiteFit
from jointchip.steps.lines import Sources, data_of
from jointchip.steps.results import Alone
from jointchip.study.model import Library
from jointchip.study.settings import PublishedSiteModel


class FittedSites(NamedTuple):
    fit: SiteFit
    track: Track
    fits: pd.DataFrame


def fit_sites(
    libraries: Sequence[Library],
    sources: Sources,
    alone: Sequence[Alone],
    published: PublishedSiteModel | None,
    fasta: str | None,
    gc: GcContent | None = None,
    threads: int = 1,
) -> FittedSites:
    """Of the line of the first library. `alone` has an entry for each ChIP library, and `gc` is that of `fasta`."""
    every = data_of(
        libraries[0].cell_line, libraries, sources, (fasta, gc.lengths) if fasta and gc else None, gc
    )
    failed = {own.fit.sample for own in alone if own.fit.verdict.has_failed}
    if libraries[0].depleted and len(failed) == len(alone):  # a few of its sites may have survived
        failed = set()
    data = replace(
        every,
        reads={sample: reads for sample, reads in every.reads.items() if sample not in failed},
        arrays={sample: probes for sample, probes in every.arrays.items() if sample not in failed},
    )
    # Each model takes a while to load, so only the one in use is.
    if published:
        from jointchip.sites.published import fit as fit_published

        fit = fit_published(data, *published, threads)
    else:
        from jointchip.sites.coupled import fit as fit_coupled

        fit = fit_coupled(data, threads)
    if every.reads and every.arrays and not fit.baselines:  # an assay that has failed has no sites
        found, none = fit.sites, fit.sites[:0]
        baselines = {"seq": found if data.reads else none, "array": found if data.arrays else none}
        fit = replace(fit, baselines=baselines | {"union": found, "intersection": none})
    return FittedSites(fit, Track(fit.track.get, data.chromosomes), fit.fits)
