"""A line's sources of evidence for sites."""

from collections.abc import Sequence

from jointchip.assembly import Reference
from jointchip.data.fragments import Fragments
from jointchip.data.gc import GcContent
from jointchip.data.probes import Probes
from jointchip.sites.data import LineData
from jointchip.sites.sources import line_data
from jointchip.study.model import Library, of_line

Sources = Sequence[Fragments | Probes]


def data_of(
    line: str,
    libraries: Sequence[Library],
    sources: Sources,
    fasta: Reference | None = None,
    gc: GcContent | None = None,
) -> LineData:
    """`sources` has an entry for each of `libraries`. Only those of `line` are loaded."""
    own = of_line(libraries, line)
    return line_data(
        {library.sample: sources[libraries.index(library)] for library in own},
        {library.sample: library.controls for library in own if library.antibody},
        {library.sample: library.file for library in own},
        fasta,
        gc,
    )
