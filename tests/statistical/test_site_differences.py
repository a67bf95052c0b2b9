from dataclasses import replace

import numpy as np
import pytest
from simulators import binding

from jointchip.calls import qvalues
from jointchip.measure.sites import measure_sites
from jointchip.sites import coupled
from jointchip.sites.data import LineData
from jointchip.states.driver import fit_states
from jointchip.units.union import union_of


def compared(lines):
    union = union_of([coupled.fit(data).sites for data in lines])
    named = ((str(k), data) for k, data in enumerate(lines))
    return union, fit_states(measure_sites(union, named), "sites")


@pytest.mark.parametrize("lost", [0, 0.15])
def test_a_shallow_line_is_not_differential_but_a_lost_site_is(lost):
    random = np.random.default_rng(21)
    land = binding.landscape(random, 10_000_000, 600, 30)
    bound = random.random((600, 4)) >= lost
    control = {"input": binding.library(land, random, 0)}
    reads = [
        binding.library(land, random, 20 * bound[:, k], depth=depth) for k, depth in enumerate([1, 1, 0.25])
    ]
    lines = [LineData(land.chromosomes, {"chip": chip}, control, {"chip": ["input"]}) for chip in reads]
    lines.append(LineData(land.chromosomes, arrays={"array": binding.array(land, random, 2.5 * bound[:, 3])}))
    union, posteriors = compared(lines)
    distance = abs(union.sites["summit"].to_numpy()[:, None] - land.sites)
    differs = (np.ptp(bound.astype(int), axis=1) > 0)[distance.argmin(axis=1)] & (distance.min(axis=1) <= 200)
    called = qvalues(1 - posteriors.differential) <= 0.05
    assert (called & ~differs).sum() <= max(0.1 * called.sum(), 5)
    assert (called & differs).sum() >= 0.55 * differs.sum()


def line(land, random, per_site, controlled=True):
    controls = {"input": binding.library(land, random, 0)} if controlled else {}
    chip = binding.library(land, random, per_site)
    return LineData(land.chromosomes, {"chip": chip}, controls, {"chip": list(controls)})


@pytest.mark.parametrize("fault", ["failed", "failed without a control", "covers a quarter"])
def test_a_faulty_line_makes_no_site_differential(fault):
    random = np.random.default_rng(22)
    land = binding.landscape(random, 6_000_000, 360, 20, chromosomes=2)
    faulty = line(land, random, 0 if "failed" in fault else 15, "control" not in fault)
    if "covers" in fault:
        chip = faulty.reads["chip"]
        count = chip.offsets[1] // 2
        columns = {name: getattr(chip, name)[:count] for name in ("position", "span", "reverse", "paired")}
        faulty.reads["chip"] = replace(chip, offsets=np.minimum(chip.offsets, count), **columns)
    _, posteriors = compared([line(land, random, 15), line(land, random, 15), faulty])
    assert (qvalues(1 - posteriors.differential) <= 0.05).sum() <= 3
    assert np.isnan(posteriors.marked[:, 2]).mean() > (0.65 if "covers" in fault else 0.999)


def test_the_flukes_of_many_lines_do_not_add_up_to_differential_sites():
    random = np.random.default_rng(23)
    land = binding.landscape(random, 5_000_000, 300, 15)
    differs = random.random(300) < 0.3
    lines = [line(land, random, 8 * (~differs | (random.random(300) < 0.5))) for _ in range(20)]
    union, posteriors = compared(lines)
    called = union.sites[qvalues(1 - posteriors.differential) <= 0.05]
    right = binding.true_calls(replace(land, sites=land.sites[differs]), called)
    assert right.mean() >= 0.88
    assert right.sum() >= 0.7 * differs.sum()
