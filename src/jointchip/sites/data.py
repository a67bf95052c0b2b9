"""What every site model takes and returns."""

from dataclasses import dataclass, field

import pandas as pd

from jointchip.data.fragments import Fragments
from jointchip.data.gc import GcContent
from jointchip.data.probes import Probes
from jointchip.data.track import Runs

SITE_COLUMNS = ["chrom", "start", "end", "summit", "strength", "posterior", "qvalue"]


@dataclass(frozen=True)
class LineData:
    """All sources of one cell line and antibody, by sample. Each may spell or lack chromosomes in its own way."""

    chromosomes: dict[str, int]  # every chromosome of any source, as the results name it, and its length
    reads: dict[str, Fragments] = field(default_factory=dict)
    controls: dict[str, Fragments] = field(default_factory=dict)
    controls_of: dict[str, list[str]] = field(default_factory=dict)  # for each of `reads`; may be empty
    arrays: dict[str, Probes] = field(default_factory=dict)  # any control array is already subtracted
    gc: GcContent | None = None  # where there is a FASTA


@dataclass(frozen=True)
class SiteFit:
    """One line's sites. They do not depend on the FDR."""

    sites: pd.DataFrame  # SITE_COLUMNS, in genome order; `summit` is a coordinate, and `strength` ranks them
    track: dict[
        str, Runs
    ]  # the posterior, by chromosome; what it leaves out is next to zero or was not measured
    baselines: dict[str, pd.DataFrame]  # `seq`, `array`, `union` and `intersection`, given both assays
    fits: pd.DataFrame  # `source`, `parameter`, `value`: what was learnt, and whether it converged
