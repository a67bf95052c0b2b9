"""Which sites are bound in which lines, from all libraries and arrays of one antibody."""

from collections.abc import Sequence

from jointchip.measure.sites import measure_sites
from jointchip.sites.data import SiteFit
from jointchip.states.driver import fit_states
from jointchip.steps.lines import Sources, data_of
from jointchip.steps.results import JointFit
from jointchip.study.model import Library, lines_of
from jointchip.units.union import union_of


def compare_sites(libraries: Sequence[Library], sources: Sources, fits: Sequence[SiteFit]) -> JointFit:
    """`fits` has an entry for each line."""
    lines = ((line, data_of(line, libraries, sources)) for line in lines_of(libraries))
    measurements = measure_sites(union_of([fit.sites for fit in fits]), lines)
    states = fit_states(measurements, "sites")
    return JointFit(measurements, states, states.libraries)
