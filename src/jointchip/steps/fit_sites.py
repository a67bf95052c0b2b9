"""One line's sites, from all its libraries and arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from jointchip.data.track import Track
from jointchip.io.fasta import Genome
from jointchip.sites.data import SiteFit
from jointchip.steps.lines import Sources, data_of
from jointchip.study.model import Library
from jointchip.study.settings import PublishedSiteModel


class FittedSites(NamedTuple):
    fit: SiteFit
    track: Track
    fits: pd.DataFrame


def fit_sites(
    libraries: Sequence[Library],
    sources: Sources,
    published: PublishedSiteModel | None,
    fasta: str | None,
    genome: str | None = None,
    threads: int = 1,
) -> FittedSites:
    """Of the line of the first library. `genome` is the folder in which `fasta` was indexed."""
    reference = (fasta, Genome(genome).lengths) if fasta and genome else None
    data = data_of(libraries[0].cell_line, libraries, sources, reference)
    # Each model takes a while to load, so only the one in use is.
    if published:
        from jointchip.sites.published import fit as fit_published

        fit = fit_published(data, *published, threads)
    else:
        from jointchip.sites.coupled import fit as fit_coupled

        fit = fit_coupled(data, threads)
    return FittedSites(fit, Track(fit.track.get, data.chromosomes), fit.fits)
