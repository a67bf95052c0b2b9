"""One library's coverage, for a genome browser (docs/quality.md)."""

import logging

from jointchip.data.fragments import Fragments
from jointchip.data.track import Track
from jointchip.reads.coverage import coverage_by_name
from jointchip.reads.fragment_length import estimate_fragment_length

log = logging.getLogger(__name__)


def coverage_track(fragments: Fragments) -> Track:
    length = estimate_fragment_length(fragments)
    log.info("Single reads are extended to %d bases.", length)
    return coverage_by_name(fragments, length)
