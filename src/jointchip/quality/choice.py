"""Which libraries a plot shows."""

from typing import NamedTuple

from jointchip.study.model import Antibody

MOST_LIBRARIES = 8  # as many as have a colour of their own, and fit side by side
_MOST_CONTROLS = 2  # that keep their place in a full plot


class Plotted(NamedTuple):
    samples: list[str]
    left_out: int


def plotted(antibody: Antibody) -> Plotted:
    chips, controls = (
        [lib.sample for lib in own if lib.has_reads] for own in (antibody.chips, antibody.controls)
    )
    samples = [*chips[: MOST_LIBRARIES - len(controls[:_MOST_CONTROLS])], *controls][:MOST_LIBRARIES]
    return Plotted(samples, len(chips) + len(controls) - len(samples))
