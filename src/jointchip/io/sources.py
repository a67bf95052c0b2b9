"""A line's sources of evidence for sites, as earlier jobs stored them."""

from collections.abc import Mapping, Sequence
from typing import Any

from jointchip.data.fragments import Fragments
from jointchip.data.probes import Probes
from jointchip.io import store
from jointchip.io.fragments import load_fragments
from jointchip.sites.analysis import Reference, line_data
from jointchip.sites.data import LineData


def load_source(path: str) -> Fragments | Probes:
    return Probes(**store.load(path)["probes"]) if path.endswith(".npz") else load_fragments(path)


def load_line(line: Mapping[str, Any], paths: Sequence[str], fasta: Reference | None = None) -> LineData:
    """`line` has the samples' `files`, in the order of `paths`, and `controls_of` its ChIP samples."""
    sources = dict(zip(line["files"], map(load_source, paths), strict=True))
    return line_data(sources, line["controls_of"], line["files"], fasta)
