"""The report, and the summary that a run ends with."""

from collections.abc import Sequence

from jointchip.report.blocks import Part
from jointchip.report.page import Report, build_report


def report(parts: Sequence[Part], fdr: float, seed: int, max_distance: int, has_blacklist: bool) -> Report:
    return build_report(list(parts), fdr, seed, max_distance, has_blacklist)
