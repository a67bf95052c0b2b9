"""What each source shows at each site of the union, whether or not its line called the site."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from jointchip.data.fragments import Fragments
from jointchip.data.probes import Probes
from jointchip.measure.measurements import Measurements, SiteDetails
from jointchip.measure.site_noise import control_excess
from jointchip.measure.site_reads import RINGS, Column, reads_at
from jointchip.reads.fragment_length import estimate_fragment_length
from jointchip.reads.gc_bias import learn_gc_bias
from jointchip.reads.molecules import without_copies
from jointchip.sites.data import LineData
from jointchip.units.nearest import by_chromosome
from jointchip.units.union import Union

_PROBE_REACH = 250
_LIKELY = 0.9  # a line's own posterior, above which a place is not used to measure the noise


class _Source(NamedTuple):
    sample: str
    column: Column
    controls: dict[str, Column]  # over the same stretches
    is_array: bool


def _ratios_at(sites: pd.DataFrame, array: Probes) -> Column:
    total, probes = np.zeros(len(sites)), np.zeros(len(sites))
    summits, level = (
        sites["summit"].to_numpy(np.int64),
        np.median(array.value[:: 1 + len(array.value) // 100_000]),
    )
    for chrom, rows in by_chromosome(sites, array.chroms).items():
        part = array.on(chrom)
        if part.stop > part.start:
            half_probe = int(np.median(array.end[part][:1000] - array.start[part][:1000])) // 2
            middle = summits[rows] - half_probe
            first, last = np.searchsorted(array.start[part], [middle - _PROBE_REACH, middle + _PROBE_REACH])
            sums = np.append(0, np.cumsum(array.value[part] - level, dtype=float))
            total[rows], probes[rows] = sums[last] - sums[first], last - first
    # Neighbouring probes share noise, so it is measured on runs as long as those at the sites.
    run = int(np.median(probes[probes > 0])) if probes.any() else 1
    means = array.value[: min(len(array.value), 2_000_000) // run * run].reshape(-1, run).mean(axis=1)
    variance = run * (1.4826 * np.median(abs(means - np.median(means))) + 1e-6) ** 2
    probes = np.where(probes > 0, probes, np.nan)
    background, no_rings = np.where(probes > 0, 0, np.nan), np.zeros((len(sites), RINGS))
    ones = np.ones(len(sites))
    return Column(
        total / probes, background, variance / probes, ones, ones, no_rings, no_rings, np.ones(RINGS)
    )


def _sources(sites: pd.DataFrame, data: LineData) -> Iterator[_Source]:
    def measured(molecules: Fragments, length: int) -> Column:
        bias = learn_gc_bias(molecules, data.gc, length) if data.gc else None
        return reads_at(sites, molecules, length, bias)

    controls = {name: without_copies(control) for name, control in data.controls.items()}
    for sample, library in data.reads.items():
        molecules = without_copies(library)
        length = estimate_fragment_length(molecules)
        own = {name: measured(controls[name], length) for name in data.controls_of[sample]}
        yield _Source(sample, measured(molecules, length), own, False)
    for sample, array in data.arrays.items():
        yield _Source(sample, _ratios_at(sites, array), {}, True)


def _with_controls(source: _Source, every_control: dict[str, Column]) -> Column:
    """Raises the background where controls have an excess. A library without its own borrows all the others."""
    column, controls = source.column, (source.controls or every_control).values()
    if source.is_array or not controls:
        return column
    seen = np.sum([np.where(np.isnan(control.background), 0, control.values) for control in controls], axis=0)
    factor, doubt = control_excess(seen, np.nansum([control.background for control in controls], axis=0))
    return column._replace(
        background=column.background * factor,
        variance=(column.variance + doubt * column.background**2) * factor**2,
        raised=factor,
    )


def measure_sites(union: Union, lines: Iterable[tuple[str, LineData]]) -> Measurements:
    """`lines` are in the union's order. Only one at a time is held in memory."""
    by_line: dict[str, list[_Source]] = {}
    sites = union.sites.assign(likely=(union.posterior > _LIKELY).any(axis=1))
    for name, data in lines:
        summits: np.ndarray = union.summits[:, len(by_line)]
        by_line[name] = list(_sources(sites.assign(summit=summits), data))
        del data  # before the next line is read
    sources = [source for own in by_line.values() for source in own]
    controls = {name: column for source in sources for name, column in source.controls.items()}
    columns = (_with_controls(source, controls) for source in sources)
    every = Column(*(np.stack(parts, axis=1) for parts in zip(*columns, strict=True)))
    return Measurements(
        units=union.sites,
        samples=[source.sample for source in sources],
        lines=list(by_line),
        line_of=np.repeat(np.arange(len(by_line)), [len(own) for own in by_line.values()]),
        values=every.values,
        background=every.background,
        measured=~np.isnan(every.background),
        controls=np.reshape(
            [column.values for column in controls.values()], (len(controls), len(union.sites))
        ).T,
        control_samples=list(controls),
        controls_of=np.array([[name in source.controls for name in controls] for source in sources], bool),
        covariates={},
        sites=SiteDetails(
            own_posterior=union.posterior,
            own_qvalue=union.qvalue,
            rings=every.rings,
            widths=every.widths,
            variance=every.variance,
            exposure=every.exposure,
            raised=every.raised,
            shape=every.shape.T,
            is_array=np.array([source.is_array for source in sources]),
        ),
    )
